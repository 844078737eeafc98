"""The host's routes for a tournament as a whole: creating it, its clock, rejudging and deleting it."""

from collections.abc import Callable

from arena.server.api.bodies import Call
from arena.server.api.endpoint import Routes
from arena.server.tokens import join_code_hash, new_join_code
from arena.server.tournaments.amendments import rejudge
from arena.server.tournaments.creation import deal_tournament
from arena.store.tournaments import Look
from arena.tournament import entrants, moves
from arena.tournament.events import describe
from arena.tournament.names import require_name
from arena.tournament.plan import Plan, warnings
from arena.tournament.rounds import naming_key
from arena.tournament.state import Move, State
from arena.wire import hosting as wire
from arena.wire.announcements import Announcement, AnnouncementSpec

Decide = Callable[[Look], Move]

routes = Routes()


@routes.add("POST /tournaments", "Create a tournament", access="host")
async def create(call: Call, body: wire.TournamentSpec) -> wire.Created:
    services = call.services
    with naming_key("name"):
        require_name(body.name)
    now = await services.redis.now()
    # Judged before anything is stored, and by the time at which it was asked for: dealing can take a while.
    with naming_key("starts_at"):
        moves.schedule(State(), body.starts_at, now)
    await services.catalogue.catch_up()
    dealing = deal_tournament(body, services.catalogue, services.series.store, services.limiter.pool, now)
    plan, drops = await call.caller.unless_left(dealing)
    await services.tournaments.create(plan, drops)
    if body.unlisted:
        await set_listing(call, plan, wire.Listing(unlisted=True))
    if plan.series is not None:
        await services.series.spread(plan.series)
    code = None
    if body.join_code:
        code = (await offer_join_code(call, plan)).join_code
    if body.starts_at is not None:
        await _move_and_advance(call, plan, lambda look: moves.schedule(look.state, body.starts_at, now))
    await services.tournaments.enlist(plan)
    return wire.Created(plan.id, plan.commitment, code, warnings(plan, services.catalogue))


@routes.add("POST /tournaments/{id}/join-code", "Offer a new join code", access="host")
async def offer_join_code(call: Call, plan: Plan) -> wire.JoinCode:
    code = new_join_code()
    await _move(call, plan, lambda look: entrants.set_join_code(look.state, join_code_hash(code), look.now))
    return wire.JoinCode(code)


@routes.add("POST /tournaments/{id}/join-code/withdraw", "Withdraw the join code", access="host")
async def withdraw_join_code(call: Call, plan: Plan) -> wire.TournamentInfo:
    return await _move_and_advance(
        call, plan, lambda look: entrants.set_join_code(look.state, None, look.now)
    )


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
    info = await _move(call, plan, lambda look: moves.cancel(look.state, look.now))
    if plan.series is not None and info.round == 0:
        await call.services.series.store.release_records(plan.series, plan.id)
    return info


@routes.add("POST /tournaments/{id}/announcements", "Tell everyone something", access="host")
async def announce(call: Call, plan: Plan, body: AnnouncementSpec) -> Announcement:
    move = await call.services.director.make(
        plan, lambda look: moves.announce(look.state, body.text, look.now)
    )
    assert move.announcement is not None
    return move.announcement


@routes.add("POST /tournaments/{id}/listing", "Unlist the tournament, or list it again", access="host")
async def set_listing(call: Call, plan: Plan, body: wire.Listing) -> wire.TournamentInfo:
    return await _move(call, plan, lambda look: moves.set_unlisted(look.state, body.unlisted))


@routes.add("DELETE /tournaments/{id}", "Erase a tournament that is over or cancelled", access="host")
async def delete(call: Call, plan: Plan) -> wire.Deleted:
    await call.services.housekeeping.delete(plan)
    return wire.Deleted(plan.id)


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
