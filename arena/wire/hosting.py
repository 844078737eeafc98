"""The documents of the hosting routes."""

from datetime import datetime
from typing import Annotated, Literal, TypeVar

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import force_setattr

from arena.wire.announcements import Announcement
from arena.wire.cells import Cell
from arena.wire.observation import ChecksOnly

T = TypeVar("T")

DEFAULT_SECONDS_PER_DROP = 300.0
DEFAULT_MEMORY_MIB = 2048

Title = Annotated[str, Meta(min_length=1, max_length=100)]
# A blank one is refused later, by a message that people can read.
EntrantName = Annotated[str, Meta(max_length=100)]
RequestId = Annotated[
    str, Meta(min_length=32, max_length=100, description="Random and secret. A repeat gets the same token")
]
Number = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0, le=366 * 86_400)]
Moment = Annotated[datetime, Meta(tz=True, description="RFC 3339, with its zone")]
StepBudget = Annotated[int, Meta(ge=1, le=10_000, description="For each drop, in place of the task's")]
Allowed = Annotated[tuple[str, ...], Meta(min_length=1, description="Native operations; `submit` always is")]
CellEdits = Annotated[int, Meta(ge=0, description="How many cells `set_cells` may set in one episode")]
Edits = Annotated[int, Meta(ge=0, description="Cells changed and rows dropped in one episode, by any means")]
FreeOperations = Annotated[tuple[str, ...], Meta(description="These use none of `max_edits`")]
RunSeconds = Annotated[float, Meta(gt=0, le=86_400, description="A program's wall time; 300 if absent")]
RunMemory = Annotated[int, Meta(ge=16, le=1 << 20, description="A program's memory; 2,048 if absent")]
SERIES_ID_IN_WORDS = "1 to 64 letters, digits, `_`, `.` and `-`, starting with a letter or a digit"
Phase = Annotated[
    Literal["waiting", "open", "paused", "sealed", "frozen", "over", "cancelled"],
    Meta(
        description="`sealed`: the round takes no more steps, and its results are being recorded. "
        "`frozen`: every round is played, and the host has yet to reveal the last scores"
    ),
]


class RoundSpec(Struct, frozen=True, forbid_unknown_fields=True):
    """A limit that is null or absent here is the tournament's.

    The first release's client refuses a round with a key that it does not know, so the later keys are absent
    wherever they are not used.
    """

    task: str
    drops: Annotated[int, Meta(ge=1, le=200)] = 1
    duration_s: Seconds = 600
    rows: Number | None = None
    max_steps: StepBudget | None = None
    operations: Allowed | None = None
    max_cell_edits: CellEdits | None = None
    max_edits: Edits | UnsetType | None = UNSET
    free_operations: FreeOperations | UnsetType | None = UNSET
    warmup: Annotated[bool, Meta(description="Graded at once, and in no standings")] | UnsetType = UNSET
    attempts: Annotated[int, Meta(ge=1, description="At each drop of a warm-up")] | UnsetType | None = UNSET
    attempts_per_day: (
        Annotated[int, Meta(ge=1, description="At each drop of a warm-up, in any 24 hours")]
        | UnsetType
        | None
    ) = UNSET
    hand_in: Annotated[bool, Meta(description="Only programs that were handed in play it")] | UnsetType = (
        UNSET
    )
    seconds_per_drop: RunSeconds | UnsetType | None = UNSET
    memory_mib: RunMemory | UnsetType | None = UNSET
    live_scores: Annotated[bool, Meta(description="Show each run's true score at once")] | UnsetType = UNSET

    @property
    def is_warmup(self) -> bool:
        return self.warmup is True

    @property
    def is_hand_in(self) -> bool:
        return self.hand_in is True

    @property
    def run_seconds(self) -> float:
        return given(self.seconds_per_drop) or DEFAULT_SECONDS_PER_DROP

    @property
    def run_memory_mib(self) -> int:
        return given(self.memory_mib) or DEFAULT_MEMORY_MIB

    def as_first_released(self) -> "RoundSpec":
        """Without the keys that the first release's client refuses."""
        limits = self.max_steps, self.operations, self.max_cell_edits
        return RoundSpec(self.task, self.drops, self.duration_s, self.rows, *limits)


def given(setting: T | UnsetType | None) -> T | None:
    """A round's setting, or None if it is absent."""
    return None if setting is UNSET else setting


class TournamentSpec(Struct, frozen=True, forbid_unknown_fields=True):
    name: Title
    rounds: Annotated[tuple[RoundSpec, ...], Meta(min_length=1, max_length=100)]
    starts_at: Moment | None = None
    max_steps: StepBudget | None = None
    operations: Allowed | None = None
    max_cell_edits: CellEdits | None = None
    frozen_rounds: Annotated[int, Meta(ge=0, description="The last so many wait for the host's reveal")] = 0
    join_code: Annotated[bool, Meta(description="Offer a code with which anyone may enter")] = False
    late_joining: Annotated[bool, Meta(description="The join code also works after the start")] = False
    max_edits: Edits | None = None
    free_operations: FreeOperations | None = None
    description: Annotated[str, Meta(max_length=20_000, description="The rules, in Markdown")] = ""
    unlisted: Annotated[bool, Meta(description="Only the host sees it in the list of tournaments")] = False
    series: Annotated[str, Meta(description=f"Made on first use; {SERIES_ID_IN_WORDS}")] | None = None
    drop_worst: (
        Annotated[int, Meta(ge=0, description="How many of an entrant's results the series leaves out")]
        | None
    ) = None


class Created(Struct, frozen=True):
    id: str
    commitment: str
    join_code: Annotated[str | None, Meta(description="Shown once; the server keeps only its hash")] = None
    warnings: tuple[str, ...] = ()


class EntrantSpec(Struct, frozen=True, forbid_unknown_fields=True):
    name: EntrantName


class Roster(Struct, frozen=True, forbid_unknown_fields=True):
    """Entrants who are invited together: all of them, or none."""

    names: Annotated[tuple[EntrantName, ...], Meta(min_length=1, max_length=5000)]
    columns: Annotated[
        dict[str, tuple[str, ...]],
        Meta(description="By heading, a cell for each name. Only the host sees them"),
    ] = {}


class Joining(Struct, frozen=True, forbid_unknown_fields=True):
    name: EntrantName
    code: Title
    request_id: RequestId | None = None


class Invitation(Struct, frozen=True):
    name: str
    token: Annotated[str, Meta(description="Shown once; the server keeps only its hash")]


class Invitations(Struct, frozen=True):
    invitations: list[Invitation]


class JoinCode(Struct, frozen=True):
    join_code: str


class Schedule(Struct, frozen=True, forbid_unknown_fields=True):
    starts_at: Moment | None


class Extension(Struct, frozen=True, forbid_unknown_fields=True):
    seconds: Seconds


class Closing(Struct, frozen=True, forbid_unknown_fields=True):
    round: Annotated[Number, Meta(description="Refuse unless this is the round in play")] | None = None


class AmendmentSpec(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A rejudge of one drop of a closed round."""

    kind: Literal["void_drop", "correct_truth"]
    round: Number
    drop: Number
    reason: Annotated[str, Meta(min_length=1, max_length=500, description="Shown to everyone")]
    table: Annotated[str | None, Meta(description="Needed where the drop has several")] = None
    cells: Annotated[
        tuple[tuple[int, str, Cell], ...], Meta(description="[[row id, column, truth], ...]")
    ] = ()


class AmendmentInfo(Struct, frozen=True, kw_only=True):
    """What anyone may know of a rejudge. The corrected cells are truth, and are published with the rest."""

    number: int
    kind: Literal["void_drop", "correct_truth"]
    round: int
    drop: int
    reason: str
    at: float


Change = Literal[
    "scheduled",
    "join_code_offered",
    "join_code_withdrawn",
    "entrant_joined",
    "token_replaced",
    "disqualified",
    "reinstated",
    "round_opened",
    "paused",
    "resumed",
    "extended",
    "outage",
    "round_sealed",
    "round_closed",
    "revealed",
    "amended",
    "cancelled",
]


class Act(Struct, frozen=True, omit_defaults=True):
    """One line of a tournament's history."""

    change: Change
    at: float
    round: int | None = None
    name: Annotated[str | None, Meta(description="The entrant concerned")] = None
    seconds: Annotated[float | None, Meta(description="How far the deadline moved")] = None
    reason: Annotated[str | None, Meta(description="Of a disqualification")] = None


class History(Struct, frozen=True):
    history: list[Act]


class TournamentInfo(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    commitment: str
    rounds: tuple[RoundSpec, ...]
    phase: Phase
    round: Annotated[int, Meta(description="The round in play, from 1; 0 before the start")]
    deadline: Annotated[float | None, Meta(description="Of the open round, in Unix seconds")]
    entrants: Annotated[int, Meta(description="Without the disqualified")]
    created_at: float
    starts_at: Annotated[float | None, Meta(description="The scheduled start, in Unix seconds")] = None
    remaining_s: Annotated[float | None, Meta(description="What is left of a paused round")] = None
    frozen_rounds: Annotated[int, Meta(description="The last so many wait for the host's reveal")] = 0
    revealed: Annotated[int, Meta(description="How many rounds have their scores out")] = 0
    join_code_offered: Annotated[bool, Meta(description="A join code would be accepted now")] = False
    private: Annotated[bool, Meta(description="Its replays and export are the host's alone")] = False
    published: Annotated[bool, Meta(description="Anyone may have its seeds, replays and export")] = False
    disqualified: Annotated[tuple[str, ...], Meta(description="They are in no standings")] = ()
    amendments: tuple[AmendmentInfo, ...] = ()
    series: str | None = None
    unlisted: bool = False
    overdue: Annotated[bool, Meta(description="The round is past its deadline, and waits for runs")] = False


class TournamentDetails(TournamentInfo, frozen=True, kw_only=True):
    """A tournament with the texts that are too long to repeat in every list and event."""

    description: Annotated[str, Meta(description="As the host wrote it, in Markdown")] = ""
    description_html: Annotated[str, Meta(description="Safe to put into a page")] = ""
    announcements: tuple[Announcement, ...] = ()


class Listing(Struct, frozen=True, forbid_unknown_fields=True):
    unlisted: bool


class Deleted(Struct, frozen=True):
    deleted: Annotated[str, Meta(description="The id")]


class TournamentList(Struct, frozen=True):
    tournaments: list[TournamentInfo]


class Standing(Struct, frozen=True, kw_only=True):
    rank: int
    name: str
    score: Annotated[float, Meta(description="Mean over the drops of revealed rounds; 0 before any")]
    check_score: Annotated[float, Meta(description="Mean over the drops of all rounds so far, live")]
    played: Annotated[int, Meta(description="Drops played to their end")]
    interval: Annotated[tuple[float, float], Meta(description="95% interval of the score")]
    rank_range: tuple[int, int]
    scores: Annotated[list[float], Meta(description="One for each revealed drop that is not void, in order")]


class Standings(Struct, frozen=True):
    final: bool
    standings: list[Standing]
    drops: Annotated[tuple[tuple[int, int], ...], Meta(description="[round, drop] of each of `scores`")] = ()
    check_drops: Annotated[int, Meta(description="How many drops `check_score` is the mean of")] = 0
    provisional: Annotated[bool, Meta(description="The opposite of `final`")] = True

    def __post_init__(self) -> None:
        force_setattr(self, "provisional", not self.final)


class HeadToHead(Struct, frozen=True, kw_only=True):
    """Square matrices over `names`, in the order of the standings. Row i is set against column j."""

    final: bool
    provisional: bool
    names: list[str]
    differences: Annotated[list[list[float]], Meta(description="i's score less j's")]
    wins: Annotated[list[list[int]], Meta(description="The drops on which i scored more than j")]
    p_values: Annotated[list[list[float]], Meta(description="Corrected for all pairs; below 0.05 is clear")]


class OneAgainstAll(Struct, frozen=True, kw_only=True):
    """One entrant's row of `HeadToHead`: each list has an item for each of `names`."""

    entrant: str
    names: list[str]
    differences: list[float]
    wins: list[int]
    losses: list[int]
    p_values: list[float]


class Rejudged(Struct, frozen=True, kw_only=True):
    """The host's board without an amendment and with it."""

    applied: Annotated[bool, Meta(description="False for a preview")]
    before: Standings
    after: Standings


class TaskInfo(Struct, frozen=True, kw_only=True):
    id: str
    version: int
    title: str
    description: str
    difficulty: str
    profile: str
    rows: int
    max_steps: int
    private: bool
    checks_only: ChecksOnly = False


class TaskList(Struct, frozen=True):
    tasks: list[TaskInfo]
