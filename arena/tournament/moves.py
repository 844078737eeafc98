"""The moves of a tournament as a whole. Each returns a `Move`, or raises `ArenaError`."""

from datetime import UTC, datetime

from msgspec.structs import replace

from arena.tournament.amendments import Amendment
from arena.tournament.plan import Plan
from arena.tournament.state import Move, State
from arena.wire.announcements import Announcement
from arena.wire.errors import ArenaError
from arena.wire.hosting import Act, AmendmentInfo, AmendmentSpec, Phase

MOST_ANNOUNCEMENTS = 200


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
    paused = replace(state, phase="paused", remaining_s=max(0.0, round(state.deadlines[-1] - now, 3)))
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
    if state.phase != "open" or state.waits_for_runs:
        return 0
    if plan.round(state.round).is_warmup or state.takes_join_code(plan):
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
    sealed = replace(state, phase="sealed", remaining_s=None, overdue=False)
    return Move(sealed, (Act("round_sealed", now, state.round),))


def close(plan: Plan, state: State, now: float) -> Move:
    """Close a sealed round whose results are all in, reveal it unless it is frozen, and open the next."""
    last, act = len(plan.rounds), Act("round_closed", now, state.round)
    state = replace(
        state, closed=state.round, revealed=min(state.round, last - plan.frozen_rounds), live_results=0
    )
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
    return Move(replace(state, phase="cancelled", remaining_s=None, overdue=False), (Act("cancelled", now),))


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
    opened = replace(
        state,
        phase="open",
        deadlines=(*state.deadlines, deadline),
        waits_for_runs=plan.round(number).is_hand_in,
    )
    return Move(opened, (Act("round_opened", now, number),))
