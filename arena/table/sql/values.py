"""Cells as SQLite holds them, and back."""

import math

from arena.table.column import Column, Indexes
from arena.wire.cells import Cell
from arena.wire.errors import BadAction

Value = None | int | float | str | bytes

_INTEGERS = range(-(2**63), 2**63)


def to_sql(cell: Cell) -> Cell:
    """A boolean becomes 1 or 0, and an integer of more than 64 bits becomes its digits."""
    if isinstance(cell, int):
        return int(cell) if cell in _INTEGERS else str(cell)
    return cell


def cells_as_sql(column: Column, rows: Indexes) -> list[Cell]:
    cells = column.cells(rows)
    return cells if column.types.isdisjoint((int, bool)) else list(map(to_sql, cells))


def from_sql(value: Value) -> Cell:
    """Raises `BadAction` for a blob or an infinity, which no cell can hold."""
    if isinstance(value, bytes):
        raise BadAction("A cell cannot hold a blob. Use hex(...) or CAST(... AS TEXT).")
    if isinstance(value, float) and not math.isfinite(value):
        raise BadAction("A number must be finite, and the statement made an infinite one.")
    return value
