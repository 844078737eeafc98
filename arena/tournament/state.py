"""Where a tournament stands, its entrants, and what a move does to them."""

from msgspec import Struct
from msgspec.structs import replace

from arena.tournament.amendments import Amendment
from arena.tournament.plan import Plan, Slot, slots
from arena.wire.announcements import Announcement
from arena.wire.hosting import Act, AmendmentInfo, Phase

# A code that has got out cannot fill the store. The host may invite more.
MOST_BY_CODE = 1000
# A time that never comes, and that Lua can still write in milliseconds: the year 5138.
_NEVER = 1e11 - 1

_STANDS: dict[Phase, str] = {
    "waiting": "has not started",
    "open": "is running",
    "paused": "is paused",
    "sealed": "is closing a round",
    "frozen": "is played out and waits for its reveal",
    "over": "is over",
    "cancelled": "was cancelled",
}


class State(Struct, frozen=True, kw_only=True):
    """`closed` counts the rounds whose results are all in, and `revealed` those whose scores are out."""

    phase: Phase = "waiting"
    starts_at: float | None = None
    deadlines: tuple[float, ...] = ()
    remaining_s: float | None = None
    closed: int = 0
    revealed: int = 0
    entrants: int = 0
    disqualified: tuple[str, ...] = ()
    join_code_hash: str | None = None
    amendments: tuple[AmendmentInfo, ...] = ()
    announcements: int = 0
    unlisted: bool = False
    # Counts the moves that renamed anyone, so that nothing cached under an old name is used again.
    renamings: int = 0
    # The round in play has `hand_in`, so its deadline stops no step. It is `overdue` once that has passed.
    waits_for_runs: bool = False
    overdue: bool = False
    # With `live_scores`: how many results the round in play had when its standings last went out.
    live_results: int = 0

    @property
    def round(self) -> int:
        """The round in play, or the last one; each that has opened has a deadline."""
        return len(self.deadlines)

    @property
    def deadline(self) -> float | None:
        return self.deadlines[-1] if self.phase == "open" else None

    @property
    def competing(self) -> int:
        return self.entrants - len(self.disqualified)

    @property
    def has_ended(self) -> bool:
        """No step will ever be taken again."""
        return self.phase in ("frozen", "over", "cancelled")

    @property
    def in_words(self) -> str:
        return f"This tournament {_STANDS[self.phase]}"

    def takes_steps(self, round_: int, now: float) -> bool:
        return self.phase == "open" and self.round == round_ and now < self.steps_until

    @property
    def steps_until(self) -> float:
        """When the open round stops taking steps, or 0 if none is open."""
        if self.deadline is None:
            return 0
        return _NEVER if self.waits_for_runs else self.deadline

    def is_paused(self, round_: int) -> bool:
        return self.phase == "paused" and self.round == round_

    def takes_join_code(self, plan: Plan) -> bool:
        """By default not after the start: a second name would be a second attempt at the same drops."""
        in_time = self.phase == "waiting" or (plan.late_joining and not self.has_ended)
        return self.join_code_hash is not None and in_time and self.entrants < MOST_BY_CODE

    def is_published(self, plan: Plan) -> bool:
        return self.phase == "over" and not plan.private

    def counted(self, plan: Plan, rounds: int) -> list[Slot]:
        """The drops of the first so many rounds that go into the standings."""
        return [slot for slot in slots(plan.rounds[:rounds]) if self._drop_counts(plan, slot)]

    def is_void(self, slot: Slot) -> bool:
        return any(each.kind == "void_drop" and (each.round, each.drop) == slot for each in self.amendments)

    def counts(self, plan: Plan, name: str, slot: Slot) -> bool:
        """Whether an entrant's episode goes into the standings."""
        return name not in self.disqualified and self._drop_counts(plan, slot)

    def _drop_counts(self, plan: Plan, slot: Slot) -> bool:
        return not plan.round(slot[0]).is_warmup and not self.is_void(slot)

    def with_more_time(self, seconds: float) -> "State":
        if not seconds:
            return self
        return replace(self, deadlines=(*self.deadlines[:-1], round(self.deadlines[-1] + seconds, 3)))


class Entrant(Struct, frozen=True, kw_only=True, omit_defaults=True):
    number: int
    name: str
    token_hash: str
    # The roster's other columns, which only the host sees.
    columns: dict[str, str] = {}
    # Its number in the tournament's series.
    member: int | None = None
    # Why it is disqualified, if it is and the host said.
    reason: str | None = None
    # What its name is hashed with in the export, and the hash that it had at the end if it was renamed later.
    salt: str = ""
    published_hash: str | None = None


class Move(Struct, frozen=True):
    """`entrants` are new or changed, and `old_names` has the former name of each that is renamed, by number.

    Only `acts` go into the history, and so into the export's checksum.
    """

    state: State
    acts: tuple[Act, ...] = ()
    entrants: tuple[Entrant, ...] = ()
    amendment: Amendment | None = None
    announcement: Announcement | None = None
    old_names: dict[int, str] = {}
