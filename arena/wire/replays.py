"""The documents of the replay routes. All of it is derived from the truth."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from arena.wire.cells import Cell
from arena.wire.observation import Grade

CellVerdict = Annotated[
    Literal["repaired", "broken", "missed", "wrong"],
    Meta(description="`missed`: left wrong in a column that the step worked on; `wrong`: in any other"),
]
RowVerdict = Annotated[
    Literal["kept", "extra", "dropped_rightly", "dropped_wrongly", "restored", "gone", "lost"],
    Meta(description="`extra` should be gone. `gone` and `lost` were dropped earlier, rightly and wrongly"),
]


class ReplayQuery(Struct, frozen=True, kw_only=True):
    entrant: Annotated[str, Meta(description="The entrant's name")]
    round: Annotated[int, Meta(ge=1)]
    drop: Annotated[int, Meta(ge=1)]


class SceneQuery(ReplayQuery, frozen=True, kw_only=True):
    step: Annotated[int, Meta(ge=0, description="0 is the tables as dealt")]
    table: Annotated[str | None, Meta(description="Default: the first that the step worked on")] = None
    rows: Annotated[
        Literal["step", "wrong", "all"],
        Meta(description="Those that the step bore on, those with an error after it, or all that were dealt"),
    ] = "all"
    offset: Annotated[int, Meta(ge=0, description="Past the end, it gives the last page")] = 0
    limit: Annotated[int, Meta(ge=1, le=200)] = 50


class Counts(Struct, frozen=True):
    repaired: int = 0
    broken: int = 0
    missed: int = 0
    dropped_rightly: int = 0
    dropped_wrongly: int = 0
    restored: int = 0


class ReplayStep(Struct, frozen=True, kw_only=True):
    action: Annotated[str, Meta(description="As JSON text, cut short if it is long; empty for step 0")]
    ok: bool
    message: str
    counts: Counts
    errors: Annotated[int, Meta(description="After the step, as the grade counts them")]
    score: float
    check_score: float


class Replay(Struct, frozen=True, kw_only=True):
    """One entrant's episode on one drop. One who never began it has step 0 alone."""

    entrant: str
    task: str
    tables: list[str]
    steps: Annotated[list[ReplayStep], Meta(description="From step 0, the tables as dealt")]
    grade: Grade


class Mark(Struct, frozen=True):
    verdict: CellVerdict
    before: Annotated[Cell, Meta(description="What the cell held before the step")]
    truth: Cell


class SceneRow(Struct, frozen=True):
    id: int
    verdict: RowVerdict
    cells: list[Cell]
    marks: Annotated[
        dict[str, Mark], Meta(description="By column; of duplicates, only the graded copy has any")
    ]


class Scene(Struct, frozen=True, kw_only=True):
    """A page of one table after one step. Long text is cut short."""

    table: str
    columns: list[str]
    offset: int
    total: int
    rows: list[SceneRow]
