"""Faults in how dates are written."""

from datetime import date
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from arena.drops.column_rules import Rule
from arena.drops.generate.draft import Draft
from arena.drops.generate.faults.base import Disguise
from arena.table.values.dates import is_iso_date
from arena.wire.cells import Cell

# Spelled out because strftime's names follow the process's locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_STYLES = {
    "slashes": "{first:02}/{second:02}/{year}",
    "dashes": "{first:02}-{second:02}-{year}",
    "dots": "{first}.{second}.{year}",
    "two_digit_year": "{first:02}-{second:02}-{short_year:02}",
    "year_first": "{year}/{month:02}/{day:02}",
    "long": "{name} {day}, {year}",
    "short": "{day} {name:.3} {year}",
    "japanese": "{year}年{month}月{day}日",
}
Style = Literal["slashes", "dashes", "dots", "two_digit_year", "year_first", "long", "short", "japanese"]

_SERIAL_ZERO = date(1899, 12, 30)


class DateFault(Disguise, frozen=True, kw_only=True):
    def needs(self, rule: Rule) -> str | None:
        return None if rule.type == "date" else '`type = "date"`'


class DateFormat(DateFault, frozen=True, kw_only=True, tag="date_format"):
    """A date in another style, with day and month in the order of the task's locale."""

    family: ClassVar[str] = "dates"
    styles: Annotated[tuple[Style, ...], Meta(min_length=1)] = ("slashes", "year_first", "long", "short")

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        style = self.styles[draw % len(self.styles)]
        if not is_iso_date(cell) or (style == "two_digit_year" and not _century_is_plain(str(cell), rule)):
            return cell
        year, month, day = map(int, str(cell).split("-"))
        first, second = (day, month) if draft.locale.day_first else (month, day)
        return _STYLES[style].format(
            year=year,
            short_year=year % 100,
            month=month,
            day=day,
            first=first,
            second=second,
            name=_MONTHS[month - 1],
        )


class SerialDate(DateFault, frozen=True, kw_only=True, tag="serial_date"):
    """A date as the day number that a spreadsheet holds it as."""

    family: ClassVar[str] = "spreadsheet"

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        if not is_iso_date(cell) or not "1930" < str(cell) < "2100":
            return cell
        return (date.fromisoformat(str(cell)) - _SERIAL_ZERO).days


def _century_is_plain(day: str, rule: Rule) -> bool:
    """Whether two digits name the year: within a century of the column's `max`, else near our own time."""
    if isinstance(rule.max, str):
        return day <= rule.max and int(rule.max[:4]) - int(day[:4]) < 100
    return "1970" < day < "2050"
