"""The routes that anyone may read."""

import asyncio

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.server.messages import respond
from arena.server.services import Services, services
from arena.tournament.state import describe
from arena.wire.hosting import TournamentInfo, TournamentList

_MOST_LISTED = 200


async def tournaments(request: Request) -> Response:
    arena = services(request)
    newest = await arena.tournaments.newest(_MOST_LISTED)
    return respond(TournamentList(await asyncio.gather(*(_info(arena, each) for each in newest))))


async def tournament(request: Request) -> Response:
    return respond(await _info(services(request), request.path_params["id"]))


async def standings(request: Request) -> Response:
    arena = services(request)
    plan = await arena.records.plan(request.path_params["id"])
    return respond((await arena.boards.snapshot(plan)).standings)


async def _info(arena: Services, tournament_id: str) -> TournamentInfo:
    plan = await arena.records.plan(tournament_id)
    return describe(plan, (await arena.tournaments.look(plan.id)).state)


ROUTES = [
    Route("/tournaments", tournaments),
    Route("/tournaments/{id}", tournament),
    Route("/tournaments/{id}/standings", standings),
]
