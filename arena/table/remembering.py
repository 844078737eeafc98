"""Working things out once."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")

LONGEST_TEXT = 40
MOST_TEXTS = 2048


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


class _Answers(dict[str, T]):
    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, text: str) -> T:
        answer = self._function(text)
        if len(text) <= LONGEST_TEXT:
            if len(self) >= MOST_TEXTS:
                self.clear()
            self[text] = answer
        return answer


def for_short_texts(function: Callable[[str], T]) -> Callable[[str], T]:
    """Remember a pure function's latest answers, since drops of one task share most of their spellings.

    Only short texts are kept, so a function whose answers are about as short holds at most 1 MB.
    """
    return _Answers(function).__getitem__
