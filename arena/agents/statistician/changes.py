"""Systematic changes, guessed from examples of a wrong value beside the right one, and how to undo each."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Protocol

from msgspec import Struct
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from arena.agents.statistician.values import Values
from arena.table.values.mojibake import repair_encoding
from arena.wire.cells import Cell, is_number

_LEAST_EXAMPLES = 3
_MOST_EXAMPLES = 300
_MOST_CHANGES = 10
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")


class Change(Protocol):
    def undo(self, values: Values, code: int) -> Cell:
        """What a value was before the change, or None if the change cannot have made it."""


class Linear(Struct, frozen=True):
    """Another unit, or a shifted zero or clock: the number became `factor * number + offset`."""

    factor: float
    offset: float

    def undo(self, values: Values, code: int) -> Cell:
        return values.cell_of_number((float(values.numbers[code]) - self.offset) / self.factor)


class Affix(Struct, frozen=True):
    """The text began or ended with `right`, and has `wrong` there. Either may be empty."""

    at_start: bool
    wrong: str
    right: str

    def undo(self, values: Values, code: int) -> Cell:
        text = values.texts[code]
        if self.at_start:
            return self.right + text.removeprefix(self.wrong) if text.startswith(self.wrong) else None
        return text.removesuffix(self.wrong) + self.right if text.endswith(self.wrong) else None


class Substitutions(Struct, frozen=True):
    """Pairs of wrong and right characters, wherever they stand."""

    pairs: tuple[tuple[str, str], ...]

    def undo(self, values: Values, code: int) -> Cell:
        text = values.texts[code]
        for wrong, right in self.pairs:
            text = text.replace(wrong, right)
        return text


class Mapped(Struct, frozen=True):
    """One value is written for another."""

    wrong: int
    right: int

    def undo(self, values: Values, code: int) -> Cell:
        return values.cells[self.right] if code == self.wrong else None


class Rewritten(Struct, frozen=True):
    """A change that has no parameters."""

    restore: Callable[[str], str]

    def undo(self, values: Values, code: int) -> Cell:
        return self.restore(values.texts[code])


def _exchange_day_and_month(text: str) -> str:
    return _DATE.sub(r"\1-\3-\2", text)


def _first_word_last(text: str) -> str:
    first, _, rest = text.partition(", " if ", " in text else " ")
    return f"{rest} {first}".strip()


def _reverse(text: str) -> str:
    return text[::-1]


_RESTORERS = (str.title, str.lower, str.upper, _exchange_day_and_month, _first_word_last, _reverse)


class Guesser:
    """Thinks of the changes that could explain a column's errors."""

    def __init__(self, values: Values) -> None:
        self._values = values
        self._explanations: dict[tuple[int, int], list[Change]] = {}

    def best(self, errors: Sequence[tuple[int, int]]) -> list[Change]:
        """The changes that each explain several more of a source's errors: its wrong and right codes."""
        errors = errors[:_MOST_EXAMPLES]
        counts: Counter[Change] = Counter()
        for error in errors:
            if error not in self._explanations:
                self._explanations[error] = list(self._explain(*error))
            counts.update(self._explanations[error])
        counts.update(self._lines_through(errors))
        found = [change for change, count in counts.most_common(_MOST_CHANGES) if count >= _LEAST_EXAMPLES]
        mended = {change: self._mended(change, errors) for change in (*self._substitutions(errors), *found)}
        chosen: list[Change] = []
        explained: set[int] = set()
        for change in sorted(mended, key=lambda change: -len(mended[change])):
            if len(mended[change] - explained) >= _LEAST_EXAMPLES:
                chosen.append(change)
                explained |= mended[change]
        return chosen

    def _mended(self, change: Change, errors: Sequence[tuple[int, int]]) -> set[int]:
        """The places of the errors that undoing a change puts right."""
        values, tolerance = self._values, self._values.rule.tolerance or 0
        places = set()
        for place, (wrong, right) in enumerate(errors):
            cell, truth = change.undo(values, wrong), values.cells[right]
            is_near = is_number(cell) and is_number(truth) and abs(cell - truth) <= tolerance
            if is_near or cell == values.texts[right]:
                places.add(place)
        return places

    def _explain(self, wrong: int, right: int) -> Iterator[Change]:
        values = self._values
        text, truth = values.texts[wrong], values.texts[right]
        number, true_number = float(values.numbers[wrong]), float(values.numbers[right])
        if math.isfinite(number - true_number):
            yield Linear(1, round(number - true_number, 9))
            if values.is_number and number and true_number:
                yield from {Linear(_rounded(number / true_number, digits), 0): 0 for digits in (3, 4, 6)}
        for restore in _RESTORERS if text.isascii() else (*_RESTORERS, repair_encoding):
            if restore(text) == truth:
                yield Rewritten(restore)
        if shared := Postfix.similarity(text, truth):
            yield Affix(True, text[:-shared], truth[:-shared])
        if shared := Prefix.similarity(text, truth):
            yield Affix(False, text[shared:], truth[shared:])
        yield Mapped(wrong, right)

    def _lines_through(self, errors: Sequence[tuple[int, int]]) -> Iterator[Change]:
        """A unit with its own zero takes two errors to see."""
        if not self._values.is_number:
            return
        numbers = self._values.numbers
        points = [(float(numbers[right]), float(numbers[wrong])) for wrong, right in errors]
        for (x, y), (next_x, next_y) in pairwise(points):
            if x != next_x and y != next_y and math.isfinite(y - next_y):
                factor = _rounded((y - next_y) / (x - next_x), 2)
                if factor != 1 and (offset := _rounded(y - factor * x, 2)):
                    yield Linear(factor, offset)

    def _substitutions(self, errors: Sequence[tuple[int, int]]) -> Iterator[Change]:
        counts: Counter[tuple[str, str]] = Counter()
        texts = self._values.texts
        for wrong, right in dict.fromkeys(errors) if not self._values.is_number else ():
            counts.update(_replaced_parts(texts[wrong], texts[right]))
        truths = "\n".join(texts[right] for _, right in dict.fromkeys(errors))
        # Undoing a pair would spoil the right values if they held its wrong part as often.
        pairs = [pair for pair, count in counts.most_common() if count >= 2 + truths.count(pair[0])]
        if pairs:
            yield Substitutions(tuple(sorted(pairs, key=lambda pair: -len(pair[0]))))


def _replaced_parts(text: str, truth: str) -> Iterator[tuple[str, str]]:
    """The stretches in which two texts differ, character by character where they are equally long."""
    start = true_start = 0
    for block in Levenshtein.opcodes(text, truth).as_matching_blocks():
        wrong, right = text[start : block.a], truth[true_start : block.b]
        if len(wrong) == len(right):
            yield from zip(wrong, right, strict=True)
        elif wrong:
            yield wrong, right
        start, true_start = block.a + block.size, block.b + block.size


def _rounded(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
