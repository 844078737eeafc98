"""The text of a value from a format that has types."""

import json
import math
from datetime import date, time, timedelta
from decimal import Decimal

from arena.table.files.stored import Digits, Stored
from arena.wire.cells import as_text


def cell_text(value: object) -> str | None:
    if value is None or type(value) is str:
        return value or None
    return Stored(_text(value), value) or None


def without_noise(number: float) -> float:
    """A spreadsheet shows 15 digits. If those end in zeros, the rest is the noise of binary arithmetic."""
    shown = float(f"{number:.15g}")
    return (
        shown
        if shown == float(f"{number:.13g}") and math.isfinite(number) and not number.is_integer()
        else number
    )


def _text(value: object) -> str:
    match value:
        case str():
            return str(value)
        case float() if math.isnan(value):
            return "NaN"
        case bool() | int() | float():
            return as_text(value)
        case Decimal():
            return format(value, "f")
        case date() | time():
            return value.isoformat()
        case timedelta():
            return _duration(value)
        case bytes():
            return _binary(value)
        case list() | tuple() | dict():
            return _json(value)
    return str(value)


def _duration(value: timedelta) -> str:
    """Hours, minutes and seconds, as a spreadsheet shows them: `36:00:00`."""
    hours, rest = divmod(abs(value), timedelta(hours=1))
    return f"{'-' * (value < timedelta())}{hours:02}:{str(rest).removeprefix('0:')}"


def _binary(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return f"0x{value.hex()}"


def _json(value: object) -> str:
    """Compact JSON. `json.dumps` has no way to write a number with the digits that it came with."""
    match value:
        case None:
            return "null"
        case dict():
            return "{" + ",".join(f"{_json(str(key))}:{_json(item)}" for key, item in value.items()) + "}"
        case list() | tuple():
            return "[" + ",".join(map(_json, value)) + "]"
        case Digits() | bool() | int() | float() | Decimal():
            return _text(value)
    return json.dumps(_text(value), ensure_ascii=False)
