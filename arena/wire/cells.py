"""What a cell can hold, and when two cells count as the same."""

from collections.abc import Hashable
from decimal import Decimal
from typing import TypeGuard

Cell = None | bool | int | float | str

MAX_CELL_LENGTH = 10_000
MAX_INTEGER_BITS = 256


def is_number(cell: Cell) -> TypeGuard[int | float]:
    return type(cell) is int or type(cell) is float


def identity(cell: Cell) -> Hashable:
    """A key that tells `1`, `1.0` and `true` apart, which Python's own equality does not."""
    if type(cell) is float:
        return float, cell
    return (bool, cell) if type(cell) is bool else cell


def by_value(cell: Cell) -> Hashable:
    """A key under which `1` and `1.0` meet, while `true` and `"1"` stay apart from both."""
    return (bool, cell) if type(cell) is bool else cell


def as_text(cell: Cell) -> str:
    """The cell as a file would hold it: null is empty, and a number is its shortest plain text."""
    if isinstance(cell, str):
        return cell
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    text = repr(cell or 0)
    return (format(Decimal(text), "f") if "e" in text else text).removesuffix(".0")
