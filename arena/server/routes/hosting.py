"""The host's routes."""

import asyncio

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.server.access import new_token, require_host
from arena.server.messages import read_body, respond
from arena.server.services import services
from arena.store.keys import secret_hash
from arena.tournament import state as moves
from arena.tournament.plan import draw_up
from arena.wire.hosting import Created, EntrantSpec, Invitation, TournamentSpec


async def create(request: Request) -> Response:
    require_host(request)
    arena = services(request)
    spec = await read_body(request, TournamentSpec)
    moves.require_name(spec.name)
    plan, drops = await asyncio.to_thread(draw_up, spec, arena.catalogue, await arena.redis.now())
    await arena.tournaments.create(plan, drops)
    return respond(Created(plan.id, plan.commitment))


async def invite(request: Request) -> Response:
    require_host(request)
    arena = services(request)
    plan = await arena.records.plan(request.path_params["id"])
    spec = await read_body(request, EntrantSpec)
    token = new_token("entrant")
    await arena.director.make(plan, lambda look: moves.enrol(look.state, spec.name, secret_hash(token)))
    return respond(Invitation(spec.name, token))


async def start(request: Request) -> Response:
    require_host(request)
    arena = services(request)
    plan = await arena.records.plan(request.path_params["id"])
    # First, so that no crash can leave a deadline that nobody watches.
    await arena.tournaments.set_unfinished(plan.id, True)
    move = await arena.director.make(plan, lambda look: moves.start(plan, look.state, look.now))
    return respond(moves.describe(plan, move.state))


ROUTES = [
    Route("/tournaments", create, methods=["POST"]),
    Route("/tournaments/{id}/entrants", invite, methods=["POST"]),
    Route("/tournaments/{id}/start", start, methods=["POST"]),
]
