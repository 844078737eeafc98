"""Text that remembers the value which a file stored, so that a number or a date is written back as one."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from decimal import Decimal
from typing import Self

from arena.wire.cells import Cell, as_text


class Digits(str):
    """A JSON number, kept as it was written."""


class Stored(str):
    __slots__ = ("value",)
    value: object

    def __new__(cls, text: str, value: object) -> Self:
        stored = super().__new__(cls, text)
        stored.value = value
        return stored


def value_of(cell: Cell) -> object:
    """What a cell stands for. JSON's digits are a number if a float or an integer holds them exactly."""
    value = cell.value if isinstance(cell, Stored) else cell
    if not isinstance(value, Digits):
        return value
    exact = Decimal(value)
    if value.lstrip("-").isdigit():
        return int(exact)
    return float(exact) if exact.is_finite() and Decimal(repr(float(exact))) == exact else str(value)


def commonest_kind(cells: Iterable[str | None]) -> type:
    kinds = Counter(type(cell.value) if isinstance(cell, Stored) else str for cell in cells if cell)
    return max(kinds, key=kinds.__getitem__, default=str)


def stored_as(kind: type, text: str) -> str:
    """New text for a column of some kind: of that kind too, if it would read back as the same text."""
    try:
        value = _READERS[kind](text)
    except (KeyError, ValueError, ArithmeticError):
        return text
    written = value.isoformat() if isinstance(value, date | time) else value
    return Stored(text, value) if as_text(written) == text else text


def _number(text: str) -> int | float:
    if not Decimal(text).is_finite():
        raise ValueError(text)
    return float(text) if "." in text else int(text)


_READERS: dict[type, Callable[[str], Cell | date | time]] = {
    bool: lambda text: text == "true",
    date: date.fromisoformat,
    datetime: datetime.fromisoformat,
    time: time.fromisoformat,
    **dict.fromkeys((int, float, Digits, Decimal), _number),
}
