"""An immutable, dictionary-coded column."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from arena.wire.cells import Cell, by_value, identity

T = TypeVar("T")
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]

_CONFUSABLE = {int, float, bool}


def encode(keys: Sequence[Any]) -> tuple[list[Any], Indexes]:
    """The distinct keys in order of first appearance, and where each key stands among them."""
    distinct = list(dict.fromkeys(keys))
    place = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(place.__getitem__, keys), np.intp, len(keys))


class Column:
    """The distinct `values`, and for each row id the place of its value among them.

    A column spans every row that was dealt; its table knows which of them remain. So dropping rows makes no
    new column, and whatever was worked out for a column stays true for as long as it lives.
    """

    __slots__ = ("_memo", "codes", "values")

    def __init__(self, values: Sequence[Cell], codes: Indexes) -> None:
        codes.flags.writeable = False
        self.values = tuple(values)
        self.codes = codes
        self._memo: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> Self:
        if len(_CONFUSABLE.intersection(map(type, cells))) < 2:
            return cls(*encode(cells))
        keys, codes = encode(list(map(identity, cells)))
        return cls([key[1] if type(key) is tuple else key for key in keys], codes)

    def __len__(self) -> int:
        return len(self.codes)

    def cells(self, rows: Indexes | None = None) -> list[Cell]:
        codes = self.codes if rows is None else self.codes[rows]
        return list(map(self.values.__getitem__, codes.tolist()))

    def where(self, test: Callable[[Cell], bool]) -> Mask:
        """For each row id, whether its value passes a test that is run once for each distinct value."""
        return np.fromiter(map(test, self.values), np.bool_, len(self.values))[self.codes]

    @property
    def nulls(self) -> Mask:
        return self.memo("nulls", lambda: self.where(lambda cell: cell is None))

    @property
    def groups(self) -> Indexes:
        """For each row id, a number that rows share exactly when their cells are equal by value."""
        return self.memo("groups", self._groups)

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Work something out once for this column. `compute` may depend only on the column and `key`."""
        try:
            known: T = self._memo[key]
        except KeyError:
            known = self._memo[key] = compute()
        return known

    def mapped(self, pairs: Iterable[tuple[Cell, Cell]]) -> "Column":
        new = {identity(old): value for old, value in pairs}
        return _compact([new.get(identity(value), value) for value in self.values], self.codes)

    def assigned(self, rows: Sequence[int], cells: Sequence[Cell]) -> "Column":
        added = Column.of(cells)
        codes = self.codes.copy()
        codes[rows] = added.codes + len(self.values)
        return _compact(self.values + added.values, codes)

    def _groups(self) -> Indexes:
        if {int, float} <= set(map(type, self.values)):
            return encode(list(map(by_value, self.values)))[1][self.codes]
        return self.codes


def _compact(values: Sequence[Cell], codes: Indexes) -> Column:
    """A column from a dictionary that may hold a value twice."""
    dictionary = Column.of(values)
    return Column(dictionary.values, dictionary.codes[codes])
