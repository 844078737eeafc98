"""The host's routes, and the one by which an entrant joins."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.server.api.auth import join_code_hash, new_join_code, new_token, require_host
from arena.server.api.bodies import read_body, respond
from arena.server.services import services
from arena.server.tournaments.amendments import rejudge
from arena.server.tournaments.joining import join_by_code
from arena.store.keys import secret_hash
from arena.store.tournaments import Look
from arena.tournament import entrants
from arena.tournament import state as moves
from arena.tournament.events import describe
from arena.tournament.plan import Plan, draw_up, warnings
from arena.wire import hosting as wire

Decide = Callable[[Look], moves.Move]


async def create(request: Request) -> Response:
    require_host(request)
    arena = services(request)
    spec = await read_body(request, wire.TournamentSpec)
    entrants.require_name(spec.name)
    now = await arena.redis.now()
    # Judged before anything is stored, and by the time at which it was asked for: dealing can take a while.
    moves.schedule(moves.State(), spec.starts_at, now)
    await arena.catalogue.catch_up()
    plan, drops = await asyncio.to_thread(draw_up, spec, arena.catalogue, now)
    await arena.tournaments.create(plan, drops)
    code = (await offer_join_code(request, plan)).join_code if spec.join_code else None
    if spec.starts_at is not None:
        await _set_clock(request, plan, lambda look: moves.schedule(look.state, spec.starts_at, now))
    await arena.tournaments.enlist(plan)
    return respond(wire.Created(plan.id, plan.commitment, code, warnings(plan, arena.catalogue)))


async def join(request: Request) -> Response:
    plan = await services(request).repository.plan(request.path_params["id"])
    joining = await read_body(request, wire.Joining)
    token = await join_by_code(services(request).director, plan, joining.code, joining.name)
    return respond(wire.Invitation(joining.name, token))


async def invite(request: Request, plan: Plan) -> wire.Invitation:
    return (await _invite(request, plan, [(await read_body(request, wire.EntrantSpec)).name]))[0]


async def invite_all(request: Request, plan: Plan) -> wire.Invitations:
    return wire.Invitations(await _invite(request, plan, (await read_body(request, wire.Roster)).names))


async def offer_join_code(request: Request, plan: Plan) -> wire.JoinCode:
    code = new_join_code()
    await _make(
        request, plan, lambda look: entrants.set_join_code(look.state, join_code_hash(code), look.now)
    )
    return wire.JoinCode(code)


async def withdraw_join_code(request: Request, plan: Plan) -> wire.TournamentInfo:
    return await _make(request, plan, lambda look: entrants.set_join_code(look.state, None, look.now))


async def replace_token(request: Request, plan: Plan) -> wire.Invitation:
    entrant, token = await _entrant_named(request, plan), new_token("entrant")
    hashed = secret_hash(token)
    await _make(request, plan, lambda look: entrants.replace_token(look.state, entrant, hashed, look.now))
    return wire.Invitation(entrant.name, token)


async def disqualify(request: Request, plan: Plan) -> wire.TournamentInfo:
    name = (await _entrant_named(request, plan)).name
    return await _set_clock(request, plan, lambda look: entrants.disqualify(look.state, name, look.now))


async def reinstate(request: Request, plan: Plan) -> wire.TournamentInfo:
    name = (await _entrant_named(request, plan)).name
    return await _make(request, plan, lambda look: entrants.reinstate(look.state, name, look.now))


async def schedule(request: Request, plan: Plan) -> wire.TournamentInfo:
    moment = (await read_body(request, wire.Schedule)).starts_at
    return await _set_clock(request, plan, lambda look: moves.schedule(look.state, moment, look.now))


async def start(request: Request, plan: Plan) -> wire.TournamentInfo:
    return await _set_clock(request, plan, lambda look: moves.start(plan, look.state, look.now))


async def pause(request: Request, plan: Plan) -> wire.TournamentInfo:
    return await _make(request, plan, lambda look: moves.pause(look.state, look.now))


async def resume(request: Request, plan: Plan) -> wire.TournamentInfo:
    return await _set_clock(request, plan, lambda look: moves.resume(look.state, look.now))


async def extend(request: Request, plan: Plan) -> wire.TournamentInfo:
    seconds = (await read_body(request, wire.Extension)).seconds
    return await _make(request, plan, lambda look: moves.extend(look.state, seconds, look.now))


async def close_round(request: Request, plan: Plan) -> wire.TournamentInfo:
    meant = (await read_body(request, wire.Closing)).round
    return await _set_clock(request, plan, lambda look: moves.seal(look.state, meant, look.now))


async def reveal(request: Request, plan: Plan) -> wire.TournamentInfo:
    return await _make(request, plan, lambda look: moves.reveal(look.state, look.now))


async def cancel(request: Request, plan: Plan) -> wire.TournamentInfo:
    return await _make(request, plan, lambda look: moves.cancel(look.state, look.now))


async def preview(request: Request, plan: Plan) -> wire.Rejudged:
    return await rejudge(services(request), plan, await read_body(request, wire.AmendmentSpec), apply=False)


async def amend(request: Request, plan: Plan) -> wire.Rejudged:
    return await rejudge(services(request), plan, await read_body(request, wire.AmendmentSpec), apply=True)


async def _make(request: Request, plan: Plan, decide: Decide) -> wire.TournamentInfo:
    return describe(plan, (await services(request).director.make(plan, decide)).state)


async def _set_clock(request: Request, plan: Plan, decide: Decide) -> wire.TournamentInfo:
    """Make a move that can bring others due, and answer once those are made too."""
    arena = services(request)
    # First, so that no crash can leave a deadline that nobody watches.
    await arena.tournaments.set_unfinished(plan.id, True)
    await arena.director.make(plan, decide)
    await arena.director.advance(plan.id)
    return describe(plan, (await arena.tournaments.look(plan.id)).state)


async def _invite(request: Request, plan: Plan, names: Sequence[str]) -> list[wire.Invitation]:
    invitations = [wire.Invitation(name, new_token("entrant")) for name in names]
    newcomers = [(each.name, secret_hash(each.token)) for each in invitations]
    await _make(request, plan, lambda look: entrants.enrol(look.state, newcomers, look.now))
    return invitations


async def _entrant_named(request: Request, plan: Plan) -> moves.Entrant:
    name = (await read_body(request, wire.EntrantSpec)).name
    return await services(request).tournaments.entrant_named(plan.id, name)


def _for_the_host(path: str, call: Callable[[Request, Plan], Awaitable[object]]) -> Route:
    async def endpoint(request: Request) -> Response:
        require_host(request)
        return respond(
            await call(request, await services(request).repository.plan(request.path_params["id"]))
        )

    return Route(f"/tournaments/{{id}}/{path}", endpoint, methods=["POST"], name=call.__name__)


ROUTES = [
    Route("/tournaments", create, methods=["POST"]),
    Route("/tournaments/{id}/join", join, methods=["POST"]),
    _for_the_host("entrants", invite),
    _for_the_host("roster", invite_all),
    _for_the_host("join-code", offer_join_code),
    _for_the_host("join-code/withdraw", withdraw_join_code),
    _for_the_host("replace-token", replace_token),
    _for_the_host("disqualify", disqualify),
    _for_the_host("reinstate", reinstate),
    _for_the_host("schedule", schedule),
    _for_the_host("start", start),
    _for_the_host("pause", pause),
    _for_the_host("resume", resume),
    _for_the_host("extend", extend),
    _for_the_host("close-round", close_round),
    _for_the_host("reveal", reveal),
    _for_the_host("cancel", cancel),
    _for_the_host("amendments/preview", preview),
    _for_the_host("amendments", amend),
]
