"""An entrant's attempts in the warm-ups, and what the quotas leave it."""

import asyncio
from collections.abc import Mapping

from arena.store.episodes import EpisodeStore
from arena.store.tournaments import Look
from arena.tournament.attempts import DAY_S, attempt_to_outlast, attempts_left
from arena.tournament.leaderboard import warmups_opened
from arena.tournament.plan import EpisodeId, Plan
from arena.tournament.state import Entrant
from arena.wire.warmups import Allowance, Attempt, OwnAttempts

_MOST_LISTED_AT_A_DROP = 50


async def next_due(
    store: EpisodeStore, plan: Plan, round_: int, entrant: int, used: Mapping[int, int], now: float
) -> dict[int, float]:
    """For each drop at which `attempts_per_day` allows no attempt now, when it will. `used` is by drop."""
    due = {}
    for drop, count in used.items():
        attempt = attempt_to_outlast(plan.round(round_), count)
        if attempt is None:
            continue
        started_at = await store.started_at(plan.id, EpisodeId(round_, drop, entrant, attempt))
        if started_at is not None and now < started_at + DAY_S:
            due[drop] = started_at + DAY_S
    return due


async def own_attempts(store: EpisodeStore, plan: Plan, look: Look, entrant: Entrant) -> OwnAttempts:
    allowances, episodes = [], []
    for round_ in warmups_opened(plan, look.state):
        spec = plan.round(round_)
        bests = {each.drop: each for each in await store.bests(plan, round_, entrant.number)}
        used = {drop: each.attempts for drop, each in bests.items()}
        due = await next_due(store, plan, round_, entrant.number, used, look.now)
        for drop in range(1, spec.drops + 1):
            count = used.get(drop, 0)
            left = attempts_left(spec, count)
            next_at = None if left == 0 else due.get(drop)
            best = bests[drop].score if drop in bests else None
            allowances.append(
                Allowance(round=round_, drop=drop, used=count, left=left, next_at=next_at, best=best)
            )
            for attempt in range(1, count + 1)[-_MOST_LISTED_AT_A_DROP:]:
                episodes.append(EpisodeId(round_, drop, entrant.number, attempt))
    attempts = await asyncio.gather(*(_attempt(store, plan, each) for each in episodes))
    return OwnAttempts(name=entrant.name, drops=allowances, attempts=attempts)


async def _attempt(store: EpisodeStore, plan: Plan, episode: EpisodeId) -> Attempt:
    result = await store.result(plan.id, episode)
    return Attempt(
        round=episode.round,
        drop=episode.drop,
        attempt=episode.attempt,
        started_at=await store.started_at(plan.id, episode) or 0.0,
        score=None if result is None else result.grade.score,
    )
