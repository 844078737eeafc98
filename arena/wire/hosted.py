"""Hosted runs: entrants' programs, the queue, and what a runner and a server send each other."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from arena.wire.cells import Cell
from arena.wire.hosting import Title
from arena.wire.observation import Action

Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}$(?!\n)", description="The SHA-256 of the archive")]
RunId = Annotated[str, Meta(pattern=r"^[0-9a-f]{12}\.[1-9][0-9]{0,2}\.[0-9]{1,18}-[0-9]{1,18}$(?!\n)")]
Failure = Annotated[
    Literal["crash", "time", "memory", "processes", "disk", "output", "files", "refused"],
    Meta(description="`files`: they could not be read. `refused`: its edits went past a limit of the round"),
]
RunStatus = Annotated[
    Literal["queued", "running", "done", "failed", "not_run"],
    Meta(description="`not_run`: the host ended the round first"),
]

# All that an entrant is told where the full cause could carry rows out.
FAILURES: dict[Failure, str] = {
    "crash": "The program crashed.",
    "time": "The program timed out.",
    "memory": "The program used too much memory.",
    "processes": "The program started too many processes or threads.",
    "disk": "The program filled its disk.",
    "output": "The program printed too much.",
    "files": "The program left files that cannot be read as its tables.",
    "refused": "The program's edits went past a limit, and count up to there.",
}


class HandIn(Struct, frozen=True, forbid_unknown_fields=True):
    archive: Annotated[bytes, Meta(description="A zip file with `agent.toml` at its top")]


class ProgramInfo(Struct, frozen=True, kw_only=True):
    hash: Sha256
    size: Annotated[int, Meta(description="Of the archive, in bytes")]
    at: Annotated[float, Meta(description="When it was handed in, in Unix seconds")]
    round: Annotated[int, Meta(description="The last round that had opened by then; 0 before the start")]


class RunRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the export holds of a run."""

    program: Sha256
    seconds: Annotated[float, Meta(ge=0, description="Wall time")]
    memory_mib: Annotated[float, Meta(ge=0, description="The peak of all its processes together")]
    failure: Failure | None = None


class RunInfo(Struct, frozen=True, kw_only=True):
    """An entrant's latest run on one drop."""

    name: str
    round: int
    drop: int
    attempt: int
    status: RunStatus
    record: RunRecord | None = None
    cause: Annotated[str | None, Meta(description="Why it failed")] = None
    output: Annotated[str | None, Meta(description="The end of what it printed, if you may see it")] = None
    score: Annotated[float | None, Meta(description="For an entrant, in a warm-up")] = None
    runner: Annotated[str | None, Meta(description="For the host: who has it, or had it last")] = None
    takes: Annotated[int, Meta(description="For the host: how often an unfinished run was taken")] = 0


class OwnProgram(Struct, frozen=True, kw_only=True):
    name: str
    latest: Annotated[ProgramInfo | None, Meta(description="It plays every round that has yet to open")]
    playing: Annotated[ProgramInfo | None, Meta(description="The version for the round in play")]
    runs: list[RunInfo]
    notes: tuple[str, ...] = ()


class EntrantProgram(Struct, frozen=True):
    name: str
    program: Annotated[ProgramInfo | None, Meta(description="The latest that it has handed in")]


class RunQueue(Struct, frozen=True, kw_only=True):
    """The host's view of one round's runs."""

    round: Annotated[int, Meta(description="0 if no round with `hand_in` has opened")]
    counts: dict[RunStatus, int]
    warnings: tuple[str, ...]
    programs: list[EntrantProgram]
    runs: list[RunInfo]


class RunnerName(Struct, frozen=True, forbid_unknown_fields=True):
    name: Title


class RunnerToken(Struct, frozen=True):
    name: str
    token: Annotated[str, Meta(description="Shown once; the server keeps only its hash")]


class RunnerTokens(Struct, frozen=True):
    names: list[str]


class TableRows(Struct, frozen=True):
    name: str
    columns: list[str]
    rows: Annotated[list[list[Cell]], Meta(description="[[row id, cell, ...], ...]")]


class Assignment(Struct, frozen=True, kw_only=True):
    """One run: a program, its limits, and all that an agent sees of a drop."""

    id: RunId
    program: Sha256
    archive: bytes
    seconds: float
    memory_mib: int
    lease_s: Annotated[float, Meta(description="Renew within so long, or another runner takes the run over")]
    task: str
    brief: dict[str, Any]
    tables: list[TableRows]


class Taken(Struct, frozen=True):
    run: Annotated[Assignment | None, Meta(description="Null if no run is waiting")]


class Renewal(Struct, frozen=True, forbid_unknown_fields=True):
    id: RunId


class Renewed(Struct, frozen=True):
    wanted: Annotated[bool, Meta(description="False once the run has a result, or its round has ended")]


class RunReport(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: RunId
    record: RunRecord
    cause: Annotated[str, Meta(max_length=1000)] = ""
    output: Annotated[str, Meta(max_length=40_000)] = ""
    edits: Annotated[list[Action], Meta(description="`set_cells` and `drop_rows`; none if it failed")] = []

    def __post_init__(self) -> None:
        if self.edits and self.record.failure:
            raise ValueError("a run that failed has no `edits`")
        if not all(is_edit(action) for action in self.edits):
            raise ValueError("`edits` may hold only `set_cells` and `drop_rows`")


class Reported(Struct, frozen=True):
    counted: Annotated[bool, Meta(description="False if another report came first, or the round has ended")]


EDIT_OPERATIONS = ("set_cells", "drop_rows")


def is_edit(action: Action) -> bool:
    """Whether a program's changes to its files can lead to this action."""
    return action.get("op") in EDIT_OPERATIONS
