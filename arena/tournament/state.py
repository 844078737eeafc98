"""Where a tournament stands, and the moves of its rounds. Each returns the new state and what was done."""

from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from arena.tournament.amendments import Amendment
from arena.tournament.plan import Plan, Slot, slots
from arena.wire.announcements import Announcement
from arena.wire.errors import ArenaError
from arena.wire.hosting import Act, AmendmentInfo, AmendmentSpec, Phase

# A code that has got out cannot fill the store. The host may invite more.
MOST_BY_CODE = 1000
MOST_ANNOUNCEMENTS = 200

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
        return self.phase == "open" and self.round == round_ and now < self.deadlines[-1]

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


def schedule(state: State, starts_at: datetime | None, now: float) -> Move:
    _require(state, "be scheduled", "waiting")
    moment = None if starts_at is None else starts_at.timestamp()
    if moment is not None and moment <= now:
        clock = datetime.fromtimestamp(now, UTC)
        raise ArenaError(f"The start, {starts_at}, has passed: it is {clock:%Y-%m-%d %H:%M:%S} UTC.")
    return Move(replace(state, starts_at=moment), (Act("scheduled", now),))


def start(plan: Plan, state: State, now: float) -> Move:
    _require(state, "be started", "waiting")
    return _open_next(plan, state, now)


def pause(state: State, now: float) -> Move:
    _require_time_left(state, "be paused", now)
    paused = replace(state, phase="paused", remaining_s=round(state.deadlines[-1] - now, 3))
    return Move(paused, (Act("paused", now, state.round),))


def resume(state: State, now: float) -> Move:
    _require(state, "be resumed", "paused")
    lost = round(now + (state.remaining_s or 0) - state.deadlines[-1], 3)
    resumed = replace(state.with_more_time(lost), phase="open", remaining_s=None)
    return Move(resumed, (Act("resumed", now, state.round, seconds=lost),))


def extend(state: State, seconds: float, now: float) -> Move:
    if state.phase != "paused":
        _require_time_left(state, "be extended", now)
    remaining = None if state.remaining_s is None else round(state.remaining_s + seconds, 3)
    extended = replace(state.with_more_time(seconds), remaining_s=remaining)
    return Move(extended, (Act("extended", now, state.round, seconds=seconds),))


def note_outage(state: State, seconds: float, now: float) -> Move:
    """Put on record the time that the store has already added to the deadline."""
    return Move(state, (Act("outage", now, state.round, seconds=seconds),))


def episodes_due(plan: Plan, state: State) -> int:
    """How many finished episodes close the open round early. 0 if only its deadline or the host does."""
    if state.phase != "open" or plan.round(state.round).is_warmup or state.takes_join_code(plan):
        return 0
    return state.competing * plan.round(state.round).drops


def due(plan: Plan, state: State, finished: int, now: float) -> Move | None:
    """Start on schedule; seal a round whose time is up, or whose `finished` episodes are all that are due."""
    if state.phase == "waiting" and state.starts_at is not None and now >= state.starts_at:
        return start(plan, state, now)
    if state.phase != "open":
        return None
    if state.takes_steps(state.round, now) and not 0 < episodes_due(plan, state) <= finished:
        return None
    return seal(state, state.round, now)


def seal(state: State, round_: int | None, now: float) -> Move:
    _require(state, "have a round closed", "open", "paused")
    if round_ not in (None, state.round):
        raise ArenaError(f"The round in play is {state.round}, not {round_}.", "CONFLICT")
    return Move(replace(state, phase="sealed", remaining_s=None), (Act("round_sealed", now, state.round),))


def close(plan: Plan, state: State, now: float) -> Move:
    """Close a sealed round whose results are all in, reveal it unless it is frozen, and open the next."""
    last, act = len(plan.rounds), Act("round_closed", now, state.round)
    state = replace(state, closed=state.round, revealed=min(state.round, last - plan.frozen_rounds))
    if state.round == last:
        return Move(replace(state, phase="frozen" if plan.frozen_rounds else "over"), (act,))
    opening = _open_next(plan, state, now)
    return replace(opening, acts=(act, *opening.acts))


def reveal(state: State, now: float) -> Move:
    _require(state, "be revealed", "frozen")
    return Move(replace(state, phase="over", revealed=state.closed), (Act("revealed", now),))


def cancel(state: State, now: float) -> Move:
    """The end, with no final result. Nothing more is revealed."""
    _require(state, "be cancelled", "waiting", "open", "paused", "sealed", "frozen")
    return Move(replace(state, phase="cancelled", remaining_s=None), (Act("cancelled", now),))


def announce(state: State, text: str, now: float) -> Move:
    if not text.strip():
        raise ArenaError("An announcement needs a `text`.")
    if state.announcements >= MOST_ANNOUNCEMENTS:
        raise ArenaError(f"A tournament takes at most {MOST_ANNOUNCEMENTS} announcements.", "CONFLICT")
    number = state.announcements + 1
    return Move(replace(state, announcements=number), announcement=Announcement(number, text.strip(), now))


def set_unlisted(state: State, unlisted: bool) -> Move:
    return Move(replace(state, unlisted=unlisted))


def require_deletable(state: State) -> None:
    if state.phase not in ("over", "cancelled"):
        raise ArenaError(f"{state.in_words}. Only one that is over or cancelled can be deleted.", "CONFLICT")


def require_amendable(plan: Plan, state: State, spec: AmendmentSpec) -> None:
    if spec.round > state.closed:
        raise ArenaError(
            f"Only a closed round can be rejudged, and round {spec.round} is not one.", "CONFLICT"
        )
    if plan.round(spec.round).is_warmup:
        raise ArenaError(f"Round {spec.round} is a warm-up, which counts for nothing already.", "CONFLICT")
    if spec.drop > (drops := plan.round(spec.round).drops):
        raise ArenaError(f"The drops of round {spec.round} are numbered from 1 to {drops}.")
    if state.is_void((spec.round, spec.drop)):
        raise ArenaError(f"Drop {spec.drop} of round {spec.round} is already void.", "CONFLICT")
    if bool(spec.cells) != (spec.kind == "correct_truth"):
        raise ArenaError("`correct_truth` needs `cells`, and `void_drop` takes none.")
    if not spec.reason.strip():
        raise ArenaError("An amendment needs a reason.")


def amend(plan: Plan, state: State, amendment: Amendment) -> Move:
    spec, number = amendment.spec, len(state.amendments) + 1
    require_amendable(plan, state, spec)
    info = AmendmentInfo(
        number=number, kind=spec.kind, round=spec.round, drop=spec.drop, reason=spec.reason, at=amendment.at
    )
    amended = replace(state, amendments=(*state.amendments, info))
    return Move(amended, (Act("amended", amendment.at, spec.round),), amendment=amendment)


def _require(state: State, what: str, *phases: Phase) -> None:
    if state.phase not in phases:
        raise ArenaError(f"{state.in_words}, so it cannot {what}.", "CONFLICT")


def _require_time_left(state: State, what: str, now: float) -> None:
    _require(state, what, "open")
    if not state.takes_steps(state.round, now):
        raise ArenaError(f"The time of round {state.round} is up, so it cannot {what}.", "CONFLICT")


def _open_next(plan: Plan, state: State, now: float) -> Move:
    number = state.round + 1
    deadline = round(now + plan.round(number).duration_s, 3)
    opened = replace(state, phase="open", deadlines=(*state.deadlines, deadline))
    return Move(opened, (Act("round_opened", now, number),))
