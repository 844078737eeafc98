"""Reading numbers, amounts and booleans. `mark` is the decimal mark, for values that leave it open."""

import math
import re
import sys
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import cache

from arena.table.memo import for_short_texts
from arena.table.values.currencies import is_in_whole_currency, thousands_mark, without_currency
from arena.table.values.number_words import read_number_words
from arena.table.values.plain import plain
from arena.wire.cells import Cell, is_number

_OTHER_MARK = {".": ",", ",": "."}
_INDIAN_GROUPS = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"


def _grammar(mark: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?P<gap>[{_OTHER_MARK[mark]} '])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*"
    if mark == ".":
        grouped += f"|{_INDIAN_GROUPS}"
    ungrouped = rf"(?:[0-9]+(?:[{mark}][0-9]+)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]{{1,3}})?"
    return re.compile(rf"{ungrouped}|(?:{grouped})(?:[{mark}][0-9]+)?")


_GRAMMARS = {mark: _grammar(mark) for mark in _OTHER_MARK}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_PERCENT = re.compile(r"^%|(?:%|per ?cent|pct)(?=\)?$)", re.IGNORECASE)
_LARGEST = Decimal(sys.float_info.max)
_LARGEST_EXACT_FLOAT = 2**53

_TRUE = ("true", "t", "yes", "y", "on", "1", "1.0", "ja", "wahr", "oui", "vrai", "sí", "si", "verdadero")
_FALSE = ("false", "f", "no", "n", "off", "0", "0.0", "nein", "falsch", "non", "faux", "falso")
_BOOLEANS = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)


def decimal_mark(cells: Iterable[Cell], default: str) -> str:
    """The mark that most of the unambiguous values use; `default` if there are none, or on a tie."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    lead_of_point = sum(map(_vote_for_point, texts)) or _lead_in_whole_currency(texts)
    if lead_of_point == 0:
        return default
    return "." if lead_of_point > 0 else ","


@for_short_texts
def _vote_for_point(cell: str) -> int:
    text = plain(cell)
    if "." not in text and "," not in text:
        return 0
    _, digits = _split_sign(without_currency(_without_percent(text)))
    return _fits(digits, ".") - _fits(digits, ",")


def _lead_in_whole_currency(texts: list[str]) -> int:
    """`IDR 25.000` shows how to read a bare `7.500` beside it, unless the column has other currencies."""
    marks = list(map(_thousands_mark, texts))
    lead = marks.count(",") - marks.count(".")
    if lead and any(map(_is_in_currency_with_cents, map(plain, texts))):
        return 0
    return lead


@for_short_texts
def _thousands_mark(cell: str) -> str | None:
    return thousands_mark(plain(cell))


def _is_in_currency_with_cents(text: str) -> bool:
    return without_currency(text) != text and not is_in_whole_currency(text)


def read_number(cell: Cell, mark: str) -> int | float | None:
    """A finite number, without currency or unit. Whole numbers keep every digit."""
    return _read(cell, mark, str)


def read_currency(cell: Cell, mark: str) -> int | float | None:
    """An amount, with or without a currency sign or an ISO code."""
    if isinstance(cell, str) and _thousands_mark(cell) == mark:
        mark = _OTHER_MARK[mark]
    return _read(cell, mark, without_currency)


def read_percentage(cell: Cell, mark: str) -> int | float | None:
    """Percentage points: `12.5%` is 12.5, and a bare number is not scaled."""
    return _read(cell, mark, _without_percent)


def read_integer(cell: Cell, mark: str) -> int | None:
    """A number that has no fraction to lose."""
    if isinstance(cell, str):
        number = _exact(plain(cell), mark)
    elif isinstance(cell, float):
        number = Decimal(repr(cell)) if math.isfinite(cell) else None
    else:
        return cell if type(cell) is int else None
    return int(number) if number is not None and number == int(number) else None


def read_boolean(cell: Cell) -> bool | None:
    if isinstance(cell, str):
        return _BOOLEANS.get(plain(cell).lower())
    return bool(cell) if cell in (0, 1) else None


def round_half_away(number: int | float | Fraction, decimals: int) -> int | float:
    """Round the number as it is written, halves away from zero. An integer stays an integer."""
    if isinstance(number, float):
        if not math.isfinite(number):
            return number
        numerator, denominator = Decimal(str(number)).as_integer_ratio()
    elif isinstance(number, int):
        return number
    else:
        numerator, denominator = number.as_integer_ratio()
    scale: int = 10**decimals
    units = (2 * abs(numerator) * scale + denominator) // (2 * denominator)
    signed = -units if numerator < 0 else units
    if decimals == 0:
        return signed
    try:
        return signed / scale
    except OverflowError:
        return round_half_away(number, 0)


def _read(cell: Cell, mark: str, without_unit: Callable[[str], str]) -> int | float | None:
    if isinstance(cell, str):
        return _text_reader(mark, without_unit)(cell)
    return cell if is_number(cell) and (isinstance(cell, int) or math.isfinite(cell)) else None


@cache
def _text_reader(mark: str, without_unit: Callable[[str], str]) -> Callable[[str], int | float | None]:
    @for_short_texts
    def read(text: str) -> int | float | None:
        number = _exact(without_unit(plain(text)), mark)
        return _as_cell(number) if isinstance(number, Decimal) else number

    return read


def _as_cell(number: Decimal) -> int | float | None:
    if not number:
        return 0.0
    nearest = float(number)
    if abs(nearest) >= _LARGEST_EXACT_FLOAT and number == int(number) and Decimal(repr(nearest)) != number:
        return int(number)
    return nearest or None


def _exact(text: str, mark: str) -> int | Decimal | None:
    if text.isascii() and text.isdigit():
        return int(text)
    if text[:1].isalpha():
        return read_number_words(text)
    sign, digits = _split_sign(text)
    if not _fits(digits, mark):
        mark = _OTHER_MARK[mark]
        if not _fits(digits, mark):
            return None
    digits = digits.translate(_TO_PYTHON[mark])
    if digits.isdigit():
        return int(sign + digits)
    number = Decimal(sign + digits)
    return number if number.copy_abs() <= _LARGEST else None


def _fits(digits: str, mark: str) -> bool:
    return _GRAMMARS[mark].fullmatch(digits) is not None


def _split_sign(text: str) -> tuple[str, str]:
    if text.startswith("(") and text.endswith(")"):
        return "-", text[1:-1].strip()
    if text.startswith(("-", "+")):
        return text[0], text[1:].lstrip()
    if text.endswith("-"):
        return "-", text[:-1].rstrip()
    return "", text


def _without_percent(text: str) -> str:
    return _PERCENT.sub("", text, count=1).strip()
