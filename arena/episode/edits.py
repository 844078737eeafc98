"""What the operations of one action do to the tables."""

from collections.abc import Sequence

from msgspec.structs import replace

from arena.checks.formula import formula_of
from arena.episode.round_limits import Limits
from arena.episode.state import Episode
from arena.table.operations import Change, Target, aim, edit
from arena.table.sql import Selected
from arena.table.table import Table, Tables, apply
from arena.wire import operations as op
from arena.wire.cells import identity, is_number
from arena.wire.errors import BadAction
from arena.wire.observation import Result
from arena.wire.records import Flag


def change_of(episode: Episode, operations: Sequence[op.Operation]) -> Change:
    """Each operation sees the tables as the one before left them. If one is refused, all are."""
    tables, total, last = episode.position.tables, Change(), Change()
    if len(operations) == 1:
        return _change(episode, tables, operations[0])
    for operation in operations:
        tables = apply(tables, last.effects)
        last = _change(episode, tables, operation)
        total += last
    if len(total.effects) < 2:
        return total
    # A cell that is trimmed and then cased is one cell changed, and one that is put back is none.
    changed = _cells_changed(episode.position.tables, apply(tables, last.effects))
    return replace(total, changed=changed, effects=total.effects if changed or total.dropped else ())


def flagging(episode: Episode, operation: op.FlagRow) -> tuple[Flag | None, Change]:
    """The new flag, unless the row has one already, and the row's removal if the brief calls for it."""
    target = aim(episode.position.tables, episode.drop.brief, operation, episode.selected)
    table, row = target.table.name, operation.row
    target.require_rows([row])
    doomed = any(
        row in check.failing(episode.position.tables)
        for check in episode.drop.checklist.checks
        if check.table == table and check.dimension != "uniqueness" and check.kind not in ("trimmed", "case")
        for rule in map(target.rule, check.columns)
        if (rule.if_missing if check.kind == "required" else rule.if_invalid) == "drop_row"
    )
    known = episode.position.flags.has(table, row)
    return None if known else Flag(table, row, operation.reason), target.drop([row] if doomed else [])


def report(change: Change, flag: Flag | None = None) -> Result:
    parts = [
        f"Flagged row {flag.row_id}." if flag else "",
        f"Changed {_many(change.changed, 'cell')}." if change.changed else "",
        f"Dropped {_many(change.dropped, 'row')}." if change.dropped else "",
        "" if change.effects or flag else "Nothing changed.",
        f"Left {_many(change.unreadable, 'cell')} that could not be read." if change.unreadable else "",
    ]
    message = " ".join(filter(None, parts))
    return Result(True, message, changed=change.changed, dropped=change.dropped, unreadable=change.unreadable)


def report_rows(selected: Selected) -> Result:
    count = len(selected.rows)
    message = f"{_many(count, 'row')}."
    if selected.truncated:
        message = f"Cut after {_many(count, 'row')}. For the rest, add ORDER BY and LIMIT -1 OFFSET {count}."
    return Result(
        True, message, columns=selected.columns, rows=selected.rows, total=count, truncated=selected.truncated
    )


def _change(episode: Episode, tables: Tables, operation: op.Operation) -> Change:
    target = aim(tables, episode.position.drop.brief, operation, episode.selected)
    if isinstance(operation, op.ApplyFormula):
        return _apply_formula(target, operation, episode.limits)
    assert isinstance(operation, op.Edit)
    return edit(target, operation)


def _apply_formula(target: Target, operation: op.ApplyFormula, limits: Limits) -> Change:
    column, table = operation.column, target.table
    formula = formula_of(target.rule(column))
    if formula is None:
        raise BadAction(_without_formula(target, column, limits))
    worked_out, unreadable = [], 0
    for row, cell, *inputs in zip(
        table.rows.tolist(), *map(table.cells, (column, *formula.inputs)), strict=True
    ):
        if (value := formula.value(inputs)) is None:
            unreadable += 1
        elif cell is None or (
            operation.overwrite and (not is_number(cell) or formula.contradicts(cell, *inputs))
        ):
            worked_out.append((row, value))
    return target.assign(column, worked_out) + Change(unreadable=unreadable)


def _without_formula(target: Target, column: str, limits: Limits) -> str:
    """What to do when a column's rule has no `formula`. The brief's instructions may still tell one."""
    advice = f"The rule for {column} has no `formula` field to apply. If the brief tells one in words, "
    if limits.allows("sql") and limits.why_sql_only_reads is None:
        return advice + f"write it out with sql: UPDATE {target.table.name} SET {column} = ... WHERE ..."
    if limits.allows("set_cells"):
        return advice + "work the values out and send them with set_cells."
    return advice + "no operation of this round can apply it."


def _cells_changed(before: Tables, after: Tables) -> int:
    return sum(
        _differing(before[name], table, column)
        for name, table in after.items()
        for column, coded in table.columns.items()
        if coded is not before[name].columns[column]
    )


def _differing(before: Table, after: Table, column: str) -> int:
    pairs = zip(before.columns[column].cells(after.rows), after.cells(column), strict=True)
    return sum(identity(old) != identity(new) for old, new in pairs)


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
