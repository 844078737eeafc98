"""Columns that repeat what another table says of the row that they refer to."""

from collections.abc import Iterator

import numpy as np

from arena.agents.detective.stages import fields_in, set_cells
from arena.agents.evidence.fields import ENOUGH_ROWS, Field, count
from arena.agents.rules.planner import Rehearsal
from arena.table.column import Mask
from arena.wire.brief import ColumnRule, TableBrief
from arena.wire.cells import Cell

_MOSTLY = 0.6


class _Copy:
    """A column beside what the other table has for each of its rows."""

    def __init__(self, field: Field, told: list[Cell]) -> None:
        self.field, self.told = field, told
        self.is_told: Mask = np.array([cell is not None for cell in told], np.bool_)
        self.same: Mask = field.known & (
            np.array([field.places.get(cell, -1) for cell in told]) == field.held
        )
        self.differs: Mask = self.is_told & field.known & ~self.same

    @property
    def holds(self) -> bool:
        # A column that is mostly one value agrees with another such column by chance.
        is_varied = 2 * int(self.field.counts.max()) <= int(self.field.counts.sum())
        return is_varied and count(self.same) >= max(ENOUGH_ROWS, _MOSTLY * count(self.same | self.differs))


def look_up(rehearsal: Rehearsal, table: TableBrief) -> None:
    """Fill a copy's gaps. Overrule it only where a second row bears out the other table."""
    fields = fields_in(rehearsal, table).values()
    for key in fields:
        columns = _told_by(rehearsal, key, table.rule(key.name))
        tried = (_Copy(field, told) for told in columns for field in fields if field is not key)
        copies = [copy for copy in tried if copy.holds]
        # Where two copies are both wrong, the key is the likelier fault.
        is_keyed = np.sum([copy.differs for copy in copies], axis=0) < 2
        for copy in copies:
            borne_out = np.isin(key.held, key.held[copy.same])
            wrong = (copy.differs & borne_out & is_keyed) | (copy.is_told & copy.field.is_lost)
            cells = [(row, copy.field.name, copy.told[row]) for row in np.flatnonzero(wrong).tolist()]
            set_cells(rehearsal, table.name, cells)


def _told_by(rehearsal: Rehearsal, key: Field, rule: ColumnRule) -> Iterator[list[Cell]]:
    """For each column of the table that `key` refers to, what it holds for each row of ours."""
    if rule.references is not None:
        other, column = rehearsal.tables[rule.references[0]], rule.references[1]
        for name in other.columns:
            by_key = dict(zip(other.cells(column), other.cells(name), strict=True)) | {None: None}
            yield [by_key.get(key.values[place]) for place in key.held.tolist()]
