"""The observations of the other profiles. Each adds its own fields to the native one."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from arena.wire.cells import Cell
from arena.wire.observation import ColumnType, Observation, Quality
from arena.wire.records import Flag

Record = dict[str, Cell]
Dtype = Literal["int", "float", "str", "bool", "mixed", "empty"]


class ColumnInfo(Struct, frozen=True):
    dtype: Dtype
    null_count: int
    unique_count: int


class ChecksObservation(Observation, frozen=True, kw_only=True):
    """The observation of the `checks` profile."""

    current_data: list[Record]
    column_info: dict[str, ColumnInfo]
    total_issues: Annotated[int, Meta(description="Checks that failed when dealt")]
    issues_fixed: int
    score: Annotated[float, Meta(description="The check score")]
    task_description: str
    last_action_result: str


class CommandsObservation(Observation, frozen=True, kw_only=True):
    """The observation of the `commands` profile."""

    task_description: str
    data_preview: Annotated[str, Meta(description="The first and last rows")]
    data_summary: Annotated[str, Meta(description="Columns, their types and their nulls")]
    quality_report: Quality
    last_result: Annotated[str, Meta(description="What the last command did or read, or its error")]


class AnalystObservation(Observation, frozen=True, kw_only=True):
    """The observation of the `analyst` profile."""

    dataset: list[Record]
    remaining_errors: int


class ColumnSchema(Struct, frozen=True):
    type: ColumnType
    null_count: int
    unique_count: int
    samples: list[Cell]


class Issue(Struct, frozen=True):
    """A check that fails."""

    type: str
    column: str | None
    count: int
    severity: Literal["low", "medium", "high"]
    table: str
    row_ids: Annotated[list[int], Meta(description="The first rows that fail it")]


class ActionResult(Struct, frozen=True):
    success: bool
    message: str


class RewardParts(Struct, frozen=True):
    """They add up to the step's reward."""

    quality_improvement: float = 0.0
    issue_resolution: float = 0.0
    schema_validity: float = 0.0
    destructive_penalty: float = 0.0
    redundant_penalty: float = 0.0
    step_penalty: float = 0.0


class WorkbenchObservation(Observation, frozen=True, kw_only=True):
    """The observation of the `workbench` profile."""

    task_description: str
    table_preview: list[Record]
    preview_row_ids: list[int]
    column_schema: dict[str, ColumnSchema]
    detected_issues: list[Issue]
    quality_metrics: Quality
    issues_remaining: int
    flagged_rows: list[Flag]
    last_action_result: ActionResult
    reward_parts: RewardParts
    final_score: Annotated[float | None, Meta(description="The grade's score, once the episode is over")]


class GymObservation(Observation, frozen=True, kw_only=True):
    """The observation of the `gym` profile."""

    features: Annotated[list[float], Meta(description="Of a fixed size, each from 0 to 1")]
    action_mask: Annotated[list[bool], Meta(description="The choices of each place of the vector, in a row")]
    selected_table: str
    merges_cleanly: Annotated[bool | None, Meta(description="Null where no table refers to another")]
