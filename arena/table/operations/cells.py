"""Operations that pick single cells: by their row, or by their size."""

import math
import sys
from collections import defaultdict
from fractions import Fraction

from arena.table import statistics
from arena.table.operations.target import Change, Target
from arena.table.ranges import compare, range_problem
from arena.wire import operations as op
from arena.wire.cells import Cell, is_number
from arena.wire.errors import BadAction

_FENCES = {"iqr": (statistics.iqr_fences, 1.5), "zscore": (statistics.zscore_fences, 3)}
_LARGEST = Fraction(sys.float_info.max)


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


def limit_outliers(target: Target, operation: op.LimitOutliers) -> Change:
    column = operation.column
    numbers = statistics.numbers_in(target.table.tally(column))
    if not numbers:
        raise BadAction(f"{column} has no numbers to find outliers among. Convert it to numbers first.")
    fences, usual = _FENCES[operation.method]
    low, high = fences(numbers, statistics.exact(operation.threshold or usual))
    if all(type(number) is int for number, _ in numbers):
        # Whole bounds keep a clamped cell whole. They cross only where no integer lies between the fences.
        bounds: list[int | float] = sorted((math.ceil(low), math.floor(high)))
    else:
        bounds = [float(max(low, -_LARGEST)), float(min(high, _LARGEST))]
    return limit_range(
        target, op.LimitRange(column=column, min=bounds[0], max=bounds[1], action=operation.action)
    )
