"""An episode, and what a profile must provide to show and reward it."""

from typing import Any, Protocol

from msgspec import Struct

from arena.drops.drop import Drop
from arena.episode.limits import Limits
from arena.episode.position import Position
from arena.table.table import Table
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
    selected: str | None = None
    done: bool = False
    last: Entry | None = None

    @property
    def drop(self) -> Drop:
        return self.position.drop

    @property
    def table(self) -> Table:
        """The table in view: the selected one, else the first."""
        tables = self.position.tables
        return tables[self.selected or next(iter(tables))]


class Reward(Struct, frozen=True):
    total: float
    parts: dict[str, float] | None = None


class Profile(Protocol):
    """An observation shape and a reward rule."""

    @property
    def name(self) -> str: ...

    @property
    def observation(self) -> type[BaseObservation]:
        """What `observe` returns."""

    @property
    def actions(self) -> tuple[type[Struct], ...]:
        """The structs of its own dialect, for schemas and to settle a clash. Every dialect is accepted."""

    def reward(self, before: Episode, after: Episode, result: Result) -> Reward:
        """What the step between two states earns. No cycle of steps may earn more than 0."""

    def is_finished(self, episode: Episode) -> bool:
        """Whether the episode ends here, without a `submit`."""

    def observe(
        self, episode: Episode, identity: Identity, result: Result, *, opening: bool
    ) -> BaseObservation:
        """What the agent sees. `opening` is true on a reset and on a resume."""

    def info(self, episode: Episode, identity: Identity) -> dict[str, Any]:
        """What an HTTP reply has under `info`, in JSON's types. All of it is in the observation too."""


def begin(drop: Drop, profile: Profile, feedback: Feedback) -> Episode:
    feedback = "checks" if drop.checks_only else feedback
    return Episode(profile=profile, feedback=feedback, position=Position(drop, drop.tables))
