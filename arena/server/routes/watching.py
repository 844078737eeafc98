"""The routes that anyone may read."""

import asyncio

from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.server.access import require_host
from arena.server.messages import respond
from arena.server.services import Services, services
from arena.tournament.events import describe
from arena.wire.errors import ArenaError, unknown
from arena.wire.hosting import Standings, TournamentInfo, TournamentList

_MOST_LISTED = 200
_VIEWS = ("public", "host")


async def tournaments(request: Request) -> Response:
    arena = services(request)
    newest = await arena.tournaments.newest(_MOST_LISTED)
    return respond(TournamentList(await asyncio.gather(*(_info(arena, each) for each in newest))))


async def tournament(request: Request) -> Response:
    return respond(await _info(services(request), request.path_params["id"]))


async def standings(request: Request) -> Response:
    arena, query = services(request), request.query_params
    if query.get("view", "public") != "public" or "amendments" in query:
        return respond(await standings_asked_for(request))
    plan = await arena.records.plan(request.path_params["id"])
    return Response(await arena.boards.public_json(plan), media_type="application/json")


async def standings_asked_for(request: Request) -> Standings:
    """`?view=host` is the true board, and `?amendments=N` takes only the first N amendments into account."""
    arena, view = services(request), request.query_params.get("view", "public")
    if view not in _VIEWS:
        raise ArenaError(unknown("view", view, _VIEWS))
    if view == "host":
        require_host(request)
    plan = await arena.records.plan(request.path_params["id"])
    look = await arena.tournaments.look(plan.id, progress=True)
    made = look.state.amendments
    wanted = request.query_params.get("amendments", str(len(made)))
    if wanted not in map(str, range(len(made) + 1)):
        raise ArenaError(f"`amendments` is a number from 0 to {len(made)}.")
    state = replace(look.state, amendments=made[: int(wanted)])
    board = await (arena.boards.true if view == "host" else arena.boards.public)(plan, state, look.progress)
    return Standings(board.final and state == look.state, board.standings, board.drops, board.check_drops)


async def _info(arena: Services, tournament_id: str) -> TournamentInfo:
    plan = await arena.records.plan(tournament_id)
    return describe(plan, (await arena.tournaments.look(plan.id)).state)


ROUTES = [
    Route("/tournaments", tournaments),
    Route("/tournaments/{id}", tournament),
    Route("/tournaments/{id}/standings", standings),
]
