"""Numbers that follow from two other columns, and numbers that lie far from the rest of their own."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np
from msgspec import Struct

from arena.agents import guesses
from arena.agents.evidence.fields import ENOUGH_ROWS, Field, Floats, count
from arena.agents.evidence.proposals import Context, Proposal, replacing, surest
from arena.table.column import Mask
from arena.table.values.numbers import round_half_away
from arena.wire.cells import Cell, as_text

Arithmetic = Callable[[Floats, Floats], Floats]

_SAMPLE = 500
# The triples of more columns than this are too many to try.
_MOST_COLUMNS = 20
_MOST_DECIMALS = 6
# An outlier lies beyond the middle 90% of its column by this many times their width.
_FAR = 10
_NEARLY_ALL = 0.75


class _Operator(Struct, frozen=True):
    """`combine` gives the result from two parts, and `solve` a part from the result and the other part."""

    words: str
    combine: Arithmetic
    solve: Arithmetic


_OPERATORS = (
    _Operator("{} + {}", np.add, np.subtract),
    _Operator("{} × {}", np.multiply, np.divide),
    _Operator("{} × {} / 100", lambda one, other: one * other / 100, lambda whole, part: whole * 100 / part),
)


class _Figures:
    """A column of numbers, with NaN where there is none."""

    def __init__(self, field: Field) -> None:
        numbers = [text if guesses.is_plain_number(text) else "nan" for text in field.texts]
        self.field = field
        self.numbers: Floats = np.where(field.known, np.array(list(map(float, numbers)))[field.held], np.nan)
        places = {len(text.partition(".")[2]) for text in numbers if text != "nan"}
        self.decimals = min(_MOST_DECIMALS, max(places, default=0))
        self._has_fixed_decimals = len(places) == 1
        self._is_text = not any(type(value) in (int, float) for value in field.values)

    def matches(self, numbers: Floats) -> Mask:
        """Whether each of the first rows holds these numbers, but for rounding."""
        near: Mask = np.abs(numbers - self.numbers[: len(numbers)]) <= 0.5001 * 10.0**-self.decimals
        return near

    def cell(self, number: float) -> Cell:
        """The number as this column writes its numbers."""
        rounded = round_half_away(round(number, 9), self.decimals)
        if not self._is_text:
            return rounded
        return f"{rounded:.{self.decimals}f}" if self._has_fixed_decimals else as_text(rounded)


class _Relation(Struct, frozen=True):
    result: _Figures
    one: _Figures
    other: _Figures
    operator: _Operator


def broken_sums(context: Context) -> list[Proposal]:
    """Where a column is the sum or product of two others: the gaps, and the results that disagree."""
    columns = [each for each in map(_Figures, context.fields) if np.isfinite(each.numbers).any()]
    with np.errstate(all="ignore"):
        relations = _relations_among(columns[:_MOST_COLUMNS])
        return surest(proposal for relation in relations for proposal in _repairs(relation, context))


def _relations_among(columns: list[_Figures]) -> Iterator[_Relation]:
    """The relations that most rows keep, in many different ways: zeros and ones would keep nearly any."""
    for one, other in combinations(columns, 2):
        left, right = one.numbers[:_SAMPLE], other.numbers[:_SAMPLE]
        for operator in _OPERATORS:
            expected = operator.combine(left, right)
            telling = np.isfinite(expected) & (expected != left) & (expected != right)
            for result in columns:
                kept = telling & result.matches(expected)
                if result in (one, other) or 2 * count(kept) <= count(telling & result.field.known[:_SAMPLE]):
                    continue
                if len(np.unique(result.numbers[:_SAMPLE][kept])) >= ENOUGH_ROWS:
                    yield _Relation(result, one, other, operator)


def _repairs(relation: _Relation, context: Context) -> Iterator[Proposal]:
    """Of three figures that disagree nothing tells which is wrong, unless it is only the result's sign."""
    result, one, other, operator = relation.result, relation.one, relation.other, relation.operator
    expected = operator.combine(one.numbers, other.numbers)
    kept = result.matches(expected)
    broken = np.isfinite(expected + result.numbers) & ~kept
    flipped = broken & result.matches(-expected)
    formula = operator.words.format(one.field.name, other.field.name)
    evidence = f"{result.field.name} is {formula} in {count(kept)} of {count(kept | broken)} rows"

    def propose(column: _Figures, numbers: Floats, rows: Mask, confidence: float) -> Iterator[Proposal]:
        for row in np.flatnonzero(rows & np.isfinite(numbers)).tolist():
            yield Proposal(column.field.name, (row,), column.cell(float(numbers[row])), evidence, confidence)

    yield from propose(result, expected, flipped, context.recurrence(count(flipped)))
    # The parts' own rounding may explain a difference in the last digit.
    is_far = np.abs(expected - result.numbers) > 2 * 10.0**-result.decimals
    yield from propose(result, expected, broken & ~flipped & is_far, 1 / 3)
    gaps = [(result, expected, ~result.field.known)]
    for lost, known in ((one, other), (other, one)):
        solved = operator.solve(result.numbers, known.numbers)
        # Rounding can give neighbouring values one result.
        is_sure = ~result.matches(operator.combine(solved + 10.0**-lost.decimals, known.numbers))
        gaps.append((lost, solved, ~lost.field.known & is_sure))
    for column, numbers, rows in gaps:
        yield from propose(column, numbers, rows & column.field.is_lost, 0.95)
        yield from propose(column, numbers, rows & ~column.field.is_lost, 0.5)


def outliers(field: Field, context: Context) -> Iterator[Proposal]:
    """Numbers far from all the rest, and lone numbers in a column that otherwise holds just one."""
    numbers = _Figures(field).numbers
    present = numbers[np.isfinite(numbers)]
    if len(present) < max(ENOUGH_ROWS, _NEARLY_ALL * count(field.known)):
        return
    usual = int(field.counts.argmax())
    if field.counts[usual] >= _NEARLY_ALL * count(field.known):
        yield from _departures(field, usual, context)
        return
    low, high = np.percentile(present, (5, 95), method="nearest").tolist()
    margin = _FAR * (high - low)
    far = (numbers < low - margin) | (numbers > high + margin)
    evidence = f"90% of the column lies from {as_text(low)} to {as_text(high)}"
    for place in np.unique(field.held[far]).tolist():
        yield replacing(field, field.values[place], None, evidence, 0.3)


def _departures(field: Field, usual: int, context: Context) -> Iterator[Proposal]:
    """Amounts are often zero with a few true exceptions, so a column of zeros shows nothing."""
    others = [place for place in np.flatnonzero(field.counts).tolist() if place != usual]
    if not field.texts[usual].strip("0.") or any(field.counts[others] > 2):
        return
    evidence = f"{field.counts[usual]} of {count(field.known)} rows have {field.texts[usual]}"
    for place in others:
        yield replacing(
            field, field.values[place], field.values[usual], evidence, 0.4 + 0.3 * context.is_damaged
        )
