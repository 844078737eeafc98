"""From a tournament's state and results to its board, for the server and the audit alike."""

from collections.abc import Sequence

from msgspec.structs import replace

from arena.tournament.plan import Plan
from arena.tournament.standings import EpisodeResult, Shown, rank_results, with_unrevealed
from arena.tournament.state import State
from arena.wire.hosting import Standings


def board(
    plan: Plan, state: State, names: Sequence[str], results: Sequence[EpisodeResult], rounds: int
) -> Standings:
    """Ranked on the first so many `rounds`. Later closed rounds add only what spectators saw of them live.

    Entrant 1 is `names[0]`. The disqualified are left out, so they move nobody's rank or range.
    """
    competing = [(number, name) for number, name in enumerate(names, 1) if name not in state.disqualified]
    places = {number: place for place, (number, _) in enumerate(competing, 1)}
    ranked = state.counted(plan, rounds)
    rows = rank_results(
        [name for _, name in competing],
        ranked,
        (replace(each, entrant=places[each.entrant]) for each in results if each.entrant in places),
    )
    held_back = set(state.counted(plan, state.closed)) - set(ranked)
    shown = (
        Shown(names[each.entrant - 1], each.grade.check_score, True)
        for each in results
        if (each.round, each.drop) in held_back and each.entrant in places
    )
    standings = Standings(state.phase == "over", rows, tuple(ranked), len(ranked))
    return with_unrevealed(standings, len(held_back), shown)
