"""The `workbench` dialect: ten actions, each with its `params`."""

from collections.abc import Sequence

from arena.episode.dialects.defaults import filling, fitted, needed, standardizing, target_of
from arena.episode.dialects.parse import read
from arena.episode.state import Episode
from arena.table.operations import Target
from arena.table.values.numbers import read_number
from arena.wire import operations as op
from arena.wire import workbench
from arena.wire.dialects import WorkbenchAction
from arena.wire.errors import BadAction, unknown

_METHODS: dict[str, op.Method] = {
    **dict.fromkeys(("trim", "strip", "collapse_whitespace", "remove_extra_spaces"), "trim"),
    **dict.fromkeys(("lowercase", "lower"), "lowercase"),
    **dict.fromkeys(("uppercase", "upper"), "uppercase"),
    **dict.fromkeys(("title_case", "titlecase", "title"), "title_case"),
    "name": "name",
    "repair_encoding": "repair_encoding",
}
_SPECIAL_CHARACTER = r"[^\pL\pM\pN\pZ\s]"


def translate(action: WorkbenchAction, episode: Episode) -> Sequence[op.Operation]:
    name = action.action_type
    match params := read(action.params, workbench.PARAMS[name], name, strict=False):
        case workbench.OnColumn():
            return _on_column(params, target_of(episode, params.table, params.column))
        case workbench.DropDuplicates():
            key = _listed(params.subset)
            keep = params.keep if isinstance(params.keep, str) else "first" if params.keep else "none"
            table = target_of(episode, params.table, *key).table.name
            return [op.RemoveDuplicates(table=table, columns=key or None, keep=keep)]
        case workbench.FlagInvalid():
            table = target_of(episode, params.table).table.name
            return [op.FlagRow(table=table, row=params.row_id, reason=params.reason)]
    return [op.Submit() if name == "submit" else op.Undo()]


def _on_column(params: workbench.OnColumn, target: Target) -> list[op.Operation]:
    table, column = target.table.name, params.column
    remedy = target.rule(column).if_invalid or "null"
    match params:
        case workbench.FillMissing():
            return _filling(params, target)
        case workbench.NormalizeText():
            return [_normalizing(target, column, each) for each in _listed(params.operations)]
        case workbench.StandardizeFormat():
            return [op.StandardizeFormat(table=table, column=column, format=params.format_type)]
        case workbench.ValidateRange():
            low, high = _bounds(params, target)
            return [op.LimitRange(table=table, column=column, min=low, max=high, action=remedy)]
        case workbench.DetectOutliers(method=method, threshold=threshold):
            return [
                op.LimitOutliers(
                    table=table, column=column, method=method, threshold=threshold, action=remedy
                )
            ]
    assert isinstance(params, workbench.InferValues)
    return _inferring(params, target)


def _filling(params: workbench.FillMissing, target: Target) -> list[op.Operation]:
    table, column = target.table.name, params.column
    if params.value is not None or params.strategy == "constant":
        value = fitted(target, column, needed(params.value, "value", "The constant strategy"))
        return [op.FillMissing(table=table, column=column, value=value)]
    if params.strategy is None:
        return filling(target, column)
    return [op.FillMissing(table=table, column=column, strategy=params.strategy)]


def _normalizing(target: Target, column: str, operation: str) -> op.Edit:
    if operation == "category":
        return op.NormalizeCategory(table=target.table.name, column=column)
    if operation == "remove_special_chars":
        return op.ReplacePattern(table=target.table.name, column=column, pattern=_SPECIAL_CHARACTER)
    if operation not in _METHODS:
        raise BadAction(unknown("text operation", operation, [*_METHODS, "category", "remove_special_chars"]))
    return standardizing(target, column, _METHODS[operation])


def _bounds(params: workbench.ValidateRange, target: Target) -> list[int | float | str | None]:
    rule, given = target.rule(params.column), [params.min_value, params.max_value]
    if given != [None, None]:
        return [bound if (number := read_number(bound, ".")) is None else number for bound in given]
    if rule.min is None and rule.max is None:
        raise BadAction(f"The brief sets no range for {rule.name}. Give `min_value`, `max_value` or both.")
    return [rule.min, rule.max]


def _inferring(params: workbench.InferValues, target: Target) -> list[op.Operation]:
    table, column, rule = target.table.name, params.column, target.rule(params.column)
    by = _listed(params.reference_columns)
    match params.method:
        case "formula" | "auto" if rule.formula or params.method == "formula":
            return [op.ApplyFormula(table=table, column=column)]
        case "auto" | "lookup" | "mode" if by or (rule.determined_by and params.method != "mode"):
            return [op.InferValues(table=table, column=column, by=by or rule.determined_by)]
        case "auto" | "lookup" | "formula":
            raise BadAction(
                f"Nothing in the brief determines {column}. Give `reference_columns` to look it up by."
            )
        case "forward_fill" | "backward_fill" if by:
            raise BadAction(f"`reference_columns` do not go with {params.method}.")
        case strategy:
            return [op.FillMissing(table=table, column=column, strategy=strategy, by=by)]


def _listed(names: tuple[str, ...] | str) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names
