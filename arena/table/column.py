"""An immutable, dictionary-coded column."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from itertools import count, islice
from types import NoneType
from typing import Any, Self, TypeVar, TypeVarTuple

import numpy as np
from numpy.typing import NDArray

from arena.wire.cells import Cell, by_value, identity

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]

_UNKNOWN = object()
_CONFUSABLE = {int, float, bool}
# Other threads get a turn between blocks of so many keys.
_BLOCK = 8192
# Among few keys a large share are new, and a new key is what a `defaultdict` is slow at.
_FEW = 256


def encode(keys: Sequence[Any]) -> tuple[list[Any], Indexes]:
    """The distinct keys in order of first appearance, and where each key stands among them."""
    place: dict[Any, int] = {}
    if (size := len(keys)) <= _FEW:
        codes = np.fromiter([place.setdefault(key, len(place)) for key in keys], np.intp, size)
        return list(place), codes
    place = defaultdict(count().__next__)
    found = map(place.__getitem__, keys)
    codes = np.concatenate([np.fromiter(islice(found, _BLOCK), np.intp) for _ in range(0, size, _BLOCK)])
    return list(place), codes


def differ(one: Cell, other: Cell) -> bool:
    """Whether two cells have different `identity`."""
    return one != other or type(one) is not type(other)


def marked(mask: Mask) -> int:
    """How many places are true. For a small mask, NumPy's own count is mostly the cost of calling it."""
    return mask.tobytes().count(1) if mask.size <= _FEW else int(np.count_nonzero(mask))


def by_values(cells: Sequence[Cell]) -> Sequence[Hashable]:
    """`by_value` of each cell, which is the cell itself unless it is a boolean."""
    return list(map(by_value, cells)) if bool in set(map(type, cells)) else cells


class Column:
    """The distinct `values`, their `types`, and for each row id the place of its value among them.

    A column spans every row that was dealt; its table knows which of them remain. So dropping rows makes no
    new column, and whatever was worked out for a column stays true for as long as it lives.
    """

    __slots__ = ("_memo", "codes", "types", "values")

    def __init__(self, values: Sequence[Cell], codes: Indexes) -> None:
        codes.setflags(write=False)
        self.values = tuple(values)
        self.codes = codes
        self.types = _shared(frozenset(map(type, self.values)))
        self._memo: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> Self:
        column = cls(*encode(cells))
        # Only a number can have met an equal one of another type.
        if _CONFUSABLE.isdisjoint(column.types) or len(_CONFUSABLE.intersection(map(type, cells))) < 2:
            return column
        keys, codes = encode(list(map(identity, cells)))
        return cls([key[1] if type(key) is tuple else key for key in keys], codes)

    def __len__(self) -> int:
        return len(self.codes)

    def cells(self, rows: Indexes | None = None) -> list[Cell]:
        values, codes = self.values, self.codes if rows is None else self.codes[rows]
        return [values[code] for code in codes.tolist()]

    def where(self, test: Callable[[Cell], bool]) -> Mask:
        """For each row id, whether its value passes a test that is run once for each distinct value."""
        return np.fromiter(map(test, self.values), np.bool_, len(self.values))[self.codes]

    @property
    def nulls(self) -> Mask:
        return self.memo("nulls", self._nulls)

    @property
    def groups(self) -> Indexes:
        """For each row id, a number that rows share exactly when their cells are equal by value."""
        return self.memo("groups", self._groups)

    def memo(self, key: Hashable, compute: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Work something out once for this column. The result may depend only on the column and `key`."""
        known: T = self._memo.get(key, _UNKNOWN)
        if known is _UNKNOWN:
            known = self._memo[key] = compute(*arguments)
        return known

    def mapped(self, pairs: Iterable[tuple[Cell, Cell]]) -> "Column":
        if _CONFUSABLE.isdisjoint(self.types):
            texts = dict(pairs)
            return _compact(list(map(texts.get, self.values, self.values)), self.codes)
        new = {identity(old): value for old, value in pairs}
        return _compact([new.get(identity(value), value) for value in self.values], self.codes)

    def assigned(self, rows: Sequence[int], cells: Sequence[Cell]) -> "Column":
        added = Column.of(cells)
        codes = self.codes.copy()
        codes[rows] = added.codes + len(self.values)
        return _compact(self.values + added.values, codes)

    def _nulls(self) -> Mask:
        if NoneType not in self.types:
            return np.zeros(len(self.codes), np.bool_)
        nulls: Mask = self.codes == self.values.index(None)
        return nulls

    def _groups(self) -> Indexes:
        if int in self.types and float in self.types:
            return encode(by_values(self.values))[1][self.codes]
        return self.codes


@cache
def _shared(types: frozenset[type]) -> frozenset[type]:
    """Cells have five types, so there are only 32 of these."""
    return types


def _compact(values: Sequence[Cell], codes: Indexes) -> Column:
    """A column from a dictionary that may hold a value twice."""
    if len(values) <= _BLOCK and len(set(values)) == len(values):
        return Column(values, codes)
    column = Column.of(values)
    column.codes = codes if len(column.values) == len(values) else column.codes[codes]
    column.codes.setflags(write=False)
    return column
