"""The one source of randomness for drops.

It is SHAKE-256 over labels and a counter, followed by integer arithmetic only, so the same seed gives the
same bytes in any process, on any platform and with any library version.
"""

import hashlib
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from arena.table.column import picked
from arena.wire.errors import ArenaError, quoted

T = TypeVar("T")

SEED_BITS = 128
# Larger integers do not survive a JSON parser that has only doubles.
JSON_SAFE_BITS = 53
_WORD = np.dtype("<u8")
# Up to so many words, NumPy takes longer to start than Python to finish.
_FEW = 32
_UNPACK = [struct.Struct(f"<{count}Q").unpack for count in range(_FEW + 1)]
_MANY = 1000


def read_seed(seed: int | str) -> int:
    if isinstance(seed, str) and re.fullmatch(r"[0-9a-fA-F]{32}", seed):
        return int(seed, 16)
    if isinstance(seed, int) and 0 <= seed < 1 << SEED_BITS:
        return seed
    raise ArenaError(
        f"A seed is an integer from 0 below 2^128, or 32 hex digits as text, not {quoted(seed)}."
    )


def write_seed(seed: int) -> int | str:
    return seed if seed < 1 << JSON_SAFE_BITS else f"{seed:032x}"


class Stream:
    __slots__ = ("_draws", "_key")

    def __init__(self, *labels: str | int) -> None:
        self._key = _key_of(labels) if labels else b""
        self._draws = 0

    def fork(self, *labels: str | int) -> "Stream":
        """An independent stream: what is drawn from one never shifts the other."""
        forked = Stream()
        forked._key = self._key + _fork_key(labels)
        return forked

    def below(self, bound: int, count: int) -> list[int]:
        """`count` integers from 0 below `bound`."""
        return _below(self._sponge()(8 * count), bound)

    def endless(self, bound: int, likely: int) -> Iterator[int]:
        """What `below` would give for any count, but only the first `likely` are worked out at once."""
        squeeze = self._sponge()
        return chain(_below(squeeze(8 * likely), bound), _beyond(squeeze, bound, likely))

    def between(self, low: int, high: int, count: int) -> list[int]:
        """`count` integers from `low` to `high`, both included."""
        return [low + drawn for drawn in self.below(high - low + 1, count)]

    def choices(self, options: Sequence[T], count: int) -> list[T]:
        return picked(options, self.below(len(options), count))

    def choice(self, options: Sequence[T]) -> T:
        return self.choices(options, 1)[0]

    def permutation(self, count: int) -> NDArray[np.intp]:
        words = np.frombuffer(self._sponge()(8 * count), _WORD)
        if count > _MANY:
            # This sort is several times as quick, and gives the same order unless two words are equal.
            order = words.argsort()
            if np.diff(words[order]).all():
                return order
        return words.argsort(kind="stable")

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return picked(items, self.permutation(len(items)).tolist())

    def one_by_one(self, items: Sequence[T]) -> Iterator[T]:
        """`shuffled`, for a caller that may want only the first few."""
        return map(items.__getitem__, self.permutation(len(items)).data)

    def _sponge(self) -> Callable[[int], bytes]:
        self._draws += 1
        return hashlib.shake_256(b"%b#%d" % (self._key, self._draws)).digest


def _key_of(labels: tuple[str | int, ...]) -> bytes:
    return "".join([f"{len(label)}:{label}" for label in map(str, labels)]).encode()


# A fork's labels come from its task, so they recur in every drop.
_fork_key = lru_cache(maxsize=1024)(_key_of)


def _below(words: bytes, bound: int) -> list[int]:
    if len(words) <= 8 * _FEW:
        return [word % bound for word in _UNPACK[len(words) // 8](words)]
    drawn: list[int] = (np.frombuffer(words, _WORD) % bound).tolist()
    return drawn


def _beyond(squeeze: Callable[[int], bytes], bound: int, given: int) -> Iterator[int]:
    while True:
        count = 2 * given + 1
        yield from _below(squeeze(8 * count)[8 * given :], bound)
        given = count
