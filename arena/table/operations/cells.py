"""Operations that pick single cells: by their row, or by their size."""

from collections import defaultdict

from arena.table.operations.target import Change, Target
from arena.table.ranges import compare, range_problem
from arena.wire import operations as op
from arena.wire.cells import Cell, is_number
from arena.wire.errors import BadAction


def set_cells(target: Target, operation: op.SetCells) -> Change:
    target.require_rows(row for row, _, _ in operation.cells)
    by_column: dict[str, dict[int, Cell]] = defaultdict(dict)
    for row, column, value in operation.cells:
        by_column[column][row] = value
    return sum((target.assign(column, cells.items()) for column, cells in by_column.items()), Change())


def limit_range(target: Target, operation: op.LimitRange) -> Change:
    column, low, high = operation.column, operation.min, operation.max
    if low is None and high is None:
        raise BadAction("Give `min`, `max` or both.")
    if problem := range_problem(low, high):
        raise BadAction(f"{problem}.")

    def limited(cell: Cell) -> Cell:
        side = compare(cell, low, high)
        if not side:
            return cell
        if operation.action == "clamp":
            return low if side < 0 else high
        if operation.action == "absolute":
            return abs(cell) if is_number(cell) and compare(abs(cell), low, high) == 0 else cell
        return None

    unreadable = sum(count for cell, count in target.table.tally(column) if compare(cell, low, high) is None)
    if operation.action == "drop_row":
        outside = target.table.columns[column].where(lambda cell: bool(compare(cell, low, high)))
        return target.drop(target.table.select(outside).tolist()) + Change(unreadable=unreadable)
    return target.replace(column, limited) + Change(unreadable=unreadable)
