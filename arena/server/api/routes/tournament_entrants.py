"""The routes about entrants: the host's, joining, and an entrant's view of its own attempts."""

from typing import Annotated

from msgspec import Meta, Struct

from arena.server.api.auth import require_entrant
from arena.server.api.bodies import Call
from arena.server.api.endpoint import Routes
from arena.server.api.uploads import read_upload
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.tournaments.attempts import own_attempts
from arena.tournament import entrants
from arena.tournament.attendance import attendance
from arena.tournament.events import describe
from arena.tournament.plan import Plan
from arena.tournament.roster import read_roster, tokens_csv
from arena.wire.entrants import Attendance, Disqualification, Renamed, Renaming
from arena.wire.hosting import EntrantSpec, Invitation, Invitations, Joining, Roster, TournamentInfo
from arena.wire.uploads import RosterFile, RosterTokens
from arena.wire.warmups import OwnAttempts


class AttendanceQuery(Struct, frozen=True):
    idle_s: Annotated[float, Meta(ge=0, description="Stuck after so long without a step")] = 300


routes = Routes()


@routes.add("POST /tournaments/{id}/join", "Enter with a join code", access="anyone")
async def join(call: Call, plan: Plan, body: Joining) -> Invitation:
    token = await call.services.entrants.join(plan, body.code, body.name, body.request_id)
    return Invitation(body.name, token)


@routes.add("GET /tournaments/{id}/attempts", "An entrant's own attempts in the warm-ups", access="entrant")
async def attempts(call: Call, plan: Plan) -> OwnAttempts:
    entrant, look = await require_entrant(call, plan)
    return await own_attempts(call.services.repository.episodes, plan, look, entrant)


@routes.add("GET /tournaments/{id}/entrants", "The entrants, and who is stuck or absent", access="host")
async def list_entrants(call: Call, plan: Plan, query: AttendanceQuery) -> Attendance:
    store = call.services.tournaments
    look = await store.look(plan.id, progress=True)
    return attendance(plan, look.state, await store.entrants(plan.id), look.progress, look.now, query.idle_s)


@routes.add("POST /tournaments/{id}/entrants", "Invite an entrant", access="host")
async def invite(call: Call, plan: Plan, body: EntrantSpec) -> Invitation:
    return (await call.services.entrants.invite(plan, Roster((body.name,))))[0]


@routes.add("POST /tournaments/{id}/roster", "Invite many entrants", access="host")
async def invite_all(call: Call, plan: Plan, body: Roster) -> Invitations:
    return Invitations(await call.services.entrants.invite(plan, body))


@routes.add(
    "POST /tournaments/{id}/roster/file", "Invite the entrants in a CSV file or workbook", access="host"
)
async def invite_from_file(call: Call, plan: Plan, body: RosterFile) -> RosterTokens:
    notes: list[str] = []
    grid = await run_cpu_bound(call.caller, HEAVY, lambda: read_upload(body.file, body.reading, notes))
    roster = read_roster(grid, body.column, headed=body.reading.header_row != 0)
    invitations = await call.services.entrants.invite(plan, roster)
    return RosterTokens(invitations, tokens_csv(grid, invitations).decode(), notes)


@routes.add("POST /tournaments/{id}/replace-token", "Give an entrant a new token", access="host")
async def replace_token(call: Call, plan: Plan, body: EntrantSpec) -> Invitation:
    return await call.services.entrants.replace_token(plan, body.name)


@routes.add("POST /tournaments/{id}/rename", "Rename an entrant", access="host")
async def rename(call: Call, plan: Plan, body: Renaming) -> Renamed:
    await call.services.entrants.rename(plan, body.name, body.new_name)
    return Renamed(body.new_name)


@routes.add("POST /tournaments/{id}/erase-name", "Erase an entrant's name and roster row", access="host")
async def erase_name(call: Call, plan: Plan, body: EntrantSpec) -> Renamed:
    new_name = await call.services.entrants.erase_name(plan, body.name)
    await call.services.housekeeping.note_erasure()
    return Renamed(new_name)


@routes.add("POST /tournaments/{id}/disqualify", "Disqualify an entrant", access="host")
async def disqualify(call: Call, plan: Plan, body: Disqualification) -> TournamentInfo:
    services = call.services
    await services.entrants.rule_on(
        plan, body.name, lambda look, entrant: entrants.disqualify(look.state, entrant, body.reason, look.now)
    )
    # It may have been the last one that the round was waiting for.
    await services.director.advance(plan.id)
    return describe(plan, (await services.tournaments.look(plan.id)).state)


@routes.add("POST /tournaments/{id}/reinstate", "Reinstate an entrant", access="host")
async def reinstate(call: Call, plan: Plan, body: EntrantSpec) -> TournamentInfo:
    move = await call.services.entrants.rule_on(
        plan, body.name, lambda look, entrant: entrants.reinstate(look.state, entrant, look.now)
    )
    return describe(plan, move.state)
