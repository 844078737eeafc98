"""Mending columns with the operations that say most plainly what is done."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from arena.agents.rules.cell_repair import Mender
from arena.agents.rules.planner import Rehearsal, batches
from arena.table.operations import Change
from arena.wire import operations as op
from arena.wire.brief import ColumnRule, TableBrief
from arena.wire.cells import Cell, by_value
from arena.wire.effects import ValuesMapped

Mend = Callable[[Cell], Cell]


def mender_of(rehearsal: Rehearsal, table: str, rule: ColumnRule) -> Mender:
    return Mender(rule, rehearsal.brief, [value for value, _ in rehearsal.tables[table].tally(rule.name)])


def mend_columns(rehearsal: Rehearsal, table: TableBrief) -> None:
    for rule in table.columns:
        _mend_column(rehearsal, table.name, rule)


def _mend_column(rehearsal: Rehearsal, table: str, rule: ColumnRule) -> None:
    """Take each whole-column operation that only brings values nearer to their mended form. Map the rest."""
    mend: Mend = lru_cache(maxsize=None, typed=True)(mender_of(rehearsal, table, rule).mend)
    if all(_same(value, mend(value)) for value, _ in rehearsal.tables[table].tally(rule.name)):
        return
    for operation in _suggested(table, rule):
        if _only_helps(rehearsal.preview(operation), mend):
            rehearsal.take(operation)
    left = rehearsal.tables[table].tally(rule.name)
    map_values(rehearsal, table, rule.name, ((value, mend(value)) for value, _ in left))


def map_values(rehearsal: Rehearsal, table: str, column: str, pairs: Iterable[tuple[Cell, Cell]]) -> None:
    for mapping in batches((old, new) for old, new in pairs if not _same(old, new)):
        rehearsal.take(op.MapValues(table=table, column=column, mapping=mapping))


def _suggested(table: str, rule: ColumnRule) -> Iterator[op.Edit]:
    column = rule.name
    if rule.trimmed:
        yield op.Standardize(table=table, column=column, method="trim")
    if rule.case is not None:
        yield op.Standardize(table=table, column=column, method=rule.case)
    if rule.format is not None:
        yield op.StandardizeFormat(table=table, column=column, format=rule.format)
    match rule.type:
        case "date":
            yield op.ParseDate(table=table, column=column)
        case "number":
            yield op.StandardizeFormat(table=table, column=column, format="currency")
        case "integer":
            yield op.ConvertType(table=table, column=column, to="int")
        case "boolean":
            yield op.ConvertType(table=table, column=column, to="bool")
    if rule.if_invalid is not None and rule.if_invalid != "drop_row":
        yield op.LimitRange(table=table, column=column, min=rule.min, max=rule.max, action=rule.if_invalid)


def _only_helps(change: Change, mend: Mend) -> bool:
    return all(
        not _same(old, mend(old)) and _same(mend(old), mend(new))
        for effect in change.effects
        if isinstance(effect, ValuesMapped)
        for old, new in effect.pairs
    )


def _same(one: Cell, other: Cell) -> bool:
    return by_value(one) == by_value(other)
