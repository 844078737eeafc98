"""What an UPDATE or a DELETE did in SQLite, as effects."""

from arena.table.operations.target import Change, Target
from arena.table.sql import Deleted, Updated
from arena.wire.cells import Cell, is_number


def change_from(target: Target, output: Updated | Deleted) -> Change:
    """The change to the table that `output` names. Raises `BadAction` if a new cell cannot be stored."""
    if isinstance(output, Deleted):
        return target.drop(output.rows)
    change = Change()
    for column, cells in output.cells.items():
        if _is_boolean(target, column):
            cells = [(row, _as_boolean(cell)) for row, cell in cells]
        change += target.assign(column, cells)
    return change


def _is_boolean(target: Target, column: str) -> bool:
    """SQLite writes true and false as 1 and 0, so only the column can say which is meant."""
    declared = target.rule(column).type
    if declared is not None:
        return declared == "boolean"
    values = target.values(column)
    return bool in map(type, values) and not any(map(is_number, values))


def _as_boolean(cell: Cell) -> Cell:
    return bool(cell) if type(cell) is int and cell in (0, 1) else cell
