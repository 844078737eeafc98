"""What a terse action leaves unsaid, filled in from the brief and the visible cells."""

from typing import Literal, TypeVar

from arena.episode.state import Episode
from arena.table.operations import Target, aim_at
from arena.table.values import numbers
from arena.table.views import summarise_column
from arena.wire import operations as op
from arena.wire.cells import Cell
from arena.wire.dialects import Type
from arena.wire.errors import BadAction

T = TypeVar("T")

_TYPES: dict[str, Type | Literal["bool"]] = {
    "integer": "int",
    "boolean": "bool",
    "text": "str",
}


def needed(value: T | None, field: str, action: str) -> T:
    if value is None:
        raise BadAction(f"{action} needs `{field}`.")
    return value


def target_of(episode: Episode, table: str | None, *columns: str) -> Target:
    """The table named, else the one in view if it has the columns, else the one that has them."""
    return aim_at(episode.position.tables, episode.drop.brief, table, columns, episode.table.name)


def type_of(target: Target, column: str) -> str:
    """The type that the brief asks for, else the one that the column holds."""
    return target.rule(column).type or summarise_column(target.table, column).type


def fitted(target: Target, column: str, value: Cell) -> Cell:
    """A value that was sent as text, as the column's type if it reads as one."""
    if not isinstance(value, str) or target.brief.compare == "text":
        return value
    found: Cell = None
    match type_of(target, column):
        case "integer":
            found = numbers.read_integer(value, ".")
        case "number":
            found = numbers.read_number(value, ".")
        case "boolean":
            found = numbers.read_boolean(value)
    return value if found is None else found


def standardizing(target: Target, column: str, method: op.Method) -> op.Standardize:
    """These dialects have one word for title case and name case. The brief says which a column needs."""
    if method == "title_case" and target.rule(column).case == "name":
        method = "name"
    return op.Standardize(table=target.table.name, column=column, method=method)


def converting(target: Target, column: str) -> list[op.Operation]:
    """Convert to the brief's type; where it names none, to numbers if every value reads as one."""
    table, wanted = target.table.name, target.rule(column).type or _evident_type(target, column)
    if wanted == "date":
        return [op.ParseDate(table=table, column=column)]
    if wanted is None:
        return []
    if wanted == "number":
        return [op.StandardizeFormat(table=table, column=column, format="currency")]
    return [op.ConvertType(table=table, column=column, to=_TYPES[wanted])]


def filling(target: Target, column: str) -> list[op.Operation]:
    """Fill from other cells, then by the brief's policy; given neither, with a median or a mode."""
    table, rule = target.table.name, target.rule(column)
    told: list[op.Operation] = []
    if rule.formula:
        told.append(op.ApplyFormula(table=table, column=column, overwrite=False))
    if rule.determined_by:
        told.append(op.InferValues(table=table, column=column, by=rule.determined_by))
    return told if told and not rule.if_missing else told + _by_policy(target, column)


def _by_policy(target: Target, column: str) -> list[op.Operation]:
    table, rule = target.table.name, target.rule(column)
    if rule.if_missing == "drop_row":
        return [op.DropMissing(table=table, columns=(column,))]
    if rule.if_missing == "default":
        return [op.FillMissing(table=table, column=column, value=rule.default)]
    usual: op.Strategy = "median" if type_of(target, column) in ("integer", "number") else "mode"
    return [op.FillMissing(table=table, column=column, strategy=rule.if_missing or usual)]


def _evident_type(target: Target, column: str) -> Literal["integer", "number"] | None:
    mark = target.decimal_mark(column)
    found = [numbers.read_number(value, mark) for value in target.values(column)]
    if None in found:
        return None
    return "integer" if all(type(number) is int for number in found) else "number"
