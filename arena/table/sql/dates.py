"""Date arithmetic for SQL. Dates are ISO text, with or without a time; anything else gives null."""

import calendar
import re
from datetime import datetime, timedelta

from arena.wire.errors import BadAction, quoted

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?Z?)?", re.ASCII)
_DIRECTIVE = re.compile("%(.?)", re.DOTALL)
_MONTHS = "January February March April May June July August September October November December"


def add_seconds(text: str, seconds: float) -> str | None:
    """The later moment, written as `text` is: a date stays a date."""
    moment = _read(text)
    if moment is None:
        return None
    try:
        return _written_like(text, moment + timedelta(seconds=seconds))
    except OverflowError:
        return None


def add_days(text: str, days: float) -> str | None:
    return add_seconds(text, days * 86_400)


def add_months(text: str, months: int) -> str | None:
    """A day that the new month lacks becomes its last."""
    moment = _read(text)
    if moment is None:
        return None
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    if not 1 <= year <= 9999:
        return None
    day = min(moment.day, calendar.monthrange(year, month + 1)[1])
    return _written_like(text, moment.replace(year=year, month=month + 1, day=day))


def days_between(start: str, end: str) -> int | float | None:
    first, second = _read(start), _read(end)
    if first is None or second is None:
        return None
    gap = second - first
    return gap / timedelta(days=1) if gap.seconds else gap.days


def format_date(text: str, layout: str) -> str | None:
    """Like `strftime`, whose results depend on the platform and the locale."""
    moment = _read(text)
    if moment is None:
        return None
    month = _MONTHS.split()[moment.month - 1]
    fields = {
        "Y": f"{moment.year:04}",
        "y": f"{moment.year % 100:02}",
        "m": f"{moment.month:02}",
        "B": month,
        "b": month[:3],
        "d": f"{moment.day:02}",
        "e": str(moment.day),
        "H": f"{moment.hour:02}",
        "I": f"{moment.hour % 12 or 12:02}",
        "M": f"{moment.minute:02}",
        "S": f"{moment.second:02}",
        "u": str(moment.isoweekday()),
        "%": "%",
    }
    for letter in _DIRECTIVE.findall(layout):
        if letter not in fields:
            raise BadAction(f"format_date knows %{', %'.join(fields)}, but not {quoted('%' + letter)}.")
    return _DIRECTIVE.sub(lambda directive: fields[directive[1]], layout)


def _read(text: str) -> datetime | None:
    if not _ISO.fullmatch(text):
        return None
    try:
        return datetime.fromisoformat(text.removesuffix("Z"))
    except ValueError:
        return None


def _written_like(model: str, moment: datetime) -> str:
    bare = model.removesuffix("Z")
    return moment.isoformat(bare[10:11] or "T")[: len(bare)] + model[len(bare) :]
