"""The `analyst` dialect: five actions that take their details from the brief."""

from collections.abc import Sequence

from arena.episode.dialects.defaults import converting, filling, target_of
from arena.episode.state import Episode
from arena.table.operations import Target
from arena.wire import operations as op
from arena.wire.dialects import AnalystAction


def translate(action: AnalystAction, episode: Episode) -> Sequence[op.Operation]:
    name = action.action_type
    if action.column:
        return _on_column(name, target_of(episode, action.table, action.column), action.column)
    tables = episode.position.tables if action.table is None else [action.table]
    return [operation for table in tables for operation in _on_table(name, target_of(episode, table))]


def _on_table(name: str, target: Target) -> list[op.Operation]:
    table = target.table.name
    if name == "remove_duplicates":
        keys = target.brief.table(table).unique or ((),)
        return [op.RemoveDuplicates(table=table, columns=key or None) for key in keys]
    columns = [column for column in target.table.columns if _suits(name, target, column)]
    operations = [operation for column in columns for operation in _on_column(name, target, column)]
    # A mean or a median is of the rows that remain.
    return sorted(operations, key=lambda operation: not isinstance(operation, op.DropMissing))


def _suits(name: str, target: Target, column: str) -> bool:
    rule = target.rule(column)
    match name:
        case "fill_missing":
            wanted = rule.required or rule.if_missing or rule.determined_by or rule.formula
            # A column with no values has no median, and must not hold up the others.
            possible = target.values(column) or rule.if_missing in ("default", "drop_row")
            return bool(wanted and possible and len(target.table.complete([column])) < len(target.table))
        case "standardize_name":
            return rule.case in ("name", "title_case") or (column.lower() == "name" and rule.case is None)
        case "convert_type":
            return rule.type in ("integer", "number", "boolean")
        case _:
            return rule.type == "date"


def _on_column(name: str, target: Target, column: str) -> list[op.Operation]:
    table = target.table.name
    match name:
        case "fill_missing":
            return filling(target, column)
        case "standardize_name":
            case: op.Method = "title_case" if target.rule(column).case == "title_case" else "name"
            methods: tuple[op.Method, ...] = ("trim", case)
            return [op.Standardize(table=table, column=column, method=method) for method in methods]
        case "convert_type":
            return converting(target, column)
        case "fix_date_format":
            return [op.ParseDate(table=table, column=column)]
        case _:
            return [op.RemoveDuplicates(table=table, columns=(column,))]
