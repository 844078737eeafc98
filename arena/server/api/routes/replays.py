"""Replays of a tournament's episodes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.episode.replay import Playback
from arena.server.api.auth import require_published
from arena.server.api.bodies import respond
from arena.server.services import Services, services
from arena.tournament.plan import Plan, Slot, slots
from arena.wire.errors import ArenaError, one_line, quoted
from arena.wire.replays import ReplayQuery, SceneQuery

T = TypeVar("T")

# One thread of their own, so that a crowd at the replays cannot take the threads that steps are played on.
_THREAD = ThreadPoolExecutor(1, "arena-replays")


async def replay(request: Request) -> Response:
    return respond((await _playback(request, _read_query(request, ReplayQuery))).replay)


async def scene(request: Request) -> Response:
    query = _read_query(request, SceneQuery)
    playback = await _playback(request, query)
    return respond(await _aside(lambda: playback.scene(query)))


async def _playback(request: Request, query: ReplayQuery) -> Playback:
    arena = services(request)
    plan = await arena.repository.plan(request.path_params["id"])
    await require_published(request, plan)
    slot = query.round, query.drop
    if slot not in slots(plan.rounds):
        raise ArenaError(f"This tournament has no drop {query.drop} in round {query.round}.", "NOT_FOUND")
    amendments = (await arena.tournaments.look(plan.id)).state.amendments
    key = plan.id, amendments, query.entrant, slot
    return await arena.playbacks.get(key, lambda: _load(arena, plan, query.entrant, slot))


async def _load(arena: Services, plan: Plan, name: str, slot: Slot) -> Playback:
    entrant = next((each for each in await arena.tournaments.entrants(plan.id) if each.name == name), None)
    if entrant is None:
        raise ArenaError(f"This tournament has no entrant called {quoted(name)}.", "NOT_FOUND")
    entries = await arena.repository.entries(plan, entrant.number, slot)
    dealt = await arena.repository.judged(plan, slot)
    return await _aside(lambda: Playback(name, dealt, entries or ()))


def _aside(work: Callable[[], T]) -> asyncio.Future[T]:
    return asyncio.get_running_loop().run_in_executor(_THREAD, work)


def _read_query(request: Request, kind: type[T]) -> T:
    fields: dict[str, object] = dict(request.query_params)
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ArenaError(f"In the URL's query: {one_line(str(error).replace('$.', ''))}.") from None


ROUTES = [
    Route("/tournaments/{id}/replays", replay),
    Route("/tournaments/{id}/replays/scene", scene),
]
