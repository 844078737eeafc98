"""The documents of the hosting routes."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Title = Annotated[str, Meta(min_length=1, max_length=100)]
Phase = Annotated[
    Literal["waiting", "open", "sealed", "over"],
    Meta(description="`sealed`: the round takes no more steps, and its results are being recorded"),
]


class RoundSpec(Struct, frozen=True, forbid_unknown_fields=True):
    task: str
    drops: Annotated[int, Meta(ge=1, le=200)] = 1
    duration_s: Annotated[float, Meta(gt=0, le=366 * 86_400)] = 600
    rows: Annotated[int, Meta(ge=1)] | None = None


class TournamentSpec(Struct, frozen=True, forbid_unknown_fields=True):
    name: Title
    rounds: Annotated[tuple[RoundSpec, ...], Meta(min_length=1, max_length=100)]


class Created(Struct, frozen=True):
    id: str
    commitment: str


class EntrantSpec(Struct, frozen=True, forbid_unknown_fields=True):
    name: Title


class Invitation(Struct, frozen=True):
    name: str
    token: Annotated[str, Meta(description="Shown once; the server keeps only its hash")]


class TournamentInfo(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    commitment: str
    rounds: tuple[RoundSpec, ...]
    phase: Phase
    round: Annotated[int, Meta(description="The round in play, from 1; 0 before the start")]
    deadline: Annotated[float | None, Meta(description="Of the open round, in Unix seconds")]
    entrants: int
    created_at: float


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
    scores: Annotated[list[float], Meta(description="One for each revealed drop, in order")]


class Standings(Struct, frozen=True):
    final: bool
    standings: list[Standing]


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


class TaskList(Struct, frozen=True):
    tasks: list[TaskInfo]
