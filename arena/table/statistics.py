"""Exact statistics of a tally, so that no summation order or library version can change them."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from decimal import Decimal
from fractions import Fraction

from arena.table.table import Tally
from arena.wire.cells import Cell, as_text, by_value, is_number

NumberTally = list[tuple[int | float, int]]


def numbers_in(tally: Tally) -> NumberTally:
    return [(value, count) for value, count in tally if is_number(value)]


def exact(number: int | float) -> Fraction:
    """The number as it is written: 0.1 is a tenth, not the nearest binary fraction."""
    return Fraction(number if type(number) is int else Decimal(repr(number)))


def mean(numbers: NumberTally) -> Fraction:
    return sum((exact(value) * count for value, count in numbers), Fraction()) / sum(n for _, n in numbers)


def quantile(numbers: NumberTally, share: Fraction) -> Fraction:
    """Linear interpolation between the two nearest ranks, as NumPy and pandas do by default."""
    ordered = sorted(numbers)
    rank, rest = divmod(share.numerator * (sum(count for _, count in ordered) - 1), share.denominator)
    below = _at_rank(ordered, rank)
    above = _at_rank(ordered, rank + 1) if rest else below
    if above is below:
        return exact(below)
    return (exact(below) * (share.denominator - rest) + exact(above) * rest) / share.denominator


def median(numbers: NumberTally) -> Fraction:
    return quantile(numbers, Fraction(1, 2))


def iqr_fences(numbers: NumberTally, reach: Fraction) -> tuple[Fraction, Fraction]:
    """Tukey's fences: `reach` interquartile ranges beyond each quartile."""
    lower, upper = quantile(numbers, Fraction(1, 4)), quantile(numbers, Fraction(3, 4))
    return lower - reach * (upper - lower), upper + reach * (upper - lower)


def zscore_fences(numbers: NumberTally, reach: Fraction) -> tuple[Fraction, Fraction]:
    """`reach` standard deviations of the population to each side of the mean."""
    middle, total = mean(numbers), sum(count for _, count in numbers)
    variance = sum(((exact(value) - middle) ** 2 * count for value, count in numbers), Fraction()) / total
    scale = 10**20
    deviation = Fraction(
        math.isqrt(variance.numerator * variance.denominator * scale**2), variance.denominator * scale
    )
    return middle - reach * deviation, middle + reach * deviation


def mode(tally: Tally) -> Cell:
    """The most frequent value; of several, the smallest, with numbers before text."""
    counts: Counter[Hashable] = Counter()
    for value, count in tally:
        counts[by_value(value)] += count
    most = max(counts.values())
    return smallest(value for value, _ in tally if counts[by_value(value)] == most)


def smallest(cells: Iterable[Cell]) -> Cell:
    return min(cells, key=lambda cell: (0, cell, "") if is_number(cell) else (1, 0, as_text(cell)))


def _at_rank(ordered: NumberTally, rank: int) -> int | float:
    for value, count in ordered:
        rank -= count
        if rank < 0:
            return value
    raise IndexError(rank)
