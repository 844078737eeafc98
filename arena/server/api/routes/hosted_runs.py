"""The routes of hosted runs: an entrant's program, the host's view and tokens, and a runner's three calls."""

from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace
from starlette.responses import Response

from arena.runner.archive import checked_hash
from arena.server.api.auth import require_entrant
from arena.server.api.bodies import Call, respond
from arena.server.api.endpoint import Routes
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.tokens import new_token
from arena.tournament.names import require_name
from arena.tournament.plan import Plan
from arena.tournament.runs import require_round_ahead
from arena.wire import hosted as wire
from arena.wire.errors import ArenaError, unknown


class QueueQuery(Struct, frozen=True):
    round: Annotated[int, Meta(ge=1, description="By default, the last with `hand_in` to open")] | None = None
    entrant: Annotated[str | None, Meta(description="Only this one's runs, with their output")] = None


routes = Routes()


@routes.add("POST /tournaments/{id}/program", "Hand in a program", access="entrant", body=wire.HandIn)
async def hand_in(call: Call, plan: Plan) -> wire.OwnProgram:
    services = call.services
    entrant, look = await require_entrant(call, plan)
    require_round_ahead(plan, look.state)
    body: wire.HandIn = await call.read_body(wire.HandIn)
    hash_ = await call.run_in_pool(partial(checked_hash, body.archive))
    await services.budgets.check_archive(len(body.archive))
    await services.programs.hand_in(plan.id, entrant.number, hash_, body.archive)
    notes = await services.run_queuer.queue_attempts(plan, entrant.number)
    return replace(await own_program(call, plan), notes=tuple(notes))


@routes.add("GET /tournaments/{id}/program", "An entrant's own program, and its runs", access="entrant")
async def own_program(call: Call, plan: Plan) -> wire.OwnProgram:
    entrant, look = await require_entrant(call, plan)
    return await call.services.run_views.own_program(plan, look, entrant)


@routes.add("GET /tournaments/{id}/runs", "The programs, and the queue of a round's runs", access="host")
async def queue(call: Call, plan: Plan, query: QueueQuery) -> wire.RunQueue:
    entrant = None
    if query.entrant is not None:
        entrant = await call.services.tournaments.entrant_named(plan.id, query.entrant)
    return await call.services.run_views.queue(plan, query.round, entrant)


@routes.add("GET /runner-tokens", "The names of the runners' tokens", access="host")
async def runner_tokens(call: Call) -> wire.RunnerTokens:
    return wire.RunnerTokens(sorted(await call.services.runner_tokens.hashes()))


@routes.add("POST /runner-tokens", "Make a token that can only run, ending any of that name", access="host")
async def new_runner_token(call: Call, body: wire.RunnerName) -> wire.RunnerToken:
    require_name(body.name)
    token = new_token("runner")
    await call.services.runner_tokens.put(body.name, token)
    return wire.RunnerToken(body.name, token)


@routes.add("POST /runner-tokens/revoke", "End a runner's token", access="host")
async def revoke_runner_token(call: Call, body: wire.RunnerName) -> wire.RunnerTokens:
    names = await call.services.runner_tokens.hashes()
    if body.name not in names:
        raise ArenaError(unknown("runner token", body.name, names), "NOT_FOUND")
    await call.services.runner_tokens.remove(body.name)
    return await runner_tokens(call)


@routes.add("POST /runs/take", "Take a run, if one is waiting", access="runner", reply=wire.Taken)
async def take(call: Call, body: wire.RunnerName) -> Response:
    taken = wire.Taken(await call.services.dispatcher.take(call.caller, body.name))
    return await run_cpu_bound(call.caller, HEAVY if taken.run else 0, partial(respond, taken))


@routes.add("POST /runs/renew", "Keep a run from being taken over", access="runner")
async def renew(call: Call, body: wire.Renewal) -> wire.Renewed:
    return wire.Renewed(await call.services.dispatcher.renew(body.id))


@routes.add("POST /runs/report", "Give a run's result", access="runner", body_limit="upload_mib")
async def report(call: Call, body: wire.RunReport) -> wire.Reported:
    return wire.Reported(await call.services.dispatcher.report(call.caller, body))
