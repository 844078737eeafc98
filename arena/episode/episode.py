"""An episode, and what a profile must provide to show and reward it."""

from typing import Protocol

from msgspec import Struct

from arena.drops.drop import Drop
from arena.episode.limits import Limits
from arena.episode.position import Position
from arena.wire.frames import Feedback
from arena.wire.observation import BaseObservation, Result
from arena.wire.records import Entry


class Place(Struct, frozen=True):
    """Where in a tournament an episode is played."""

    round: int
    drop: int
    drops: int
    deadline: float


class Identity(Struct, frozen=True):
    """How an episode is known outside the engine."""

    id: str
    key: str
    place: Place | None = None


class Episode(Struct, frozen=True, kw_only=True):
    profile: "Profile"
    feedback: Feedback
    position: Position
    limits: Limits = Limits()
    step_count: int = 0
    cell_edits: int = 0
    done: bool = False
    last: Entry | None = None

    @property
    def drop(self) -> Drop:
        return self.position.drop


class Profile(Protocol):
    """An observation shape and a reward rule."""

    name: str

    def reward(self, before: Episode, after: Episode, result: Result) -> float:
        """What the step between two states earns. No cycle of steps may earn more than 0."""

    def is_finished(self, episode: Episode) -> bool:
        """Whether the episode ends here, without a `submit`."""

    def observe(
        self, episode: Episode, identity: Identity, result: Result, *, opening: bool
    ) -> BaseObservation:
        """What the agent sees. `opening` is true on a reset and on a resume."""


def begin(drop: Drop, profile: Profile, feedback: Feedback) -> Episode:
    return Episode(profile=profile, feedback=feedback, position=Position(drop, drop.tables))
