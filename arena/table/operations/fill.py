"""Operations that fill nulls."""

from collections import defaultdict

import numpy as np

from arena.table import statistics
from arena.table.column import least
from arena.table.operations.target import Change, Target
from arena.table.table import Tally
from arena.table.values.numbers import read_number, round_half_away
from arena.wire import operations as op
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell
from arena.wire.errors import BadAction


def fill_missing(target: Target, operation: op.FillMissing) -> Change:
    column, strategy = operation.column, operation.strategy
    if (operation.value is None) == (strategy is None):
        raise BadAction(
            "Give either `value` or `strategy` (mean, median, mode, forward_fill, backward_fill)."
        )
    if operation.by:
        if strategy != "mean" and strategy != "median":
            raise BadAction("`by` goes with a mean or a median. For a group's usual value, use infer_values.")
        return _fill_by_group(target, column, strategy, operation.by)
    if strategy == "forward_fill" or strategy == "backward_fill":
        return _carry(target, column, backward=strategy == "backward_fill")
    if strategy is None:
        return _fill(target, column, operation.value)
    tally = target.table.tally(column)
    if strategy == "mode":
        return _fill(target, column, typical(tally, strategy, target.rule(column)))
    mark = target.decimal_mark(column)
    read = [(read_number(value, mark), count) for value, count in tally]
    unreadable = sum(count for number, count in read if number is None)
    return _fill(target, column, typical(list(read), strategy, target.rule(column))) + Change(
        unreadable=unreadable
    )


def typical(tally: Tally, strategy: str, rule: ColumnRule) -> Cell:
    """The `mean`, `median` or `mode` of a column, as a value fit for it.

    Halves round away from zero: to the column's declared decimals, else to an integer among integers.
    """
    if strategy == "mode":
        if not tally:
            raise BadAction(f"{rule.name} has no values to take the mode of. Fill it with a `value`.")
        return statistics.mode(tally)
    numbers = statistics.numbers_in(tally)
    if not numbers:
        raise BadAction(f"{rule.name} has no numbers to take the {strategy} of. Use `mode` or a `value`.")
    middle = statistics.mean(numbers) if strategy == "mean" else statistics.median(numbers)
    if rule.decimals is not None:
        return round_half_away(middle, rule.decimals)
    whole = rule.type == "integer" or (rule.type != "number" and all(type(n) is int for n, _ in numbers))
    return round_half_away(middle, 0) if whole else float(middle)


def infer_values(target: Target, operation: op.InferValues) -> Change:
    table, column = target.table, target.table.columns[operation.column]
    if operation.column in operation.by:
        raise BadAction("`by` names the columns that determine `column`, so it cannot hold `column` itself.")
    rows = table.complete(operation.by)
    groups, ballots = table.groups(operation.by, rows), table.groups((*operation.by, operation.column), rows)
    voting = column.present()[rows]
    voters = np.bincount(groups[voting], minlength=len(np.bincount(groups)))
    won = voting & (2 * np.bincount(ballots)[ballots] > voters[groups])
    # For each row, the first of its group that holds the value with an outright majority.
    source = least(groups[won], rows[won], len(voters), len(column))[groups]
    wanted = (source < len(column)) & ~(won if operation.overwrite else voting)
    return target.assign(
        operation.column, zip(rows[wanted].tolist(), column.cells(source[wanted]), strict=True)
    )


def _fill(target: Target, column: str, value: Cell) -> Change:
    return target.replace(column, lambda cell: value if cell is None else cell)


def _fill_by_group(target: Target, column: str, strategy: str, by: tuple[str, ...]) -> Change:
    """A null stays where its key has one too, or where its group has no number."""
    table, mark, rule = target.table, target.decimal_mark(column), target.rule(column)
    rows = table.complete(by)
    groups = table.groups(by, rows).tolist()
    tallies: dict[int, Tally] = defaultdict(list)
    gaps: dict[int, int] = {}
    for row, group, cell in zip(rows.tolist(), groups, table.columns[column].cells(rows), strict=True):
        if cell is None:
            gaps[row] = group
        elif (number := read_number(cell, mark)) is not None:
            tallies[group].append((number, 1))
    fillers = {group: typical(tallies[group], strategy, rule) for group in tallies.keys() & gaps.values()}
    return target.assign(column, ((row, fillers.get(group)) for row, group in gaps.items()))


def _carry(target: Target, name: str, *, backward: bool) -> Change:
    column = target.table.columns[name]
    rows = target.table.rows[::-1] if backward else target.table.rows
    missing = ~column.present()[rows]
    source = np.maximum.accumulate(np.where(missing, -1, np.arange(len(rows))))
    filled = missing & (source >= 0)
    return target.assign(name, zip(rows[filled].tolist(), column.cells(rows[source[filled]]), strict=True))
