"""Generators for large worlds: coined words, popular values, smooth curves and SQL."""

import re
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from arena.drops.generate.columns import Derived, Generator, Made, Reference
from arena.drops.random_stream import Stream
from arena.table.sql import evaluate
from arena.wire.cells import Cell, is_number
from arena.wire.errors import ArenaError

Part = Annotated[tuple[Annotated[str, Meta(max_length=100)], ...], Meta(min_length=1)]

_VOWELS = "aeiouy"
_DRAW = 1 << 30


class Coined(Generator, frozen=True, kw_only=True, tag="coined"):
    """Distinct words, each made of one of every list in `parts`.

    A share of them, `neighbours`, are an earlier word with one letter changed, so that a rare spelling near
    a common one may well be right.
    """

    parts: Annotated[tuple[Part, ...], Meta(min_length=1, max_length=10)]
    neighbours: Annotated[float, Meta(ge=0, le=0.9)] = 0.3

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        draws = stream.endless(_DRAW, count * (len(self.parts) + 2))
        words: list[str] = []
        taken: set[str] = set()
        while len(words) < count:
            if words and next(draws) < self.neighbours * _DRAW:
                word = _neighbour(words[next(draws) % len(words)], draws)
            else:
                word = "".join(part[next(draws) % len(part)] for part in self.parts)
            while word in taken:
                word = _neighbour(word, draws)
            taken.add(word)
            words.append(word)
        # Or the first words, which `popular` favours, would be the ones with many neighbours.
        return list(stream.shuffled(words))


def _neighbour(word: str, draws: Iterator[int]) -> str:
    """The word with a vowel exchanged, a consonant doubled or a vowel added, after its first letter."""
    places = [at for at in range(1, len(word)) if word[at].islower()]
    vowel = _VOWELS[next(draws) % len(_VOWELS)]
    if not places:
        return word + vowel
    at = places[next(draws) % len(places)]
    way = next(draws) % 8
    if word[at] in _VOWELS and way:
        return word[:at] + vowel + word[at + 1 :]
    if way > 2 and word[at - 1] in _VOWELS and word[at] != word[at + 1 : at + 2]:
        return word[:at] + word[at] + word[at:]
    return word[: at + 1] + vowel + word[at + 1 :]


class Popular(Reference, frozen=True, kw_only=True, tag="popular"):
    """A `reference` with a long tail: a few values are common, and most are rare."""

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        values = made[self.column] or [None]
        return [values[len(values) * draw * draw // _DRAW**2] for draw in stream.below(_DRAW, count)]


class Curve(Derived, frozen=True, kw_only=True, tag="curve"):
    """Integers from `-size` to `size` that wander smoothly along an integer column, turning every `period`.

    Each value of the column `within` has a curve of its own.
    """

    along: str
    within: str | None = None
    period: Annotated[int, Meta(ge=1, le=100_000)]
    size: Annotated[int, Meta(ge=1, le=10**9)]

    def inputs(self) -> list[str]:
        return [self.along] if self.within is None else [self.along, self.within]

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        groups = [None] * count if self.within is None else made[self.within]
        heights: dict[tuple[Cell, int], int] = {}
        draws = stream.endless(2 * self.size + 1, count // self.period + 2)
        cells: list[Cell] = []
        for group, place in zip(groups, made[self.along], strict=True):
            if not is_number(place):
                raise ArenaError(f"A curve runs along integers, and {self.along!r} holds something else.")
            knot, step = divmod(int(place), self.period)
            for each in (knot, knot + 1):
                if (group, each) not in heights:
                    heights[group, each] = next(draws) - self.size
            start, end = heights[group, knot], heights[group, knot + 1]
            cells.append(start + (end - start) * step**2 * (3 * self.period - 2 * step) // self.period**3)
        return cells


class Computed(Derived, frozen=True, kw_only=True, tag="sql"):
    """A SQL expression on the earlier columns. Each of `draws` names a random integer below its bound."""

    text: Annotated[str, Meta(min_length=1, max_length=10_000)]
    draws: dict[str, Annotated[int, Meta(ge=1, le=10**15)]] = {}  # noqa: RUF012

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        columns: dict[str, list[Cell]] = dict(made)
        for name, bound in self.draws.items():
            columns[name] = list(stream.below(bound, count))
        return evaluate_on(self.text, columns, count)


def evaluate_on(expression: str, columns: Made, count: int) -> list[Cell]:
    """`evaluate`, loading only the columns that the expression names. Raises `BadAction` for wrong SQL."""
    words = set(re.findall(r"\w+", expression))
    named = {name: cells for name, cells in columns.items() if name in words}
    return evaluate(expression, named or {"_": [None] * count})


WorldGenerator = Coined | Popular | Curve | Computed
