"""Columns that are the sum or the product of two others, and the lost figures that follow from that."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from arena.agents import guesses
from arena.agents.detective.evidence import ENOUGH_ROWS, RECURRING, Field, Floats, count, fields_of, set_cells
from arena.agents.rules.planner import Rehearsal
from arena.table.column import Mask
from arena.table.values.numbers import round_half_away
from arena.wire.brief import TableBrief
from arena.wire.cells import as_text

Arithmetic = Callable[[Floats, Floats], Floats]

# Each gives the result from two parts, and a part from the result and the other part.
_LAWS: tuple[tuple[Arithmetic, Arithmetic], ...] = (
    (np.add, np.subtract),
    (np.multiply, np.divide),
    (lambda amount, percent: amount * percent / 100, lambda share, part: share * 100 / part),
)
_SAMPLE = 500
# The triples of more columns than this are too many to try.
_MOST_COLUMNS = 20
_MOST_DECIMALS = 6


class _Figures:
    """A column of numbers, with NaN where there is none."""

    def __init__(self, field: Field) -> None:
        numbers = [text if guesses.is_plain_number(text) else "nan" for text in field.texts]
        self.field = field
        self.numbers: Floats = np.where(field.known, np.array(list(map(float, numbers)))[field.held], np.nan)
        self.decimals = min(_MOST_DECIMALS, max(len(text.partition(".")[2]) for text in numbers))

    def matches(self, numbers: Floats) -> Mask:
        """Whether each of the first rows holds these numbers, but for rounding."""
        near: Mask = np.abs(numbers - self.numbers[: len(numbers)]) <= 0.5001 * 10.0**-self.decimals
        return near


def complete_sums(rehearsal: Rehearsal, table: TableBrief) -> None:
    """Of figures that disagree nothing tells which is wrong, so only gaps and a result's sign are mended."""
    columns = [each for each in map(_Figures, fields_of(rehearsal, table)) if np.isfinite(each.numbers).any()]
    with np.errstate(all="ignore"):
        for result, one, other, (combine, part) in list(_laws_among(columns[:_MOST_COLUMNS])):
            expected = combine(one.numbers, other.numbers)
            flipped = result.matches(-expected) & ~result.matches(expected)
            _write(
                rehearsal,
                table,
                result,
                expected,
                result.field.is_lost | (flipped & (count(flipped) >= RECURRING)),
            )
            for lost, known in ((one, other), (other, one)):
                solved = part(result.numbers, known.numbers)
                # Rounding can give neighbouring values one result.
                is_sure = ~result.matches(combine(solved + 10.0**-lost.decimals, known.numbers))
                _write(rehearsal, table, lost, solved, lost.field.is_lost & is_sure)


def _laws_among(
    columns: list[_Figures],
) -> Iterator[tuple[_Figures, _Figures, _Figures, tuple[Arithmetic, Arithmetic]]]:
    """The laws that most rows keep, in many different ways: zeros and ones would keep nearly any."""
    for one, other in combinations(columns, 2):
        left, right = one.numbers[:_SAMPLE], other.numbers[:_SAMPLE]
        for law in _LAWS:
            expected = law[0](left, right)
            telling = np.isfinite(expected) & (expected != left) & (expected != right)
            for result in columns:
                kept = telling & result.matches(expected)
                varied = len(np.unique(result.numbers[:_SAMPLE][kept])) >= ENOUGH_ROWS
                if (
                    result not in (one, other)
                    and varied
                    and 2 * count(kept) > count(telling & result.field.known[:_SAMPLE])
                ):
                    yield result, one, other, law


def _write(rehearsal: Rehearsal, table: TableBrief, column: _Figures, numbers: Floats, wanted: Mask) -> None:
    rows = np.flatnonzero(wanted & np.isfinite(numbers)).tolist()
    figures = [round_half_away(round(float(numbers[row]), 9), column.decimals) for row in rows]
    cells = map(as_text, figures) if rehearsal.brief.compare == "text" else figures
    set_cells(
        rehearsal, table.name, [(row, column.field.name, cell) for row, cell in zip(rows, cells, strict=True)]
    )
    column.numbers[rows] = figures
