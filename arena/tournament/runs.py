"""The rules of a round with `hand_in`: which program plays, and when the round closes."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.tournament import moves
from arena.tournament.plan import EpisodeId, Plan
from arena.tournament.state import Entrant, Move, State
from arena.wire.errors import ArenaError
from arena.wire.hosted import ProgramInfo

# In one round. Standings after every result would make the feed grow with the square of the field.
_MOST_LIVE_STANDINGS = 100


class Versions(Struct, frozen=True):
    """An entrant's latest program, and the last that it handed in during an earlier round than that one."""

    latest: ProgramInfo | None = None
    before: ProgramInfo | None = None

    def playing(self, plan: Plan, round_: int) -> ProgramInfo | None:
        """For the round in play: in a warm-up the latest, and otherwise the latest when it opened."""
        if self.latest is None or self.latest.round < round_ or plan.round(round_).is_warmup:
            return self.latest
        return self.before


def is_running(state: State) -> bool:
    """Whether the round in play has `hand_in`, and can still take results."""
    return state.waits_for_runs and state.phase in ("open", "paused")


def require_round_ahead(plan: Plan, state: State) -> None:
    """Raises `ArenaError` unless a program that is handed in now could ever play."""
    if state.has_ended:
        raise ArenaError(f"{state.in_words}.", "TOURNAMENT_OVER")
    if any(each.is_hand_in for each in plan.rounds[state.round :]):
        return
    if not any(each.is_hand_in for each in plan.rounds):
        raise ArenaError(
            "This tournament has no round with `hand_in`. Play it with `arena play`.", "CONFLICT"
        )
    if not (is_running(state) and plan.round(state.round).is_warmup):
        raise ArenaError("It is too late: the last round with `hand_in` has opened.", "CONFLICT")


def first_runs(
    plan: Plan, state: State, entrants: Sequence[Entrant], programs: Mapping[int, Versions]
) -> list[EpisodeId]:
    """Every first attempt that the round in play calls for. They go drop by drop, so that all keep pace."""
    numbers = []
    for entrant in entrants:
        playing = programs.get(entrant.number, Versions()).playing(plan, state.round)
        if playing is not None and entrant.name not in state.disqualified:
            numbers.append(entrant.number)
    drops = range(1, plan.round(state.round).drops + 1)
    return [EpisodeId(state.round, drop, number) for drop in drops for number in numbers]


def due(plan: Plan, state: State, finished: int, unfinished: int, now: float) -> Move | None:
    """Seal an open round whose runs are all done, though a warm-up not before its deadline.

    With runs unfinished at the deadline it stays open, and is marked as overdue. With `live_scores`, new
    results bring new standings.
    """
    is_late = now >= state.deadlines[-1]
    if not unfinished and (is_late or not plan.round(state.round).is_warmup):
        return moves.seal(state, state.round, now)
    if is_late != state.overdue:
        return Move(replace(state, overdue=is_late))
    spec = plan.round(state.round)
    enough = max(1, state.entrants * spec.drops / _MOST_LIVE_STANDINGS)
    if spec.live_scores and finished - state.live_results >= enough:
        return Move(replace(state, live_results=finished))
    return None
