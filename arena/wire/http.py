"""The documents of play over HTTP."""

from typing import Annotated, Any, Generic, Literal

from msgspec import Meta, Struct

from arena.wire.frames import Feedback, Label, ObservationT, Reset, Seed
from arena.wire.observation import Action, Grade

Name = Annotated[str, Meta(min_length=1, max_length=255)]
SessionId = Annotated[Name, Meta(description="A name of your choice, or the id of a shared session")]
AgentName = Annotated[Name, Meta(description="Who you are in a shared session")]
Metric = Annotated[Literal["accuracy", "score"], Meta(description="Which field of the grade `score` is")]


class Caller(Struct, frozen=True, kw_only=True):
    """Whose episode a request means. With none of these, the cookie or the default session says."""

    episode_key: Label | None = None
    session_id: SessionId | None = None
    agent: AgentName | None = None


class HttpReset(Reset, frozen=True, kw_only=True):
    """Start a practice episode, resume one, join a shared session, or take a tournament drop."""

    session_id: SessionId | None = None
    agent: AgentName | None = None


class HttpStep(Caller, frozen=True, kw_only=True):
    """An action in any dialect. Its fields may also stand bare, in the place of `action`."""

    action: Action


class Download(Caller, frozen=True, kw_only=True):
    """One of an episode's tables as it now stands, with the row ids in a first column, `_row`."""

    table: Annotated[str | None, Meta(description="Needed where there are several")] = None
    format: Literal["csv", "json", "parquet", "xlsx"] = "csv"


class Envelope(Struct, frozen=True):
    """What may ride along with an action in any dialect."""

    step: Annotated[int, Meta(ge=1, description="The number that this step will have")] | None = None
    metadata: Annotated[dict[str, Any], Meta(description="Ignored")] | None = None


class HttpReply(Struct, Generic[ObservationT], frozen=True):
    observation: ObservationT
    reward: float | None
    done: bool
    info: dict[str, Any]


class Graded(Struct, frozen=True, kw_only=True):
    """The grade of a practice episode as it stands."""

    score: float
    metric: Metric
    task: str
    seed: Seed
    step_count: int
    done: bool
    grade: Grade


class BaselineSpec(Struct, frozen=True, kw_only=True):
    task: Annotated[Label, Meta(description="By default, the three analyst tasks")] | None = None
    seed: Seed = 0


class Baseline(Struct, frozen=True, kw_only=True):
    agent: str
    score: Annotated[float, Meta(description="The mean of `scores`")]
    scores: Annotated[dict[str, float], Meta(description="By task")]
    episodes: list[Graded]


class SharedSpec(Struct, frozen=True, kw_only=True):
    """The drop that every agent of a shared session is dealt."""

    task: Annotated[Label, Meta(description="By default gym_easy")] | None = None
    seed: Seed | None = None
    profile: Label | None = None
    rows: Annotated[int, Meta(ge=1)] | None = None
    feedback: Feedback | None = None


class Attempt(Struct, frozen=True, kw_only=True):
    rank: Annotated[int | None, Meta(description="Equal scores share one")]
    agent: str
    attempt: Annotated[int, Meta(description="Counts this agent's resets, from 1")]
    score: Annotated[float | None, Meta(description="With `checks` feedback, null until it is done")]
    check_score: float
    step_count: int
    done: bool


class SharedSession(Struct, frozen=True, kw_only=True):
    session_id: str
    task: str
    seed: Seed
    profile: str
    scoreboard: list[Attempt]
