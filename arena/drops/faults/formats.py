"""Faults in how dates and numbers are written."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from arena.drops.draft import Draft
from arena.drops.faults.fault import Disguise
from arena.table.values.dates import is_iso_date
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell, as_text, is_number

# Spelled out because strftime's names follow the process's locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DATE_STYLES = {
    "slashes": "{first:02}/{second:02}/{year}",
    "dashes": "{first:02}-{second:02}-{year}",
    "year_first": "{year}/{month:02}/{day:02}",
    "long": "{name} {day}, {year}",
    "short": "{day} {name:.3} {year}",
}
DateStyle = Literal["slashes", "dashes", "year_first", "long", "short"]
NumberStyle = Literal["plain", "grouped", "currency"]


class DateFormat(Disguise, frozen=True, kw_only=True, tag="date_format"):
    """A date in another style, with day and month in the order of the task's locale."""

    family: ClassVar[str] = "dates"
    styles: Annotated[tuple[DateStyle, ...], Meta(min_length=1)] = ("slashes", "year_first", "long", "short")

    def needs(self, rule: ColumnRule) -> str | None:
        return None if rule.type == "date" else '`type = "date"`'

    def disguised(self, cell: Cell, draw: int, rule: ColumnRule, draft: Draft) -> Cell:
        if not is_iso_date(cell):
            return cell
        year, month, day = map(int, str(cell).split("-"))
        first, second = (day, month) if draft.locale.day_first else (month, day)
        style = _DATE_STYLES[self.styles[draw % len(self.styles)]]
        return style.format(
            year=year, month=month, day=day, first=first, second=second, name=_MONTHS[month - 1]
        )


class NumberFormat(Disguise, frozen=True, kw_only=True, tag="number_format"):
    """A number as text, with the decimal mark of the task's locale."""

    family: ClassVar[str] = "numbers"
    styles: Annotated[tuple[NumberStyle, ...], Meta(min_length=1)] = ("plain",)
    symbol: str = "$"

    def needs(self, rule: ColumnRule) -> str | None:
        return None if rule.type in ("integer", "number") else "a `type` of integer or number"

    def disguised(self, cell: Cell, draw: int, rule: ColumnRule, draft: Draft) -> Cell:
        if not is_number(cell):
            return cell
        style = self.styles[draw % len(self.styles)]
        whole, _, fraction = as_text(abs(cell)).partition(".")
        fraction = fraction.ljust(rule.decimals or 0, "0")
        mark = draft.locale.decimal
        if style != "plain":
            whole = f"{int(whole):,}".replace(",", "." if mark == "," else ",")
        sign = "-" if cell < 0 else ""
        return (
            f"{sign}{self.symbol if style == 'currency' else ''}{whole}{mark if fraction else ''}{fraction}"
        )


class Negative(Disguise, frozen=True, kw_only=True, tag="negative"):
    """A minus sign on a number that cannot be negative."""

    family: ClassVar[str] = "signs"

    def needs(self, rule: ColumnRule) -> str | None:
        settled = rule.if_invalid == "absolute" and is_number(rule.min) and rule.min >= 0
        return None if settled else '`if_invalid = "absolute"` and a `min` of 0 or more'

    def disguised(self, cell: Cell, draw: int, rule: ColumnRule, draft: Draft) -> Cell:
        return -cell if is_number(cell) and cell > 0 else cell
