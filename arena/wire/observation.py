"""What an agent sees after a reset or a step."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from arena.wire.brief import Brief
from arena.wire.cells import Cell

Row = Annotated[list[Cell], Meta(description="[row id, cell, ...]")]
Dimension = Literal["completeness", "validity", "consistency", "uniqueness"]
ColumnType = Literal["text", "integer", "number", "boolean", "mixed", "empty"]
ChecksOnly = Annotated[
    bool, Meta(description="The task has no truth: it is for practice, and every score is its check score")
]
# What stands beside such a score wherever people read it.
CHECKS_ONLY = "scored by checks alone: the task has no truth"


class ColumnSummary(Struct, frozen=True):
    name: str
    type: ColumnType
    nulls: int
    distinct: int


class TableSummary(Struct, frozen=True):
    name: str
    row_count: int
    columns: list[ColumnSummary]
    preview: list[Row]


class CheckStatus(Struct, frozen=True):
    id: str
    table: str
    columns: tuple[str, ...]
    kind: str
    passed: bool
    failing: Annotated[int, Meta(description="How many rows fail it")]


class Quality(Struct, frozen=True):
    completeness: float
    validity: float
    consistency: float
    uniqueness: float
    overall: float


class Result(Struct, frozen=True, omit_defaults=True):
    """What the last action did. Each operation fills in the fields that apply to it."""

    ok: bool
    message: str
    changed: Annotated[int | None, Meta(description="Cells changed")] = None
    dropped: Annotated[int | None, Meta(description="Rows dropped")] = None
    unreadable: Annotated[int | None, Meta(description="Cells left alone, as they could not be read")] = None
    columns: list[str] | None = None
    rows: Annotated[list[list[Cell]] | None, Meta(description="In a view, each starts with its id")] = None
    total: Annotated[int | None, Meta(description="Rows that a view could page through, or SQL gave")] = None
    truncated: Annotated[bool | None, Meta(description="After a SELECT: whether rows were left out")] = None
    next_offset: Annotated[int | None, Meta(description="Present while rows remain")] = None
    values: Annotated[list[tuple[Cell, int]] | None, Meta(description="[value, count]")] = None
    patterns: Annotated[list[tuple[str, int]] | None, Meta(description="[shape, count]")] = None
    statistics: dict[str, Cell] | None = None


class FaultRecall(Struct, frozen=True):
    dealt: int
    repaired: int
    recall: float


class Damage(Struct, frozen=True):
    cells_broken: int
    rows_lost: int


class Grade(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The referee's comparison of the tables with the truth."""

    checks_only: ChecksOnly = False
    score: float
    error_drop: float
    precision: float
    recall: float
    f1: float
    accuracy: float
    errors_dealt: int
    errors_now: int
    cells_wrong: Annotated[int, Meta(description="Wrong cells dealt")]
    cells_changed: int
    cells_repaired: int
    by_fault: dict[str, FaultRecall]
    damage: Damage
    check_score: float
    quality: Quality
    cost_dealt: Annotated[float | None, Meta(description="Under scoring version 2")] = None
    cost_now: Annotated[float | None, Meta(description="Under scoring version 2")] = None
    ceiling: Annotated[
        float | None, Meta(description="In an expert task: the score that evidence allows")
    ] = None


_SCORE_ALONE = {
    "type": "object",
    "properties": {"score": {"type": "number"}},
    "required": ["score"],
    "additionalProperties": False,
}


class BaseObservation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The fields that every profile's observation has."""

    episode_id: str
    episode_key: Annotated[str, Meta(description="A secret: whoever holds it can play this episode")]
    task: str
    task_version: int
    fingerprint: str
    step_count: int
    max_steps: int
    seed: Annotated[int | str | None, Meta(description="In practice only")] = None
    checks_only: ChecksOnly = False


class Observation(BaseObservation, frozen=True, kw_only=True, omit_defaults=True):
    """The observation of the `native` profile."""

    brief: Annotated[Brief | None, Meta(description="On a reset or a resume")] = None
    tables: list[TableSummary]
    checks: list[CheckStatus]
    check_score: float
    quality: Quality
    result: Result
    grade: Annotated[
        Grade | None,
        Meta(
            description="When an episode of practice or of a warm-up is done. "
            "In a warm-up on a private task it has only `score`",
            extra_json_schema={"anyOf": [_SCORE_ALONE]},
        ),
    ] = None
    round: Annotated[int | None, Meta(description="In a tournament; from 1")] = None
    drop: Annotated[int | None, Meta(description="In a tournament; from 1")] = None
    drops: Annotated[int | None, Meta(description="How many drops the round has")] = None
    deadline: Annotated[float | None, Meta(description="Of the round, in Unix seconds")] = None
    attempt: Annotated[int | None, Meta(description="In a warm-up; from 1")] = None


# An action as it arrives, in any dialect. A wrong one still uses a step, so it is read inside the step.
Action = dict[str, Any]
