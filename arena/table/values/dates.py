"""Reading dates. Nothing is filled in: a value must name its own day, month and year."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta

from arena.table.values.date_words import MONTHS, WEEKDAYS
from arena.table.values.plain import plain
from arena.wire.cells import Cell, as_text, is_number

_SERIAL_ZERO = date(1899, 12, 30)
_SERIALS = range(10_000, 73_051)  # 1927-05-18 to 2099-12-31
_POSIX_LATEST = date(2068, 12, 31)

_HOUR = r"(?:[01]?\d|2[0-4])"
_CLOCK = rf"{_HOUR}:[0-5]\d(?::(?:[0-5]\d|60)(?:[.,]\d+)?)?"
_MERIDIEM = r" ?[ap]\.?m\.?"
_ZONE = r"(?: ?(?:z|utc|mes?z|uhr|[a-z]{1,3}t))?(?: ?[+-]\d\d?(?::?\d\d)?)?(?: \([a-z ]+\)|\[[a-z_/]+\])?"
_TIME = re.compile(
    rf"(?:,? (?:at |um |a las |a |- )?|(?<=\d)t)"
    rf"(?:{_CLOCK}(?:{_MERIDIEM})?|{_HOUR}(?:{_MERIDIEM}|h[0-5]\d)){_ZONE}(?=$| \d{{4}}$)"
)
_WEEKDAY = "|".join(WEEKDAYS)
_LEAD = rf"(?:(?:{_WEEKDAY})\.?,? )?(?:(?:the|den|der|le|el) )?"
_TAIL = rf"\.?(?:,? \(?(?:{_WEEKDAY})\)?)?"
_YEAR = r"(?P<year>[1-9]\d{3})"
_ANY_YEAR = r"(?P<year>[1-9]\d{3}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|o|°)?"
_MONTH = r"(?P<month>\d\d?)"
_MONTH_NAME = rf"(?P<month>{'|'.join(MONTHS)})"
_SPACE = r"(?:[.,]? |[.,])"


def _form(pattern: str) -> re.Pattern[str]:
    return re.compile(_LEAD + pattern + _TAIL)


_SERIAL = re.compile(r"(\d{5})(?:\.\d+)?")
_EITHER_ORDER = _form(rf"(\d\d?)( ?[-/.] ?| (?=\d\d? \d{{4}}))(\d\d?)\2{_ANY_YEAR}")
# A dash counts only where it joins all three parts, so that `March 14-15` is not a day in 2015.
_FIXED_ORDER = (
    _form(rf"{_YEAR}(?P<gap> ?[-/.] ?| ){_MONTH}(?P=gap){_DAY}(?:z|[+-]\d\d:\d\d)?"),
    _form(rf"{_MONTH_NAME}{_SPACE}?(?:the )?{_DAY}{_SPACE}'?{_ANY_YEAR}"),
    _form(rf"{_DAY}{_SPACE}?(?:of |de )?{_MONTH_NAME}{_SPACE}?(?:del? |')?{_ANY_YEAR}"),
    _form(rf"{_DAY}(?P<gap>[-/]){_MONTH_NAME}\.?(?P=gap){_ANY_YEAR}"),
    _form(rf"{_MONTH_NAME}\.?(?P<gap>[-/]){_DAY}(?P=gap){_ANY_YEAR}"),
    _form(rf"{_YEAR}(?:[-/]|{_SPACE})?{_MONTH_NAME}(?:[-/]|{_SPACE})?{_DAY}"),
    re.compile(
        r"(?P<year>(?:1[89]|2[01])\d\d)(?P<month>\d\d)(?P<day>\d\d)"
        rf"(?:t?(?:[01]\d|2[0-3])(?:[0-5]\d){{1,2}}{_ZONE})?"
    ),
    re.compile(rf"{_YEAR} ?年 ?{_MONTH} ?月 ?{_DAY} ?日"),
)
_ACCENT = re.compile("[\u0300-\u036f]")


def is_iso_date(cell: Cell) -> bool:
    """Whether the cell is a real calendar date, written exactly as YYYY-MM-DD."""
    if not isinstance(cell, str) or len(cell) != 10 or cell[4] != "-" or cell[7] != "-":
        return False
    try:
        date.fromisoformat(cell)
    except ValueError:
        return False
    return True


def day_first_evidence(cells: Iterable[Cell]) -> bool | None:
    """The order of most of the values that are dates in one order only; None if none are, or on a tie."""
    lead_of_day = 0
    for cell in cells:
        if not isinstance(cell, str) or is_iso_date(cell):
            continue
        if parts := _EITHER_ORDER.fullmatch(_date_text(cell)):
            day_first, month_first = _both_orders(parts, None)
            lead_of_day += (day_first is not None) - (month_first is not None)
    return lead_of_day > 0 if lead_of_day else None


def read_date(cell: Cell, *, day_first: bool, latest: date | None, serials: bool) -> str | None:
    """The date as ISO text.

    `day_first` settles values that are dates in both orders, `latest` bounds two-digit years only,
    and `serials` allows the day numbers of spreadsheets.
    """
    if is_number(cell) and 0 < cell < 10**14:
        cell = as_text(cell)
    if not isinstance(cell, str):
        return None
    if is_iso_date(cell):
        return cell
    text = _date_text(cell)
    if serial := _SERIAL.fullmatch(text):
        found = _serial_date(int(serial[1])) if serials else None
    else:
        found = _written_date(text, day_first, latest)
    return None if found is None else found.isoformat()


def _date_text(cell: str) -> str:
    """The cell in lower case, without accents or time of day."""
    text = plain(cell).lower()
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFD", text)).replace("º", "o")
    return _TIME.sub("", text, count=1) if " " in text or ":" in text else text


def _serial_date(serial: int) -> date | None:
    return _SERIAL_ZERO + timedelta(days=serial) if serial in _SERIALS else None


def _written_date(text: str, day_first: bool, latest: date | None) -> date | None:
    if parts := _EITHER_ORDER.fullmatch(text):
        by_day, by_month = _both_orders(parts, latest)
        return (by_day or by_month) if day_first else (by_month or by_day)
    for form in _FIXED_ORDER:
        if parts := form.fullmatch(text):
            month = MONTHS.get(parts["month"]) or int(parts["month"])
            return _calendar_date(parts["year"], month, int(parts["day"]), latest)
    return None


def _both_orders(parts: re.Match[str], latest: date | None) -> tuple[date | None, date | None]:
    """The value read day first, and read month first."""
    first, second, year = int(parts[1]), int(parts[3]), parts["year"]
    return _calendar_date(year, second, first, latest), _calendar_date(year, first, second, latest)


def _calendar_date(written_year: str, month: int, day: int, latest: date | None) -> date | None:
    year = int(written_year)
    if len(written_year) == 2:
        bound = latest or _POSIX_LATEST
        year += bound.year // 100 * 100
        if (year, month, day) > (bound.year, bound.month, bound.day):
            year -= 100
    try:
        return date(year, month, day)
    except ValueError:
        return None
