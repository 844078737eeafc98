"""An immutable table, and the effects that make a new one from it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from operator import is_not
from types import NoneType
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from arena.table.column import Column, Indexes, Mask
from arena.wire.cells import Cell
from arena.wire.effects import Effect, RowsDropped, ValuesMapped

Scalar = TypeVar("Scalar", bound=np.generic)
Tally = list[tuple[Cell, int]]

# An array with so many places costs next to nothing, however few the rows.
_SMALL = 2048


class Table:
    """Named columns, and the ids of the rows that remain. A row's id is its place in every column."""

    __slots__ = ("columns", "name", "rows")

    def __init__(self, name: str, columns: Mapping[str, Column], rows: Indexes) -> None:
        rows.setflags(write=False)
        self.name = name
        self.columns = columns
        self.rows = rows

    @classmethod
    def of(cls, name: str, cells: Mapping[str, Sequence[Cell]]) -> Self:
        columns = {column: Column.of(values) for column, values in cells.items()}
        return cls(name, columns, np.arange(len(next(iter(columns.values())))))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def dealt(self) -> int:
        """How many rows there were before any was dropped."""
        return len(next(iter(self.columns.values())).codes)

    def remaining(self) -> Mask:
        """For each row id, whether the row remains."""
        return self.marking(self.rows)

    def marking(self, rows: Indexes | list[int]) -> Mask:
        """For each row id, whether it is among `rows`."""
        mask = np.zeros(self.dealt, np.bool_)
        mask[rows] = True
        return mask

    def select(self, mask: Mask) -> Indexes:
        """The ids of the remaining rows that a mask over all row ids marks."""
        return self.rows[self.among(mask)]

    def cells(self, column: str) -> list[Cell]:
        return self.columns[column].cells(self.rows)

    def read(self, rows: Indexes, columns: Iterable[str] | None = None) -> list[list[Cell]]:
        """Rows as `[id, cell, ...]`."""
        cells = [self.columns[name].cells(rows) for name in (self.columns if columns is None else columns)]
        return list(map(list, zip(rows.tolist(), *cells, strict=True)))

    def among(self, each: NDArray[Scalar]) -> NDArray[Scalar]:
        """From an array over all row ids, the part for the remaining rows. It may be the array itself."""
        return each if len(self.rows) == len(each) else each[self.rows]

    def counts(self, column: str) -> Indexes:
        """How many remaining rows hold each value in the column's dictionary."""
        coded = self.columns[column]
        return np.bincount(self.among(coded.codes), minlength=len(coded.values))

    def tally(self, column: str) -> Tally:
        """Each value that a remaining row holds, with how many do. Nulls are left out."""
        coded, counts = self.columns[column], self.counts(column).tolist()
        if NoneType in coded.types:
            counts[coded.values.index(None)] = 0
        return list(compress(zip(coded.values, counts, strict=True), counts))

    def complete(self, columns: Iterable[str]) -> Indexes:
        """The ids of the remaining rows that have no null in `columns`."""
        rows = self.rows
        for name in columns:
            if NoneType in (column := self.columns[name]).types:
                rows = rows[column.present()[rows]]
        return rows

    def groups(self, columns: Iterable[str], rows: Indexes) -> Indexes:
        """For each of `rows`, a small number that they share exactly when they agree in `columns`."""
        key, span = None, 1
        for name in columns:
            column = self.columns[name]
            if key is None:
                key = column.groups[rows]
            else:
                if span * len(column.values) >= 2**62:
                    key, span = np.unique(key, return_inverse=True)[1], len(rows)
                key = key * len(column.values) + column.groups[rows]
            span *= len(column.values)
        if key is None:
            return np.zeros(len(rows), np.intp)
        return key if span <= _SMALL + 4 * len(column.codes) else np.unique(key, return_inverse=True)[1]

    def changed_since(self, earlier: "Table") -> list[str]:
        """The columns that may read otherwise than in an earlier state: all of them, if it had other rows."""
        if self.rows is not earlier.rows:
            return list(self.columns)
        return list(compress(self.columns, map(is_not, self.columns.values(), earlier.columns.values())))

    def apply(self, effect: Effect) -> "Table":
        """The table after an effect. It shares every column that the effect did not touch."""
        if isinstance(effect, RowsDropped):
            return Table(self.name, self.columns, self.select(~self.marking(effect.rows)))
        old = self.columns[effect.column]
        new = (
            old.mapped(effect.pairs)
            if isinstance(effect, ValuesMapped)
            else old.assigned(effect.rows, effect.values)
        )
        return Table(self.name, {**self.columns, effect.column: new}, self.rows)


Tables = Mapping[str, Table]


def tally_of(cells: Sequence[Cell]) -> Tally:
    """`Table.tally`, for cells that are in no table."""
    if len(set(map(type, cells)) - {NoneType}) > 1:
        return Table.of("", {"": cells}).tally("")
    counts = Counter(cells)
    counts.pop(None, 0)
    return list(counts.items())


def apply(tables: Tables, effects: Iterable[Effect]) -> Tables:
    changed = dict(tables)
    for effect in effects:
        changed[effect.table] = changed[effect.table].apply(effect)
    return changed
