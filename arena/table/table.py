"""An immutable table, and the effects that make a new one from it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from types import NoneType
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from arena.table.column import Column, Indexes, Mask
from arena.wire.cells import Cell
from arena.wire.effects import CellsSet, Effect, RowsDropped, ValuesMapped

Scalar = TypeVar("Scalar", bound=np.generic)
Tally = list[tuple[Cell, int]]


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
        mask = np.zeros(self.dealt, np.bool_)
        mask[self.rows] = True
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
        pairs = zip(self.columns[column].values, self.counts(column).tolist(), strict=True)
        return [(value, count) for value, count in pairs if count and value is not None]

    def groups(self, columns: Iterable[str]) -> Indexes:
        """For each remaining row, a small number that rows share exactly when they agree in `columns`."""
        if not (coded := [self.columns[name] for name in columns]):
            return np.zeros(len(self), np.intp)
        key, span = coded[0].groups[self.rows], len(coded[0].values)
        for column in coded[1:]:
            if span * len(column.values) >= 2**62:
                key, span = np.unique(key, return_inverse=True)[1], len(self)
            key = key * len(column.values) + column.groups[self.rows]
            span *= len(column.values)
        return key if span <= 4 * len(coded[0]) else np.unique(key, return_inverse=True)[1]

    def incomplete(self, columns: Iterable[str]) -> Mask:
        """For each remaining row, whether it has a null in one of `columns`."""
        masks = [self.columns[name].nulls for name in columns if NoneType in self.columns[name].types]
        return reduce(np.logical_or, masks)[self.rows] if masks else np.zeros(len(self), np.bool_)

    def apply(self, effect: Effect) -> "Table":
        """The table after an effect. It shares every column that the effect did not touch."""
        match effect:
            case ValuesMapped(column=name, pairs=pairs):
                column = self.columns[name].mapped(pairs)
            case CellsSet(column=name, rows=rows, values=values):
                column = self.columns[name].assigned(rows, values)
            case RowsDropped(rows=rows):
                kept = np.ones(self.dealt, np.bool_)
                kept[rows] = False
                return Table(self.name, self.columns, self.select(kept))
        return Table(self.name, {**self.columns, name: column}, self.rows)


Tables = Mapping[str, Table]


def apply(tables: Tables, effects: Iterable[Effect]) -> Tables:
    changed = dict(tables)
    for effect in effects:
        changed[effect.table] = changed[effect.table].apply(effect)
    return changed
