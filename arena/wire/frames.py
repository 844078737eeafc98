"""The frames of `/ws`, which follow OpenEnv: one reply to each request, and no other frames."""

from typing import Annotated, Any, Generic, Literal, TypeVar

from msgspec import Meta, Struct

from arena.wire.announcements import Announcement
from arena.wire.errors import Code
from arena.wire.observation import Action, Observation

ObservationT = TypeVar("ObservationT")
Feedback = Literal["truth", "checks"]
Label = Annotated[str, Meta(max_length=255)]
Seed = Annotated[int, Meta(ge=0)] | Annotated[str, Meta(description="32 hex digits")]


class Reset(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Start a practice episode, resume or fork one, or take a tournament drop."""

    task: Annotated[Label, Meta(description="`id` or `id@version`")] | None = None
    task_id: Label | None = None
    task_name: Label | None = None
    seed: Seed | None = None
    profile: Label | None = None
    rows: Annotated[int, Meta(ge=1)] | None = None
    feedback: Feedback | None = None
    episode_id: Annotated[Label, Meta(description="A label, echoed")] | None = None
    resume: Annotated[Label | bool, Meta(description="An episode key, or true beside one")] | None = None
    episode_key: Label | None = None
    fork: Annotated[Label, Meta(description="The key of a practice episode to branch off from")] | None = None
    at: Annotated[int, Meta(ge=0, description="How many of its steps the fork keeps; else all")] | None = None
    request_id: (
        Annotated[Label, Meta(description="Random. A repeat of this reset gets the same episode")] | None
    ) = None
    practice_token: Annotated[Label, Meta(description="Where a server asks for one")] | None = None
    tournament: Label | None = None
    token: Label | None = None
    drop: Annotated[int, Meta(ge=1)] | None = None
    again: Annotated[bool, Meta(description="In a warm-up: begin the next attempt")] | None = None
    heard: (
        Annotated[int, Meta(ge=0, description="When refused, send the announcements after so many")] | None
    ) = None


class ResetRequest(Struct, frozen=True, tag="reset"):
    data: Reset | None = None


class StepRequest(Struct, frozen=True, tag="step"):
    data: Action


class StateRequest(Struct, frozen=True, tag="state"):
    pass


class CloseRequest(Struct, frozen=True, tag="close"):
    """Detach from the episode. There is no reply."""


Request = ResetRequest | StepRequest | StateRequest | CloseRequest


class Reply(Struct, Generic[ObservationT], frozen=True):
    observation: ObservationT
    reward: float | None
    done: bool


class State(Struct, frozen=True):
    episode_id: str
    step_count: int
    max_steps: int
    task: str
    done: bool


class Problem(Struct, frozen=True, omit_defaults=True):
    """The data of an error frame, and the body of an HTTP error."""

    message: str
    code: Code
    announcements: Annotated[tuple[Announcement, ...], Meta(description="For a reset with `heard`")] = ()


class ObservationFrame(Struct, Generic[ObservationT], frozen=True, tag="observation"):
    data: Reply[ObservationT]


class StateFrame(Struct, frozen=True, tag="state"):
    data: State


class ErrorFrame(Struct, frozen=True, tag="error"):
    data: Problem


Response = ObservationFrame[Any] | StateFrame | ErrorFrame
NativeResponse = ObservationFrame[Observation] | StateFrame | ErrorFrame


LARGEST_MESSAGE = 16 << 20
TOO_LARGE = "The action is too large for the server. Split it into several steps."
