"""The host's routes, and the one by which an entrant joins."""

import asyncio
from collections.abc import Callable, Sequence

from arena.server.api.bodies import Call
from arena.server.api.endpoint import Routes
from arena.server.tokens import join_code_hash, new_join_code, new_token
from arena.server.tournaments.amendments import rejudge
from arena.store.keys import secret_hash
from arena.store.tournaments import Look
from arena.tournament import entrants
from arena.tournament import state as moves
from arena.tournament.events import describe
from arena.tournament.plan import Plan, draw_up, warnings
from arena.wire import hosting as wire

Decide = Callable[[Look], moves.Move]

routes = Routes()


@routes.add("POST /tournaments", "Create a tournament", access="host")
async def create(call: Call, body: wire.TournamentSpec) -> wire.Created:
    services = call.services
    entrants.require_name(body.name)
    now = await services.redis.now()
    # Judged before anything is stored, and by the time at which it was asked for: dealing can take a while.
    moves.schedule(moves.State(), body.starts_at, now)
    await services.catalogue.catch_up()
    plan, drops = await asyncio.to_thread(draw_up, body, services.catalogue, now)
    await services.tournaments.create(plan, drops)
    code = None
    if body.join_code:
        code = (await offer_join_code(call, plan)).join_code
    if body.starts_at is not None:
        await _move_and_advance(call, plan, lambda look: moves.schedule(look.state, body.starts_at, now))
    await services.tournaments.enlist(plan)
    return wire.Created(plan.id, plan.commitment, code, warnings(plan, services.catalogue))


@routes.add("POST /tournaments/{id}/join", "Enter with a join code", access="anyone")
async def join(call: Call, plan: Plan, body: wire.Joining) -> wire.Invitation:
    return wire.Invitation(body.name, await call.services.director.join(plan, body.code, body.name))


@routes.add("POST /tournaments/{id}/entrants", "Invite an entrant", access="host")
async def invite(call: Call, plan: Plan, body: wire.EntrantSpec) -> wire.Invitation:
    return (await _invite(call, plan, [body.name]))[0]


@routes.add("POST /tournaments/{id}/roster", "Invite many entrants", access="host")
async def invite_all(call: Call, plan: Plan, body: wire.Roster) -> wire.Invitations:
    return wire.Invitations(await _invite(call, plan, body.names))


@routes.add("POST /tournaments/{id}/join-code", "Offer a new join code", access="host")
async def offer_join_code(call: Call, plan: Plan) -> wire.JoinCode:
    code = new_join_code()
    await _move(call, plan, lambda look: entrants.set_join_code(look.state, join_code_hash(code), look.now))
    return wire.JoinCode(code)


@routes.add("POST /tournaments/{id}/join-code/withdraw", "Withdraw the join code", access="host")
async def withdraw_join_code(call: Call, plan: Plan) -> wire.TournamentInfo:
    return await _move(call, plan, lambda look: entrants.set_join_code(look.state, None, look.now))


@routes.add("POST /tournaments/{id}/replace-token", "Give an entrant a new token", access="host")
async def replace_token(call: Call, plan: Plan, body: wire.EntrantSpec) -> wire.Invitation:
    entrant = await call.services.tournaments.entrant_named(plan.id, body.name)
    token = new_token("entrant")
    hashed = secret_hash(token)
    await _move(call, plan, lambda look: entrants.replace_token(look.state, entrant, hashed, look.now))
    return wire.Invitation(entrant.name, token)


@routes.add("POST /tournaments/{id}/disqualify", "Disqualify an entrant", access="host")
async def disqualify(call: Call, plan: Plan, body: wire.EntrantSpec) -> wire.TournamentInfo:
    name = (await call.services.tournaments.entrant_named(plan.id, body.name)).name
    return await _move_and_advance(call, plan, lambda look: entrants.disqualify(look.state, name, look.now))


@routes.add("POST /tournaments/{id}/reinstate", "Reinstate an entrant", access="host")
async def reinstate(call: Call, plan: Plan, body: wire.EntrantSpec) -> wire.TournamentInfo:
    name = (await call.services.tournaments.entrant_named(plan.id, body.name)).name
    return await _move(call, plan, lambda look: entrants.reinstate(look.state, name, look.now))


@routes.add("POST /tournaments/{id}/schedule", "Set or clear the time of the start", access="host")
async def schedule(call: Call, plan: Plan, body: wire.Schedule) -> wire.TournamentInfo:
    return await _move_and_advance(
        call, plan, lambda look: moves.schedule(look.state, body.starts_at, look.now)
    )


@routes.add("POST /tournaments/{id}/start", "Open the first round", access="host")
async def start(call: Call, plan: Plan) -> wire.TournamentInfo:
    return await _move_and_advance(call, plan, lambda look: moves.start(plan, look.state, look.now))


@routes.add("POST /tournaments/{id}/pause", "Stop the round's clock", access="host")
async def pause(call: Call, plan: Plan) -> wire.TournamentInfo:
    return await _move(call, plan, lambda look: moves.pause(look.state, look.now))


@routes.add("POST /tournaments/{id}/resume", "Start the round's clock again", access="host")
async def resume(call: Call, plan: Plan) -> wire.TournamentInfo:
    return await _move_and_advance(call, plan, lambda look: moves.resume(look.state, look.now))


@routes.add("POST /tournaments/{id}/extend", "Move the round's deadline", access="host")
async def extend(call: Call, plan: Plan, body: wire.Extension) -> wire.TournamentInfo:
    return await _move(call, plan, lambda look: moves.extend(look.state, body.seconds, look.now))


@routes.add("POST /tournaments/{id}/close-round", "Close the round now", access="host")
async def close_round(call: Call, plan: Plan, body: wire.Closing) -> wire.TournamentInfo:
    return await _move_and_advance(call, plan, lambda look: moves.seal(look.state, body.round, look.now))


@routes.add("POST /tournaments/{id}/reveal", "Reveal the true standings", access="host")
async def reveal(call: Call, plan: Plan) -> wire.TournamentInfo:
    return await _move(call, plan, lambda look: moves.reveal(look.state, look.now))


@routes.add("POST /tournaments/{id}/cancel", "Cancel the tournament", access="host")
async def cancel(call: Call, plan: Plan) -> wire.TournamentInfo:
    return await _move(call, plan, lambda look: moves.cancel(look.state, look.now))


@routes.add("POST /tournaments/{id}/amendments/preview", "What a rejudge would change", access="host")
async def preview(call: Call, plan: Plan, body: wire.AmendmentSpec) -> wire.Rejudged:
    services = call.services
    return await rejudge(services.repository, services.boards, services.director, plan, body, apply=False)


@routes.add("POST /tournaments/{id}/amendments", "Rejudge a drop", access="host")
async def amend(call: Call, plan: Plan, body: wire.AmendmentSpec) -> wire.Rejudged:
    services = call.services
    return await rejudge(services.repository, services.boards, services.director, plan, body, apply=True)


async def _move(call: Call, plan: Plan, decide: Decide) -> wire.TournamentInfo:
    move = await call.services.director.make(plan, decide)
    return describe(plan, move.state)


async def _move_and_advance(call: Call, plan: Plan, decide: Decide) -> wire.TournamentInfo:
    """Make a move that can bring others due, and answer once those are made too."""
    services = call.services
    # First, so that no crash can leave a deadline that nobody watches.
    await services.tournaments.set_unfinished(plan.id, True)
    await services.director.make(plan, decide)
    await services.director.advance(plan.id)
    return describe(plan, (await services.tournaments.look(plan.id)).state)


async def _invite(call: Call, plan: Plan, names: Sequence[str]) -> list[wire.Invitation]:
    invitations = [wire.Invitation(name, new_token("entrant")) for name in names]
    newcomers = [(each.name, secret_hash(each.token)) for each in invitations]
    await _move(call, plan, lambda look: entrants.enrol(look.state, newcomers, look.now))
    return invitations
