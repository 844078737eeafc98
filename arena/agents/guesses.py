"""Guesses at what a damaged value was. Each gives None rather than a doubtful answer."""

import re
import unicodedata
from collections.abc import Mapping

from rapidfuzz import process
from rapidfuzz.distance import OSA

from arena.table.values import dates, numbers
from arena.table.values.text import trim
from arena.wire.cells import Cell, as_text

_PLACEHOLDERS = frozenset({"", "-", "--", "?", "n/a", "#n/a", "na", "nan", "nil", "none", "null", "unknown"})
# Each of these is also a true value somewhere: Namibia, a name, an answer.
_AMBIGUOUS = frozenset({"-", "na", "nan", "nil", "none", "unknown"})
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]+)?")
_DIGITS = re.compile(r"\d+")
_PERIOD = re.compile(r"(?:19|20)[0-9]{2}\W?[QHWM]?[0-9]{0,2}|[QH][1-4]\W?[0-9]{0,4}", re.I)
# A letter that touches a digit may be a mistyped digit, so only words set off by a space are stripped.
_AMONG_WORDS = re.compile(r"(?:[^\W\d]\D* )?(\S*\d\S*)(?: [^\W\d]\D*)?")
_CHANGES_THE_NUMBER = re.compile(r"\b(?:k|bn|dozen|hundred|thousand|[mb]illion|minus|negative)s?\b", re.I)


def folded(cell: Cell) -> str:
    """The cell's text without regard to case, stray spaces, or how its accents are encoded."""
    return unicodedata.normalize("NFC", trim(as_text(cell))).casefold()


def is_placeholder(cell: Cell) -> bool:
    """Whether the cell is one of the usual ways to write that there is no value."""
    return folded(cell) in _PLACEHOLDERS


def is_surely_blank(cell: Cell) -> bool:
    return (text := folded(cell)) in _PLACEHOLDERS and text not in _AMBIGUOUS


def is_plain_number(text: str) -> bool:
    return _PLAIN_NUMBER.fullmatch(text) is not None


def without_digits(text: str) -> str:
    return _DIGITS.sub("", text)


def is_time_or_number(text: str) -> bool:
    if is_plain_number(text) or _PERIOD.fullmatch(text):
        return True
    days = (text, f"1 {text}", f"1 {text} 2000")
    return any(dates.read_date(day, day_first=True, latest=None, serials=False) for day in days)


def is_slip_of(text: str, right: str) -> bool:
    """Other digits make no slip: 17.99 beside 19.99 is as likely another price, and so with dates."""
    if is_plain_number(text) and is_plain_number(right):
        return float(text) == float(right)
    if text != right and without_digits(text) == without_digits(right):
        return False
    words, right_words = folded(text).split(), folded(right).split()
    # Shared words make no two names alike: `Elm Park` is no slip of `Oak Park`.
    text, right = (
        " ".join(w for w in words if w not in right_words),
        " ".join(w for w in right_words if w not in words),
    )
    most = max(len(text), len(right)) // 2
    return OSA.distance(" ".join(words), " ".join(right_words), score_cutoff=most) <= most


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
