"""The state of an episode, and what a profile must provide to show and reward it."""

import math
from typing import Any, Literal, Protocol

from msgspec import Struct

from arena.checks.report import Report, check_score
from arena.drops.drop import Drop
from arena.episode.flags import NO_FLAGS, Flags
from arena.episode.round_limits import Limits
from arena.referee import grading
from arena.referee.checks_only import grade_by_checks
from arena.table.table import Table, Tables
from arena.table.views import summarise
from arena.wire.frames import Feedback
from arena.wire.observation import BaseObservation, Grade, Result, TableSummary
from arena.wire.records import Entry, Flag


class Position:
    """Immutable. Each figure is worked out when first wanted, from the earlier position's if possible.

    Positions form a chain back to the dealt one, which is what makes undo free.
    """

    def __init__(
        self, drop: Drop, tables: Tables, earlier: "Position | None" = None, flag: Flag | None = None
    ) -> None:
        self.drop = drop
        self.tables = tables
        self.earlier = earlier
        self.flags: Flags = earlier.flags if earlier else NO_FLAGS
        if flag is not None:
            self.flags = self.flags.adding(flag)
        self._dealt = earlier and earlier.dealt
        self._report: Report | None = None if earlier else drop.report
        self._summaries: list[TableSummary] | None = None
        self._cost: float | None = None
        self._grade: Grade | None = None

    @property
    def dealt(self) -> "Position":
        return self._dealt or self

    @property
    def report(self) -> Report:
        if self._report is None:
            assert self.earlier is not None
            self._report = self.drop.checklist.run(self.tables, self.earlier._report)
        return self._report

    @property
    def check_score(self) -> float:
        return check_score(self.drop.report, self.report)

    @property
    def summaries(self) -> list[TableSummary]:
        if (summaries := self._summaries) is None:
            known = {}
            if self.earlier is not None and (earlier := self.earlier._summaries) is not None:
                known = {each.name: (self.earlier.tables[each.name], each) for each in earlier}
                # Only an undo wants them again, and they are an eighth of a small episode's memory.
                self.earlier._summaries = None
            summaries = [summarise(table, known.get(name)) for name, table in self.tables.items()]
            self._summaries = summaries
        return summaries

    @property
    def cost(self) -> float:
        """From the truth, as are `errors`, `error_drop` and `grade`: none may reach a competitor."""
        if self._cost is None:
            self._cost = self.drop.cost(self.tables)
        return self._cost

    @property
    def errors(self) -> int:
        return math.ceil(self.cost)

    @property
    def error_drop(self) -> float:
        return grading.error_drop(self.dealt.cost, self.cost)

    @property
    def grade(self) -> Grade:
        if self._grade is None:
            judge = grade_by_checks if self.drop.checks_only else grading.grade
            self._grade = judge(self.drop, self.report)
        return self._grade


class Place(Struct, frozen=True):
    """Where in a tournament an episode is played. Only a warm-up has attempts, or reveals anything."""

    round: int
    drop: int
    drops: int
    deadline: float
    attempt: int | None = None
    reveals: Literal["nothing", "score", "grade"] = "nothing"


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
    edits: int = 0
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
