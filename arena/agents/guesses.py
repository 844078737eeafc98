"""Guesses at what a damaged value was. Each gives None rather than a doubtful answer."""

import re
from collections.abc import Mapping

from rapidfuzz import process
from rapidfuzz.distance import OSA

from arena.table.values import numbers
from arena.table.values.text import trim
from arena.wire.cells import Cell, as_text

_PLACEHOLDERS = frozenset({"", "-", "--", "?", "n/a", "#n/a", "na", "nan", "nil", "none", "null", "unknown"})
# A letter that touches a digit may be a mistyped digit, so only words set off by a space are stripped.
_AMONG_WORDS = re.compile(r"(?:[^\W\d]\D* )?(\S*\d\S*)(?: [^\W\d]\D*)?")
_CHANGES_THE_NUMBER = re.compile(r"\b(?:k|bn|dozen|hundred|thousand|[mb]illion|minus|negative)s?\b", re.I)


def folded(cell: Cell) -> str:
    """The cell's text without regard to case or stray spaces."""
    return trim(as_text(cell)).casefold()


def is_placeholder(cell: Cell) -> bool:
    """Whether the cell is one of the usual ways to write that there is no value."""
    return folded(cell) in _PLACEHOLDERS


def nearest(text: str, meanings: Mapping[str, Cell], most_edits: int) -> Cell:
    """The meaning of the spelling that is fewest edits away, unless another meaning is as near."""
    close = process.extract(text, list(meanings), scorer=OSA.distance, score_cutoff=most_edits, limit=None)
    best = {meanings[spelling] for spelling, edits, _ in close if edits == close[0][1]}
    return best.pop() if len(best) == 1 else None


def number_within(cell: Cell, mark: str) -> int | float | None:
    """The one number in a cell, without the sign of a currency or a percentage, or the words around it."""
    texts = [cell]
    if (match := _AMONG_WORDS.fullmatch(trim(as_text(cell)))) and not _CHANGES_THE_NUMBER.search(match[0]):
        texts.append(match[1])
    for text in texts:
        for read in (numbers.read_number, numbers.read_currency, numbers.read_percentage):
            if (number := read(text, mark)) is not None:
                # Digits past the fifteenth are the noise of binary arithmetic, as in 0.055999999999999994.
                return float(f"{number:.15g}") if isinstance(number, float) else number
    return None
