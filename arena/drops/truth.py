"""The right answers for one table."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial

import numpy as np
from msgspec import Struct

from arena.table.column import Column, Indexes, Mask, encode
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
        self.real_rows = int(origin.max(initial=SURPLUS)) + 1
        self._keys = {rule.name: _key(brief, rule.decimals) for rule in brief.table(name).columns}

    def wrong(self, name: str, column: Column) -> Mask:
        """For each row id, whether a state of the column differs from the truth there."""
        return column.memo((self, name), lambda: np.not_equal(*self.alike(name, column, self.columns[name])))

    def survivors(self, table: Table) -> Survivors:
        wrong = np.zeros(table.dealt, np.intp)
        for name, column in table.columns.items():
            wrong += self.wrong(name, column)
        # One number orders a real row's copies by wrong cells, then by id. Surplus rows take the last slot.
        width, stride = len(table.columns), table.dealt
        nobody = (width + 1) * stride
        best = np.full(self.real_rows + 1, nobody)
        np.minimum.at(best, self.origin[table.rows], wrong[table.rows] * stride + table.rows)
        best = best[:-1]
        present = best < nobody
        kept = int(np.count_nonzero(present))
        errors = int((best[present] // stride).sum()) + (len(table) - kept) + width * (self.real_rows - kept)
        return Survivors(np.where(present, best % stride, LOST), errors)

    def errors_by_family(self, dealt: Table) -> Counter[str]:
        """The errors that each family put into the table. A cell with several faults counts in each."""
        graded = np.zeros(dealt.dealt, np.bool_)
        graded[self.survivors(dealt).best] = True
        errors = Counter({DUPLICATES: int(np.count_nonzero(self.origin != SURPLUS)) - self.real_rows})
        for fault in self.faults:
            if fault.column is None:
                errors[fault.family] += len(fault.rows)
            else:
                wrong = self.wrong(fault.column, dealt.columns[fault.column])
                errors[fault.family] += int(np.count_nonzero((wrong & graded)[fault.rows]))
        return errors

    def alike(self, name: str, one: Column, other: Column) -> tuple[Indexes, Indexes]:
        """Two states of a column as numbers that are equal exactly where the cells grade as equal."""
        _, places = encode(list(map(self._keys[name], one.values + other.values)))
        return places[one.codes], places[len(one.values) :][other.codes]


def _key(brief: Brief, decimals: int | None) -> Callable[[Cell], Hashable]:
    if brief.compare == "text":
        return as_text
    return by_value if decimals is None else partial(_at_decimals, decimals)


def _at_decimals(decimals: int, cell: Cell) -> Hashable:
    if type(cell) is float and round(cell, decimals) != cell:
        return round_half_away(cell, decimals)
    return by_value(cell)
