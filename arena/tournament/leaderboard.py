"""The leaderboard of a tournament's warm-ups, which is apart from its standings."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.tournament.plan import Plan
from arena.tournament.standings import EpisodeResult, ranks_of
from arena.tournament.state import State
from arena.wire.warmups import Leaderboard, LeaderboardRow


class Best(Struct, frozen=True, kw_only=True):
    """An entrant's attempts at one drop of a warm-up. `score` is None until one of them has ended."""

    entrant: int
    round: int
    drop: int
    attempts: int
    score: float | None


def warmups_opened(plan: Plan, state: State) -> list[int]:
    return [number for number in range(1, state.round + 1) if plan.round(number).is_warmup]


def with_results(bests: Iterable[Best], results: Iterable[EpisodeResult]) -> list[Best]:
    """`bests` with the scores of some attempts that they already count as begun."""
    by_drop = {(each.entrant, each.round, each.drop): each for each in bests}
    for result in results:
        key = result.entrant, result.round, result.drop
        if key in by_drop:
            by_drop[key] = replace(by_drop[key], score=max(result.grade.score, by_drop[key].score or 0.0))
    return list(by_drop.values())


def leaderboard(
    plan: Plan, state: State, names: Sequence[str], rounds: Sequence[int], bests: Iterable[Best]
) -> Leaderboard:
    """Over the `bests` of these `rounds`. Entrant 1 is `names[0]`, and the disqualified are left out."""
    drops = max(1, sum(plan.round(number).drops for number in rounds))
    by_entrant: dict[int, list[Best]] = defaultdict(list)
    for each in bests:
        by_entrant[each.entrant].append(each)
    competing = {
        name: by_entrant[number] for number, name in enumerate(names, 1) if name not in state.disqualified
    }
    scores = [math.fsum(each.score or 0.0 for each in own) / drops for own in competing.values()]
    rows = [
        LeaderboardRow(rank=rank, name=name, score=score, attempts=sum(each.attempts for each in own))
        for (name, own), score, rank in zip(competing.items(), scores, ranks_of(scores), strict=True)
    ]
    rows.sort(key=lambda row: (row.rank, row.attempts == 0, row.attempts, row.name))
    return Leaderboard(standings=rows, rounds=list(rounds))
