"""Replays of a tournament's episodes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from msgspec.structs import replace

from arena.episode.replay import Playback
from arena.server.api.bodies import Call
from arena.server.api.endpoint import Routes
from arena.server.services import Services
from arena.tournament.plan import EpisodeId, Plan, Slot, slots
from arena.wire.errors import ArenaError, quoted
from arena.wire.replays import Replay, ReplayQuery, Scene, SceneQuery

T = TypeVar("T")

# One thread of their own, so that a crowd at the replays cannot take the threads that steps are played on.
_THREAD = ThreadPoolExecutor(1, "arena-replays")

routes = Routes()


@routes.add("GET /tournaments/{id}/replays", "An episode's steps", access="published")
async def replay(call: Call, plan: Plan, query: ReplayQuery) -> Replay:
    played = (await _playback(call.services, plan, query)).replay
    if not plan.round(query.round).is_warmup:
        return played
    entrant = await call.services.tournaments.entrant_named(plan.id, query.entrant)
    bests = await call.services.repository.episodes.bests(plan, query.round, entrant.number)
    return replace(played, attempts=sum(each.attempts for each in bests if each.drop == query.drop))


@routes.add("GET /tournaments/{id}/replays/scene", "An episode's table at one step", access="published")
async def scene(call: Call, plan: Plan, query: SceneQuery) -> Scene:
    playback = await _playback(call.services, plan, query)
    return await _in_thread(lambda: playback.scene(query))


async def _playback(services: Services, plan: Plan, query: ReplayQuery) -> Playback:
    slot = query.round, query.drop
    if slot not in slots(plan.rounds):
        raise ArenaError(f"This tournament has no drop {query.drop} in round {query.round}.", "NOT_FOUND")
    state = (await services.tournaments.look(plan.id)).state
    key = plan.id, state.amendments, state.renamings, query.entrant, slot, query.attempt
    return await services.playbacks.get(
        key, lambda: _load(services, plan, query.entrant, slot, query.attempt)
    )


async def _load(services: Services, plan: Plan, name: str, slot: Slot, attempt: int) -> Playback:
    entrant = next((each for each in await services.tournaments.entrants(plan.id) if each.name == name), None)
    if entrant is None:
        raise ArenaError(f"This tournament has no entrant called {quoted(name)}.", "NOT_FOUND")
    entries = await services.repository.entries(plan, EpisodeId(*slot, entrant.number, attempt))
    dealt = await services.repository.judged(plan, slot)
    return await _in_thread(lambda: Playback(name, dealt, entries or ()))


def _in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    return asyncio.get_running_loop().run_in_executor(_THREAD, work)
