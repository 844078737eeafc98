"""Which episode an entrant's reset is for, and the quotas of a warm-up."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime

from msgspec import Struct

from arena.tournament.plan import Plan
from arena.tournament.state import State
from arena.wire.errors import ArenaError
from arena.wire.feed import Progress
from arena.wire.hosting import RoundSpec, given

DAY_S = 86_400


class Choice(Struct, frozen=True):
    """A drop of the open round and an attempt at it. The attempt before may still have to be submitted."""

    drop: int
    attempt: int


def require_open_round(state: State, now: float) -> None:
    """Raises `ArenaError`, saying why, unless a round takes steps from entrants."""
    if state.has_ended:
        raise ArenaError(f"{state.in_words}.", "TOURNAMENT_OVER")
    if state.phase == "paused":
        raise paused(state.round)
    if state.phase == "waiting":
        raise ArenaError("This tournament has not started. Ask again shortly.", "NO_OPEN_DROP")
    if state.waits_for_runs:
        raise ArenaError(
            f"Round {state.round} is played by the programs that were handed in with `arena submit`.",
            "NO_OPEN_DROP",
        )
    if not state.takes_steps(state.round, now):
        raise ArenaError(f"Round {state.round} is closing. Ask again shortly.", "NO_OPEN_DROP")


def paused(round_: int) -> ArenaError:
    return ArenaError(
        f"Round {round_} is paused, and its clock has stopped. Send the same request again shortly.",
        "NO_OPEN_DROP",
    )


def current_attempt(plan: Plan, round_: int, wanted: int | None, begun: Mapping[int, Progress]) -> Choice:
    """The latest attempt at the `wanted` drop, or else at the first drop that is unfinished.

    `begun` has the entrant's progress by drop. Raises `ArenaError` if there is no such drop.
    """
    for drop in _candidates(plan, round_, wanted):
        if drop not in begun:
            return Choice(drop, 1)
        if wanted is not None or not begun[drop].done:
            return Choice(drop, begun[drop].attempt)
    more = (
        ", or make another attempt with `again` (`arena play --again`)"
        if plan.round(round_).is_warmup
        else ""
    )
    raise ArenaError(f"You have finished round {round_}. Ask again once it closes{more}.", "NO_OPEN_DROP")


def next_attempt(
    plan: Plan, state: State, wanted: int | None, begun: Mapping[int, Progress], due: Mapping[int, float]
) -> Choice:
    """A new attempt at the `wanted` drop, or else at the one with the fewest that the quotas allow.

    An attempt that has taken no step is as good as new, so a reset that is sent twice uses one. `due` says,
    for each drop that `attempts_per_day` holds back, until when. Raises `ArenaError` past the quotas.
    """
    spec = plan.round(state.round)
    if not spec.is_warmup:
        raise ArenaError(
            f"`again` is for a warm-up. Round {state.round} counts, and has one attempt at each drop.",
            "CONFLICT",
        )
    drops = _candidates(plan, state.round, wanted)
    for drop in drops:
        if drop in begun and begun[drop].step_count == 0:
            return Choice(drop, begun[drop].attempt)
    used = {drop: begun[drop].attempt if drop in begun else 0 for drop in drops}
    unspent = [drop for drop in drops if attempts_left(spec, used[drop]) != 0]
    where = "each drop" if len(drops) > 1 else f"drop {drops[0]}"
    if not unspent:
        raise ArenaError(
            f"You have used your attempts at {where} of round {state.round}, which allows {spec.attempts}. "
            f"No further attempt is due. The round closes at {_in_utc(state.deadlines[-1])}.",
            "NO_OPEN_DROP",
        )
    allowed = [drop for drop in unspent if drop not in due]
    if not allowed:
        soonest = min(due[drop] for drop in unspent)
        late = ", after the round's deadline" if soonest >= state.deadlines[-1] else ""
        raise ArenaError(
            f"You have used your attempts at {where} of round {state.round}, which allows "
            f"{spec.attempts_per_day} in 24 hours. The next is due at {_in_utc(soonest)}{late}.",
            "NO_OPEN_DROP",
        )
    drop = min(allowed, key=used.__getitem__)
    return Choice(drop, used[drop] + 1)


def attempts_left(spec: RoundSpec, used: int) -> int | None:
    most = given(spec.attempts)
    return None if most is None else most - used


def attempt_to_outlast(spec: RoundSpec, used: int) -> int | None:
    """The attempt that must have begun a day ago before the next may, once so many are `used`."""
    per_day = given(spec.attempts_per_day)
    if per_day is None or used < per_day:
        return None
    return used - per_day + 1


def _candidates(plan: Plan, round_: int, wanted: int | None) -> list[int]:
    drops = plan.round(round_).drops
    if wanted is None:
        return list(range(1, drops + 1))
    if wanted > drops:
        raise ArenaError(f"The drops of round {round_} are numbered from 1 to {drops}.")
    return [wanted]


def _in_utc(moment: float) -> str:
    return f"{datetime.fromtimestamp(math.ceil(moment), UTC):%Y-%m-%d %H:%M:%S} UTC"
