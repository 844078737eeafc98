"""The right answers for one table."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from functools import cache

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.checks import equality
from arena.table.column import Column, Indexes, Mask, encode, least, marked
from arena.table.memo import for_cells, once
from arena.table.table import Table
from arena.table.values.numbers import round_half_away
from arena.wire.brief import Brief
from arena.wire.cells import Cell, as_text, by_value
from arena.wire.records import FaultRecord

SURPLUS = -1
LOST = -1
DUPLICATES = "duplicates"
# Under scoring version 2, where a wrong value costs 1.
COST_OF_A_GAP = 0.5

Costs = NDArray[np.float64]


class Survivors(Struct, frozen=True):
    """How one table stands: for each real row, the best row that shows it, or `LOST`."""

    best: Indexes
    errors: int


class Truth:
    """For each dealt row, its right cells and its `origin`: the real row that it shows, or `SURPLUS`.

    Real rows are numbered from 0, and duplicates share an origin.
    """

    def __init__(
        self,
        name: str,
        brief: Brief,
        columns: Mapping[str, Column],
        origin: Indexes,
        faults: Sequence[FaultRecord],
        unrecoverable: dict[str, list[int]] | None = None,
    ) -> None:
        self.unrecoverable = unrecoverable
        self.graded = {rule.name: rule for rule in brief.table(name).graded()}
        self.columns = columns
        self.origin = origin
        self.faults = faults
        self.real_rows = origin.item(origin.argmax()) + 1 if len(origin) else 0
        self._compare_as = brief.compare
        self._decimals = {rule.name: rule.decimals for rule in brief.table(name).columns}
        self._all_right = np.zeros(len(origin), np.bool_)
        self._all_right.setflags(write=False)

    @once
    def fault_rows(self) -> list[tuple[FaultRecord, Indexes]]:
        return [(fault, np.fromiter(fault.rows, np.intp, len(fault.rows))) for fault in self.faults]

    def wrong(self, name: str, column: Column) -> Mask:
        """For each row id, whether a state of the column differs from the truth there."""
        true = self.columns[name]
        return self._all_right if column is true else column.memo(true, self._compare, name, column)[0]

    def differing(self, name: str, one: Column, other: Column) -> Mask:
        """For each row id, whether two states of a column grade as different there."""
        if one is other:
            return self._all_right
        keys = _keys(self._compare_as, self._decimals[name])
        _, places = encode(keys(one.values + other.values, one.types | other.types))
        different: Mask = places[one.codes] != places[len(one.values) :][other.codes]
        return different

    def cost(self, table: Table) -> float:
        """What the score is a share of. Under scoring version 1 it is the number of errors."""
        return self._errors(table, self._least(table, self._wrong_cells(table), len(table.columns) + 1))

    def survivors(self, table: Table) -> Survivors:
        # One number orders a real row's copies by wrong cells, then by id.
        stride = len(self.origin)
        nobody = (len(table.columns) + 1) * stride
        ranks = self._least(table, self._wrong_cells(table) * stride + table.rows, nobody)
        wrong, best = np.divmod(ranks, stride)
        best[ranks == nobody] = LOST
        return Survivors(best, self._errors(table, wrong))

    def _wrong_cells(self, table: Table) -> Indexes:
        """For each remaining row, how many of its cells are wrong."""
        rows, truths = [], self.columns
        for name, column in table.columns.items():
            if column is not (true := truths[name]):
                rows.append(column.memo(true, self._compare, name, column)[1])
        return table.among(np.bincount(np.concatenate(rows or [table.rows[:0]]), None, len(self.origin)))

    def _compare(self, name: str, column: Column) -> tuple[Mask, Indexes]:
        wrong = self.differing(name, column, self.columns[name])
        return wrong, wrong.nonzero()[0]

    def _least(self, table: Table, ranks: Indexes, nobody: int) -> Indexes:
        """For each real row, the least rank among the remaining rows that show it, else `nobody`."""
        # Surplus rows take the last slot.
        return least(table.among(self.origin), ranks, self.real_rows + 1, nobody)[:-1]

    def _errors(self, table: Table, wrong: Indexes) -> int:
        """For a lost row, `wrong` holds a row's worth and one more, since the table is a row short."""
        return int(np.add.reduce(wrong)) + len(table.rows) - self.real_rows

    def errors_by_family(self, dealt: Table) -> Counter[str]:
        """The errors that each family put into the table. A cell with several faults counts in each."""
        graded = np.zeros(dealt.dealt, np.bool_)
        graded[self.survivors(dealt).best] = True
        errors = Counter({DUPLICATES: marked(self.origin != SURPLUS) - self.real_rows})
        for fault, rows in self.fault_rows:
            if fault.column is None:
                errors[fault.family] += len(rows)
            else:
                wrong = self.wrong(fault.column, dealt.columns[fault.column])
                errors[fault.family] += marked((wrong & graded)[rows])
        return errors

    def cost_by_family(self, dealt: Table) -> Mapping[str, float]:
        return self.errors_by_family(dealt)


class AveragedTruth(Truth):
    """Scoring version 2: a gap costs half, and the copies of a record that remain are averaged."""

    def differing(self, name: str, one: Column, other: Column) -> Mask:
        if one is other or name not in self.graded:
            return self._all_right
        return equality.differing(self.graded[name], one, other)

    def cost(self, table: Table) -> float:
        copies = self._copies(table)
        present = copies > 0
        cells = np.zeros(len(self.origin))
        for name in self.graded:
            cells += self._cell_costs(name, table.columns[name])
        # Sums of halves are exact, and so is `fsum`: every machine finds the same cost.
        means = self._by_record(table, cells)[present] / copies[present]
        lost = self.real_rows - marked(present)
        return math.fsum(means.tolist()) + len(table) - marked(present) + lost * len(self.graded)

    def cost_by_family(self, dealt: Table) -> Mapping[str, float]:
        return self.remaining_by_family(dealt, dealt)

    def remaining_by_family(self, dealt: Table, now: Table) -> dict[str, float]:
        """How much of each family's dealt cost is still there. Harm beyond that belongs to no family."""
        copies, copies_now = self._copies(dealt), self._copies(now)
        # Losing a record removes none of its duplicates.
        costs = {DUPLICATES: float((np.where(copies_now, copies_now, copies) - 1).sum())}
        by_column = {name: self._remaining_costs(name, dealt, now) for name in self.graded}
        for fault, rows in self.fault_rows:
            if fault.column is None:
                cost = float(marked(now.remaining()[rows]))
            else:
                cost = math.fsum(by_column[fault.column][rows].tolist())
            costs[fault.family] = costs.get(fault.family, 0.0) + cost
        return costs

    def _remaining_costs(self, name: str, dealt: Table, now: Table) -> Costs:
        """Each dealt cell's part in the cost, scaled down by as much as its record's cell has been mended."""
        before, after = self._record_costs(name, dealt), self._record_costs(name, now)
        left = np.divide(np.minimum(after, before), before, out=np.zeros(len(before)), where=before > 0)
        weights = np.append(left / self._copies(dealt), 0)[self.origin]
        remaining: Costs = self._cell_costs(name, dealt.columns[name]) * weights
        return remaining

    def _record_costs(self, name: str, table: Table) -> Costs:
        """For each real row, the mean cost of one column's cells: 1 if it is lost."""
        copies = self._copies(table)
        sums = self._by_record(table, self._cell_costs(name, table.columns[name]))
        means: Costs = np.divide(sums, copies, out=np.ones(len(sums)), where=copies > 0)
        return means

    def _cell_costs(self, name: str, column: Column) -> Costs:
        filled = equality.normalised(column, self.graded[name]).present()
        return np.where(self.wrong(name, column), np.where(filled, 1, COST_OF_A_GAP), 0)

    def _copies(self, table: Table) -> Indexes:
        return np.bincount(table.among(self.origin) - SURPLUS, minlength=self.real_rows + 1)[1:]

    def _by_record(self, table: Table, costs: Costs) -> Costs:
        sums = np.bincount(table.among(self.origin) - SURPLUS, table.among(costs), self.real_rows + 1)
        return sums[1:].astype(np.float64)


@cache
def _keys(compare: str, decimals: int | None) -> Callable[[Sequence[Cell], Set[type]], Sequence[Hashable]]:
    """For some cells and their types, keys that are equal exactly where the cells grade as equal."""
    if compare == "text":
        return lambda cells, types: list(map(as_text, cells))
    if decimals is None:
        return lambda cells, types: list(map(by_value, cells)) if bool in types else cells

    @for_cells
    def key(cell: Cell) -> Hashable:
        if type(cell) is float and round(cell, decimals) != cell:
            return round_half_away(cell, decimals)
        return by_value(cell)

    return lambda cells, types: list(map(key, cells))
