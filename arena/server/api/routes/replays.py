"""Replays of a tournament's episodes."""

from msgspec.structs import replace

from arena.episode.replay import Playback
from arena.server.api.bodies import Call
from arena.server.api.endpoint import Routes
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.tournaments.standings import pace_reading
from arena.tournament.plan import EpisodeId, Plan, Slot, slots
from arena.wire.errors import ArenaError, quoted
from arena.wire.replays import Replay, ReplayQuery, Scene, SceneQuery

routes = Routes()


@routes.add("GET /tournaments/{id}/replays", "An episode's steps", access="published")
async def replay(call: Call, plan: Plan, query: ReplayQuery) -> Replay:
    played = (await _playback(call, plan, query)).replay
    if not plan.round(query.round).is_warmup:
        return played
    entrant = await call.services.tournaments.entrant_named(plan.id, query.entrant)
    bests = await call.services.repository.episodes.bests(plan, query.round, entrant.number)
    return replace(played, attempts=sum(each.attempts for each in bests if each.drop == query.drop))


@routes.add("GET /tournaments/{id}/replays/scene", "An episode's table at one step", access="published")
async def scene(call: Call, plan: Plan, query: SceneQuery) -> Scene:
    playback = await _playback(call, plan, query)
    return await run_cpu_bound(call.caller, HEAVY, lambda: playback.scene(query))


async def _playback(call: Call, plan: Plan, query: ReplayQuery) -> Playback:
    services = call.services
    slot = query.round, query.drop
    if slot not in slots(plan.rounds):
        raise ArenaError(f"This tournament has no drop {query.drop} in round {query.round}.", "NOT_FOUND")
    state = (await services.tournaments.look(plan.id)).state
    key = plan.id, state.amendments, state.renamings, query.entrant, slot, query.attempt
    if key not in services.playbacks:
        await pace_reading(call.caller, state.entrants)
    return await services.playbacks.get(key, lambda: _load(call, plan, query.entrant, slot, query.attempt))


async def _load(call: Call, plan: Plan, name: str, slot: Slot, attempt: int) -> Playback:
    services = call.services
    entrant = next((each for each in await services.tournaments.entrants(plan.id) if each.name == name), None)
    if entrant is None:
        raise ArenaError(f"This tournament has no entrant called {quoted(name)}.", "NOT_FOUND")
    read = await services.repository.read(call.caller, plan, EpisodeId(*slot, entrant.number, attempt))
    dealt = await services.repository.judged(plan, slot)
    return await run_cpu_bound(
        call.caller, HEAVY, lambda: Playback(name, dealt, read.entries if read else ())
    )
