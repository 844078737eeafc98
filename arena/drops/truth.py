"""The right answers for one table."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from functools import cache

import numpy as np
from msgspec import Struct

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
    ) -> None:
        self.columns = columns
        self.origin = origin
        self.faults = faults
        self.real_rows = origin.item(origin.argmax()) + 1 if len(origin) else 0
        self._keys = {rule.name: _keys(brief.compare, rule.decimals) for rule in brief.table(name).columns}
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
        _, places = encode(self._keys[name](one.values + other.values, one.types | other.types))
        different: Mask = places[one.codes] != places[len(one.values) :][other.codes]
        return different

    def errors(self, table: Table) -> int:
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
