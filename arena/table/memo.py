"""Working things out once."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from arena.wire.cells import Cell

T = TypeVar("T")
K = TypeVar("K", bound=Cell | bytes)
Text = TypeVar("Text", str, bytes)

LONGEST_TEXT = 40
MOST_ANSWERS = 2048


class once(Generic[T]):
    """A `cached_property` without a lock.

    Before Python 3.12 all instances share that one's lock, so a thread at work on a large drop would hold up
    every small one on the event loop.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            raise AttributeError(self._compute.__name__)
        known: T = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return known


class _Answers(dict[K, T]):
    __slots__ = ("_function",)

    def __init__(self, function: Callable[[K], T]) -> None:
        self._function = function

    def __missing__(self, cell: K) -> T:
        answer = self._function(cell)
        # A boolean would find the answer for 0 or 1, and a large float is not written as its integer is.
        if (
            len(cell) <= LONGEST_TEXT
            if isinstance(cell, (str, bytes))
            else cell is None or 1 < abs(cell) < 1e15
        ):
            if len(self) >= MOST_ANSWERS:
                self.clear()
            self[cell] = answer
        return answer


def for_short_texts(function: Callable[[Text], T]) -> Callable[[Text], T]:
    """Remember a pure function's latest answers, since drops of one task share most of their spellings.

    Only short texts are kept, so a function whose answers are about as short holds at most 1 MB.
    """
    return _Answers(function).__getitem__


def for_cells(function: Callable[[Cell], T]) -> Callable[[Cell], T]:
    """The same for any cell, if the function gives equal answers for `2` and `2.0`."""
    return _Answers(function).__getitem__
