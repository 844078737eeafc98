"""Reading dates. Nothing is filled in: a value must name its own day, month and year."""

import re
import unicodedata
from datetime import date, timedelta

from msgspec import Struct

from arena.table.memo import for_cells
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


class WrittenDate(Struct, frozen=True):
    """The digits of a date. Without a `separator` the form fixes the order, and `first` is the month."""

    first: str
    second: str
    year: str
    separator: str | None = None

    @property
    def has_short_year(self) -> bool:
        return len(self.year) == 2

    def month_first(self, latest: date | None = None) -> date | None:
        return _calendar_date(self.year, int(self.first), int(self.second), latest)

    def day_first(self, latest: date | None = None) -> date | None:
        if self.separator is None:
            return None
        return _calendar_date(self.year, int(self.second), int(self.first), latest)

    def year_first(self, latest: date | None = None) -> date | None:
        """`23-06-16` as 16 June 2023."""
        if self.separator is None or len(self.first) != 2 or not self.has_short_year:
            return None
        return _calendar_date(self.first, int(self.second), int(self.year), latest)

    def read(self, day_first: bool, latest: date | None = None) -> date | None:
        """In the order asked for, or in the other if only that gives a real date."""
        if day_first:
            return self.day_first(latest) or self.month_first(latest)
        return self.month_first(latest) or self.day_first(latest)


def is_iso_date(cell: Cell) -> bool:
    """Whether the cell is a real calendar date, written exactly as YYYY-MM-DD."""
    if not isinstance(cell, str) or len(cell) != 10 or cell[4] != "-" or cell[7] != "-":
        return False
    try:
        date.fromisoformat(cell)
    except ValueError:
        return False
    return True


def read_date(cell: Cell, *, day_first: bool, latest: date | None, serials: bool) -> str | None:
    """The date as ISO text, going by this cell alone. `DateColumn` also goes by the cells around it.

    `day_first` settles values that are dates in both orders, `latest` bounds two-digit years only,
    and `serials` allows the day numbers of spreadsheets.
    """
    if isinstance(cell, str) and is_iso_date(cell):
        return cell
    found = None
    if written := written_date(cell):
        found = written.read(day_first, latest)
    elif serials:
        found = _serial_date(_date_text(cell))
    return None if found is None else found.isoformat()


@for_cells
def written_date(cell: Cell) -> WrittenDate | None:
    """The parts of a cell that has the form of a date, whether or not the calendar has such a day."""
    text = _date_text(cell)
    if parts := _EITHER_ORDER.fullmatch(text):
        return WrittenDate(parts[1], parts[3], parts["year"], separator=parts[2].strip() or " ")
    for form in _FIXED_ORDER:
        if parts := form.fullmatch(text):
            month = MONTHS.get(parts["month"], parts["month"])
            return WrittenDate(str(month), parts["day"], parts["year"])
    return None


def _date_text(cell: Cell) -> str:
    """The cell in lower case, without accents or time of day. Empty if it cannot be a date."""
    if is_number(cell) and 0 < cell < 10**14:
        cell = as_text(cell)
    if not isinstance(cell, str):
        return ""
    text = plain(cell).lower()
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFD", text)).replace("º", "o")
    return _TIME.sub("", text, count=1) if " " in text or ":" in text else text


def _serial_date(text: str) -> date | None:
    serial = _SERIAL.fullmatch(text)
    if serial is None or int(serial[1]) not in _SERIALS:
        return None
    return _SERIAL_ZERO + timedelta(days=int(serial[1]))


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
