"""The `checks` dialect: seven flat actions, with rows by position and values that may be strings."""

from collections.abc import Sequence

from arena.episode.dialects.defaults import fitted, needed, standardizing, target_of
from arena.episode.state import Episode
from arena.table.operations import Target
from arena.wire import operations as op
from arena.wire.cells import Cell, as_text, is_number
from arena.wire.dialects import ChecksAction
from arena.wire.errors import BadAction, quoted


def translate(action: ChecksAction, episode: Episode) -> Sequence[op.Operation]:
    name = action.action_type
    if name == "remove_duplicates":
        key = action.subset_columns or (() if action.column is None else (action.column,))
        return [
            op.RemoveDuplicates(table=target_of(episode, action.table, *key).table.name, columns=key or None)
        ]
    if name == "drop_rows":
        target = target_of(episode, action.table)
        rows = _ids(target, needed(action.row_indices, "row_indices", name))
        return [op.DropRows(table=target.table.name, rows=rows)]
    column = needed(action.column, "column", name)
    return [_on_column(action, target_of(episode, action.table, column), column)]


def _on_column(action: ChecksAction, target: Target, column: str) -> op.Edit:
    table = target.table.name
    match name := action.action_type:
        case "convert_type":
            return op.ConvertType(
                table=table, column=column, to=needed(action.target_type, "target_type", name)
            )
        case "standardize":
            return standardizing(target, column, needed(action.method, "method", name))
        case "parse_date":
            return op.ParseDate(table=table, column=column)
        case "fill_missing":
            value = fitted(target, column, needed(action.value, "value", name))
            if action.row_indices:
                return _setting(target, column, action.row_indices, [None], value)
            return op.FillMissing(table=table, column=column, value=value)
        case _:
            return _replacing(action, target, column)


def _replacing(action: ChecksAction, target: Target, column: str) -> op.Edit:
    new = fitted(target, column, action.value if action.new_value is None else action.new_value)
    if action.row_indices:
        old = None if action.old_value is None else _meant(target, column, action.old_value)
        return _setting(target, column, action.row_indices, old, new)
    old = _meant(target, column, needed(action.old_value, "old_value", action.action_type))
    return op.MapValues(table=target.table.name, column=column, mapping=tuple((each, new) for each in old))


def _meant(target: Target, column: str, value: Cell) -> list[Cell]:
    """The column's values that are written as `value` is, or are the number that it reads as."""
    texts = {as_text(value), as_text(fitted(target, column, value))}
    return [
        cell
        for cell in target.values(column)
        if as_text(cell) == as_text(value) or (is_number(cell) and as_text(cell) in texts)
    ]


def _setting(
    target: Target, column: str, positions: Sequence[int], old: list[Cell] | None, new: Cell
) -> op.SetCells:
    """Set the cells at `positions`; given `old`, only those that hold one of these values."""
    coded = target.table.columns[column]
    rows = [row for row in _ids(target, positions) if old is None or coded.values[coded.codes[row]] in old]
    return op.SetCells(table=target.table.name, cells=tuple((row, column, new) for row in rows))


def _ids(target: Target, positions: Sequence[int]) -> tuple[int, ...]:
    rows = target.table.rows
    if positions and max(positions) >= len(rows):
        raise BadAction(
            f"There is no row at position {quoted(max(positions))}: "
            f"{target.table.name} has {len(rows)} rows now, counted from 0."
        )
    return tuple(int(rows[position]) for position in positions)
