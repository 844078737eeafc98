"""The `gym` dialect: nine actions, as JSON or as a MultiDiscrete vector."""

from collections.abc import Sequence
from typing import TypeVar, get_args

from arena.episode.dialects.defaults import needed, target_of
from arena.episode.state import Episode
from arena.wire import operations as op
from arena.wire.dialects import GymAction, GymActionType, GymStrategy, GymVector, Type
from arena.wire.errors import BadAction

T = TypeVar("T")

ACTIONS: tuple[GymActionType, ...] = get_args(GymActionType)
STRATEGIES: tuple[GymStrategy, ...] = get_args(GymStrategy)
TARGETS: tuple[Type, ...] = get_args(Type)
MAX_COLUMNS = 10
MAX_TABLES = 2
# An action ignores the places that it has no use for. On the wire, a wider table's columns are in reach too.
ACTION_SIZES = (len(ACTIONS), MAX_COLUMNS, len(STRATEGIES), len(TARGETS), MAX_TABLES)

_WITHOUT_COLUMN = ("drop_duplicates", "select_table", "done")


def translate_vector(vector: GymVector, episode: Episode) -> Sequence[op.Operation]:
    action, column, strategy, target, table, *_ = (*vector.action, 0, 0, 0, 0)
    name = _at(ACTIONS, action, "action")
    spelled_out = GymAction(
        action_type=name,
        column=None if name in _WITHOUT_COLUMN else column,
        strategy=_at(STRATEGIES, strategy, "strategy") if name == "fill_missing" else None,
        target=_at(TARGETS, target, "target") if name == "cast_type" else None,
        table=table if name == "select_table" else None,
    )
    return translate(spelled_out, episode)


def translate(action: GymAction, episode: Episode) -> Sequence[op.Operation]:
    name, table, column = action.action_type, action.table, action.column
    if isinstance(table, int):
        table = _at(list(episode.position.tables), table, "table")
    if name == "done":
        return [op.Submit()]
    if name == "select_table":
        return [op.SelectTable(name=needed(table, "table", name))]
    if isinstance(column, int):
        column = _at(list(target_of(episode, table).table.columns), column, "column")
    columns = () if column is None else (column,)
    table = target_of(episode, table, *columns).table.name
    if name == "drop_duplicates":
        return [op.RemoveDuplicates(table=table, columns=columns or None)]
    if name == "drop_missing_rows":
        return [op.DropMissing(table=table, columns=columns or None)]
    return [_on_column(action, table, needed(column, "column", name))]


def _on_column(action: GymAction, table: str, column: str) -> op.Edit:
    match name := action.action_type:
        case "fill_missing":
            return op.FillMissing(
                table=table, column=column, strategy=needed(action.strategy, "strategy", name)
            )
        case "cast_type":
            return op.ConvertType(table=table, column=column, to=needed(action.target, "target", name))
        case "normalize_category":
            return op.NormalizeCategory(table=table, column=column)
        case "standardize_date":
            return op.ParseDate(table=table, column=column)
        case _:
            return op.LimitOutliers(table=table, column=column, action="drop_row")


def _at(choices: Sequence[T], place: int, kind: str) -> T:
    if place >= len(choices):
        raise BadAction(f"There is no {kind} {place}: they run from 0 to {len(choices) - 1}.")
    return choices[place]
