"""An immutable, dictionary-coded column."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, repeat
from operator import itemgetter
from types import NoneType
from typing import Any, Self, TypeVar, TypeVarTuple

import numpy as np
from numpy.typing import NDArray

from arena.wire.cells import Cell, by_value

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]

_UNKNOWN = object()
_CONFUSABLE = frozenset({int, float, bool})
# Other threads get a turn between blocks of so many cells.
BLOCK = 8192
_FEW = 256


def encode(keys: Sequence[Any]) -> tuple[list[Any], Indexes]:
    """The distinct keys in order of first appearance, and where each key stands among them."""
    place: dict[Any, int] = {}
    # `map` asks for the size anew before each key, so a new key gets the next number.
    found = map(place.setdefault, keys, map(len, repeat(place)))
    if (size := len(keys)) <= BLOCK:
        codes = np.fromiter(found, np.intp, size)
    else:
        codes = np.concatenate([np.fromiter(islice(found, BLOCK), np.intp) for _ in range(0, size, BLOCK)])
    return list(place), codes


def picked(items: Sequence[T], places: Sequence[int]) -> list[T]:
    if 1 < len(places) <= BLOCK:
        return list(itemgetter(*places)(items))
    return [items[place] for place in places]


def differ(one: Cell, other: Cell) -> bool:
    """Whether two cells have different `identity`."""
    return one != other or type(one) is not type(other)


def marked(mask: Mask) -> int:
    """How many places are true. For a small mask, NumPy's own count is mostly the cost of calling it."""
    return mask.tobytes().count(1) if mask.size <= _FEW else int(np.count_nonzero(mask))


def least(groups: Indexes, ranks: Indexes, size: int, otherwise: int) -> Indexes:
    """For each of `size` groups, the least rank among its members. `otherwise` is above every rank."""
    found = np.empty(size, np.intp)
    found.fill(otherwise)
    np.minimum.at(found, groups, ranks)
    return found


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
        self.values = values = tuple(values)
        self.types = _shared(frozenset(map(type, values)))
        self.codes = codes
        self._memo: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, cells: Sequence[Cell], codes: Indexes | None = None) -> Self:
        """With `codes`, `cells` is a dictionary that may hold a value twice."""
        values, places = encode(cells)
        if len(values) == len(cells):
            return cls(values, places if codes is None else codes)
        column = cls(values, places if codes is None else places[codes])
        # Only a number can have met an equal one of another type.
        if _CONFUSABLE.isdisjoint(column.types) or len(_CONFUSABLE.intersection(map(type, cells))) < 2:
            return column
        keys, places = encode(list(_typed(cells)))
        return cls([cell for _, cell in keys], places if codes is None else places[codes])

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle leaves out what was worked out for the column."""
        return Column, (self.values, self.codes)

    def __len__(self) -> int:
        return len(self.codes)

    def cells(self, rows: Indexes | None = None) -> list[Cell]:
        return picked(self.values, (self.codes if rows is None else self.codes[rows]).tolist())

    def where(self, test: Callable[[Cell], bool]) -> Mask:
        """For each row id, whether its value passes a test that is run once for each distinct value."""
        return np.fromiter(map(test, self.values), np.bool_, len(self.values))[self.codes]

    @property
    def groups(self) -> Indexes:
        """For each row id, a number that rows share exactly when their cells are equal by value."""
        return self.memo("groups", self._groups) if int in self.types and float in self.types else self.codes

    def present(self) -> Mask:
        """For each row id, whether its cell is not null."""
        return self.memo("present", self._present)

    def memo(self, key: Hashable, compute: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Work something out once for this column. The result may depend only on the column and `key`."""
        known: T = self._memo.get(key, _UNKNOWN)
        if known is _UNKNOWN:
            known = self._memo[key] = compute(*arguments)
        return known

    def mapped(self, pairs: Iterable[tuple[Cell, Cell]]) -> "Column":
        values = self.values
        if _CONFUSABLE.isdisjoint(self.types):
            return Column.of(list(map(dict(pairs).get, values, values)), self.codes)
        new = {(type(old), old): value for old, value in pairs}
        return Column.of(list(map(new.get, _typed(values), values)), self.codes)

    def assigned(self, rows: Sequence[int], cells: Sequence[Cell]) -> "Column":
        codes, known = self.codes.copy(), len(self.values)
        codes.put(rows, np.arange(known, known + len(cells)))
        return Column.of((*self.values, *cells), codes)

    def _groups(self) -> Indexes:
        return encode(by_values(self.values))[1][self.codes]

    def _present(self) -> Mask:
        present: Mask = self.codes != (self.values.index(None) if NoneType in self.types else -1)
        return present


@cache
def _shared(types: frozenset[type]) -> frozenset[type]:
    """Cells have five types, so there are only 32 of these."""
    return types


def _typed(cells: Sequence[Cell]) -> Iterator[tuple[type, Cell]]:
    """Keys that are equal where the cells' `identity` is."""
    return zip(map(type, cells), cells)  # noqa: B905
