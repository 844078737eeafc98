"""The `params` of each action of the `workbench` dialect."""

from typing import Annotated, Literal

from msgspec import Meta

from arena.wire.cells import Cell
from arena.wire.dialects import Strict, Table
from arena.wire.operations import Format, Reason, Strategy, Threshold


class Params(Strict, frozen=True, kw_only=True):
    table: Table = None


class OnColumn(Params, frozen=True, kw_only=True):
    column: str


class FillMissing(OnColumn, frozen=True, kw_only=True):
    strategy: Strategy | Literal["constant"] | None = None
    value: Annotated[Cell, Meta(description="Used in place of the strategy, if given")] = None


class DropDuplicates(Params, frozen=True, kw_only=True):
    subset: tuple[str, ...] | str = ()
    keep: Annotated[Literal["first", "last", "none"] | bool, Meta(description="false is none")] = "first"


class NormalizeText(OnColumn, frozen=True, kw_only=True):
    operations: Annotated[tuple[str, ...], Meta(min_length=1, max_length=8)] | str = "trim"


class StandardizeFormat(OnColumn, frozen=True, kw_only=True):
    format_type: Format


class ValidateRange(OnColumn, frozen=True, kw_only=True):
    min_value: int | float | str | None = None
    max_value: int | float | str | None = None


class DetectOutliers(OnColumn, frozen=True, kw_only=True):
    method: Literal["iqr", "zscore"] = "iqr"
    threshold: Threshold | None = None


class InferValues(OnColumn, frozen=True, kw_only=True):
    method: Literal["auto", "lookup", "formula"] | Strategy = "auto"
    reference_columns: tuple[str, ...] | str = ()


class FlagInvalid(Params, frozen=True, kw_only=True):
    row_id: int
    reason: Reason = ""


PARAMS: dict[str, type[Params]] = {
    "fill_missing": FillMissing,
    "drop_duplicates": DropDuplicates,
    "normalize_text": NormalizeText,
    "standardize_format": StandardizeFormat,
    "validate_range": ValidateRange,
    "detect_outliers": DetectOutliers,
    "infer_values": InferValues,
    "flag_invalid": FlagInvalid,
    "revert_last_action": Params,
    "submit": Params,
}
