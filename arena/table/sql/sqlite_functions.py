"""Which of SQLite's own functions a statement may call, and the checks on those that need some."""

import re
import sqlite3

from arena.table.sql.budget import CALL_WORK, Budget
from arena.table.sql.values import Value
from arena.wire.errors import BadAction

# These see neither clock nor chance, and take time in proportion to the length of their values.
_DIRECT = """
    abs char coalesce concat concat_ws hex if ifnull iif length likelihood likely lower ltrim max min nullif
    octet_length quote round rtrim sign substr substring trim typeof unicode unlikely upper
    acos acosh asin asinh atan atan2 atanh ceil ceiling cos cosh degrees exp floor ln log log10 log2 mod pi
    pow power radians sin sinh sqrt tan tanh trunc
    avg count group_concat string_agg sum total
    cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number
"""
DIRECT = frozenset(_DIRECT.split())

_DATES = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")
_FORMATS = ("printf", "format")
_ANY_NUMBER = -1
# Each name with its number of arguments. The others here can take the product of their arguments' lengths.
CHECKED = (
    *((name, _ANY_NUMBER) for name in _DATES + _FORMATS),
    ("like", 2),
    ("like", 3),
    ("glob", 2),
    ("instr", 2),
    ("replace", 3),
    ("trim", 2),
    ("ltrim", 2),
    ("rtrim", 2),
)

NO_CLOCK = "SQL cannot read the clock or the time zone. Write the date out, as in date('2024-01-31')."
_CLOCK_WORDS = frozenset({"now", "localtime", "utc", "subsec", "subsecond"})
_WIDTHS = re.compile(r"%%|%([-+ #!,.*0-9]*)")
_WIDE = re.compile(r"[1-9][0-9]{3}")
_MAX_WIDTH = 999


def call_checked(plain: sqlite3.Connection, budget: Budget, name: str, *values: Value) -> Value:
    """Check and charge a call to one of `CHECKED`, then make it on a connection that has the original.

    Raises `BadAction` if the call wants the clock or is over the budget.
    """
    lengths = [len(value) if isinstance(value, str | bytes) else 20 for value in values]
    work = 3 * CALL_WORK + 10 * len(values) + sum(lengths)
    if name in _DATES:
        _refuse_clock(values[1:] if name == "strftime" else values)
    elif name in _FORMATS:
        work += _padding_work(values)
    else:
        work += lengths[0] * sum(lengths[1:]) // 8
    budget.spend(work)
    result: Value = plain.execute(f'SELECT "{name}"({",".join("?" * len(values))})', values).fetchone()[0]
    if isinstance(result, str):
        budget.spend(len(result))
    return result


def _refuse_clock(values: tuple[Value, ...]) -> None:
    """With no time given, a date function means the present."""
    if not values or not _CLOCK_WORDS.isdisjoint(_as_sqlite_reads(value).lower() for value in values):
        raise BadAction(NO_CLOCK)


def _padding_work(values: tuple[Value, ...]) -> int:
    """`printf` pads to any width that it is asked for, and only then looks at the limit on length."""
    widths = _WIDTHS.findall(_as_sqlite_reads(values[0])) if values else []
    if any("*" in width or _WIDE.search(width) for width in widths):
        raise BadAction(f"Write a width or a precision of printf in its format, and at most {_MAX_WIDTH}.")
    return 30 * len(widths)


def _as_sqlite_reads(value: Value) -> str:
    """SQLite takes a blob for text, and stops at a null character."""
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value)
    return text.partition("\0")[0]
