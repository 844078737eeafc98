"""The actions of the other dialects. Each is translated to native operations, and works on any task."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from arena.wire.cells import Cell
from arena.wire.operations import Count

Type = Literal["int", "float", "str"]
Table = Annotated[str | None, Meta(description="Defaults to the selected table, else the first")]


class Strict(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class ChecksAction(Strict, frozen=True, kw_only=True):
    """A flat action of the `checks` dialect. Values may be sent as strings."""

    action_type: Literal[
        "replace_value",
        "convert_type",
        "fill_missing",
        "remove_duplicates",
        "drop_rows",
        "standardize",
        "parse_date",
    ]
    column: str | None = None
    target_type: Type | None = None
    method: Literal["lowercase", "trim", "title_case", "uppercase"] | None = None
    value: Cell = None
    old_value: Cell = None
    new_value: Cell = None
    row_indices: Annotated[tuple[Count, ...] | None, Meta(description="Positions in current_data")] = None
    subset_columns: tuple[str, ...] | None = None
    table: Table = None


class CommandAction(Strict, frozen=True, kw_only=True):
    """One operation as a line of text, such as `standardize name trim`. `help` lists them."""

    command: str


class AnalystAction(Strict, frozen=True, kw_only=True):
    """An action of the `analyst` dialect. Without `column` it goes to every column that it suits."""

    action_type: Literal[
        "fill_missing", "standardize_name", "convert_type", "fix_date_format", "remove_duplicates"
    ]
    column: str | None = None
    table: Table = None


class WorkbenchAction(Strict, frozen=True, kw_only=True):
    """An action of the `workbench` dialect."""

    action_type: Literal[
        "fill_missing",
        "drop_duplicates",
        "normalize_text",
        "standardize_format",
        "validate_range",
        "detect_outliers",
        "infer_values",
        "flag_invalid",
        "revert_last_action",
        "submit",
    ]
    params: dict[str, Any] = {}


GymActionType = Literal[
    "drop_duplicates",
    "drop_missing_rows",
    "fill_missing",
    "cast_type",
    "normalize_category",
    "standardize_date",
    "remove_outliers",
    "select_table",
    "done",
]
GymStrategy = Literal["mean", "mode"]


class GymAction(Strict, frozen=True, kw_only=True):
    """An action of the `gym` dialect, as JSON. A column or a table is given by name or by place."""

    action_type: GymActionType
    column: str | Count | None = None
    strategy: GymStrategy | None = None
    target: Type | None = None
    table: str | Count | None = None


class GymVector(Strict, frozen=True, kw_only=True):
    """An action of the `gym` dialect, as a MultiDiscrete vector."""

    action: Annotated[
        tuple[Count, ...],
        Meta(
            min_length=1,
            max_length=5,
            description="[action, column, strategy, target, table]; places that are left out are 0",
        ),
    ]
