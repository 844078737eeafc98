"""Where a cell lies against a range of numbers or of ISO dates."""

from arena.table.values.dates import is_iso_date
from arena.wire.cells import Cell, is_number

Bound = int | float | str | None


def compare(cell: Cell, low: Bound, high: Bound) -> int | None:
    """-1 below the range, 0 inside it, 1 above it; None if the cell is not of the bounds' kind."""
    if isinstance(low, str) or isinstance(high, str):
        if not (isinstance(cell, str) and is_iso_date(cell)):
            return None
        return (isinstance(high, str) and cell > high) - (isinstance(low, str) and cell < low)
    if not is_number(cell):
        return None
    return (high is not None and cell > high) - (low is not None and cell < low)


def range_problem(low: Bound, high: Bound) -> str | None:
    """Why these bounds make no range, if they do not."""
    bounds = [bound for bound in (low, high) if bound is not None]
    if not (all(map(is_number, bounds)) or all(map(is_iso_date, bounds))):
        return "`min` and `max` must be numbers, or dates such as 2026-01-01"
    if low is not None and compare(low, None, high) == 1:
        return "`min` is above `max`"
    return None
