"""The documents of replays, and of the review of a practice episode. All of it is derived from the truth."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from arena.wire.cells import Cell
from arena.wire.frames import Label
from arena.wire.observation import Grade

CellVerdict = Annotated[
    Literal["repaired", "broken", "missed", "wrong"],
    Meta(description="`missed`: left wrong in a column that the step worked on; `wrong`: in any other"),
]
RowVerdict = Annotated[
    Literal["kept", "extra", "dropped_rightly", "dropped_wrongly", "restored", "gone", "lost"],
    Meta(description="`extra` should be gone. `gone` and `lost` were dropped earlier, rightly and wrongly"),
]
Offset = Annotated[int, Meta(ge=0, description="Past the end, it gives the last page")]
Limit = Annotated[int, Meta(ge=1, le=200)]


class ReplayQuery(Struct, frozen=True, kw_only=True):
    entrant: Annotated[str, Meta(description="The entrant's name")]
    round: Annotated[int, Meta(ge=1)]
    drop: Annotated[int, Meta(ge=1)]
    attempt: Annotated[int, Meta(ge=1, description="In a warm-up")] = 1


class SceneQuery(ReplayQuery, frozen=True, kw_only=True):
    step: Annotated[int, Meta(ge=0, description="0 is the tables as dealt")]
    table: Annotated[str | None, Meta(description="Default: the step's own `table`")] = None
    rows: Annotated[
        Literal["step", "wrong", "all"],
        Meta(description="Those that the step bore on, those with an error after it, or all that were dealt"),
    ] = "all"
    offset: Offset = 0
    limit: Limit = 50


class ReviewQuery(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    episode_key: Annotated[Label, Meta(description="Of a practice episode that is over")]
    table: Annotated[str | None, Meta(description="Default: the first with an error left")] = None
    rows: Annotated[Literal["wrong", "all"], Meta(description="Those with an error left, or all")] = "wrong"
    offset: Offset = 0
    limit: Limit = 50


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
    table: Annotated[str, Meta(description="The one that it changed or read, else the step before's")] = ""
    by_table: Annotated[dict[str, Counts], Meta(description="`counts`, in the tables that have any")] = {}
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
    attempts: Annotated[int, Meta(description="How many the entrant began, in a warm-up")] = 1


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
    copy_of: Annotated[int | None, Meta(description="Of an `extra` duplicate: the row that is graded")] = None


class Scene(Struct, frozen=True, kw_only=True):
    """A page of one table after one step. Long text is cut short."""

    table: str
    columns: list[str]
    offset: int
    total: int
    rows: list[SceneRow]


class ErrorsLeft(Struct, frozen=True):
    missed: Annotated[int, Meta(description="Cells that were dealt wrong, and still are")] = 0
    broken: Annotated[int, Meta(description="Cells that were dealt right, and are wrong")] = 0
    extra_rows: Annotated[int, Meta(description="Rows that should be gone")] = 0
    lost_rows: Annotated[int, Meta(description="Real rows of which no copy remains")] = 0


class Review(Struct, frozen=True):
    """The tables at the end of an episode, set against those that were dealt."""

    errors_left: Annotated[dict[str, ErrorsLeft], Meta(description="By table")]
    scene: Scene
