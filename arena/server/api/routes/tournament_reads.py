"""The routes that anyone may read."""

import asyncio
from functools import partial

from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from arena.server.api.auth import require_host, require_published
from arena.server.api.bodies import respond
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.services import Services, services
from arena.server.tournaments import export
from arena.store.tournaments import Look
from arena.tournament import spreadsheets
from arena.tournament.events import describe
from arena.tournament.plan import Plan
from arena.tournament.standings import compare
from arena.wire.errors import ArenaError, unknown
from arena.wire.hosting import History, Standings, TournamentInfo, TournamentList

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
    plan = await arena.repository.plan(request.path_params["id"])
    return Response(await arena.boards.public_json(plan), media_type="application/json")


async def standings_asked_for(request: Request) -> Standings:
    """`?view=host` is the true board, and `?amendments=N` takes only the first N amendments into account."""
    arena, view = services(request), request.query_params.get("view", "public")
    if view not in _VIEWS:
        raise ArenaError(unknown("view", view, _VIEWS))
    if view == "host":
        require_host(request)
    plan = await arena.repository.plan(request.path_params["id"])
    look = await arena.tournaments.look(plan.id, progress=True)
    made = look.state.amendments
    wanted = request.query_params.get("amendments", str(len(made)))
    if wanted not in map(str, range(len(made) + 1)):
        raise ArenaError(f"`amendments` is a number from 0 to {len(made)}.")
    state = replace(look.state, amendments=made[: int(wanted)])
    board = await (arena.boards.true if view == "host" else arena.boards.public)(plan, state, look.progress)
    return Standings(board.final and state == look.state, board.standings, board.drops, board.check_drops)


async def _info(arena: Services, tournament_id: str) -> TournamentInfo:
    plan = await arena.repository.plan(tournament_id)
    return describe(plan, (await arena.tournaments.look(plan.id)).state)


async def standings_csv(request: Request) -> Response:
    file = await run_cpu_bound(HEAVY, partial(spreadsheets.standings_csv, await standings_asked_for(request)))
    return Response(file, headers=_saved_as(request, "standings.csv"), media_type="text/csv")


async def standings_parquet(request: Request) -> Response:
    file = await run_cpu_bound(
        HEAVY, partial(spreadsheets.standings_parquet, await standings_asked_for(request))
    )
    headers = _saved_as(request, "standings.parquet")
    return Response(file, headers=headers, media_type="application/vnd.apache.parquet")


async def head_to_head(request: Request) -> Response:
    standings = await standings_asked_for(request)
    return await run_cpu_bound(HEAVY, lambda: respond(compare(standings)))


async def history(request: Request) -> Response:
    arena = services(request)
    plan = await arena.repository.plan(request.path_params["id"])
    look = await arena.tournaments.look(plan.id)
    return respond(History(await arena.tournaments.history(plan.id, look.acts)))


async def seeds(request: Request) -> Response:
    plan, _ = await _published(request)
    return respond(await export.seeds(services(request), plan))


async def episodes(request: Request) -> Response:
    lines = (each + b"\n" async for each in export.episodes(services(request), *await _published(request)))
    return StreamingResponse(
        lines, headers=_saved_as(request, "episodes.jsonl"), media_type="application/jsonl"
    )


async def full_export(request: Request) -> Response:
    arena, (plan, look) = services(request), await _published(request)
    pieces = export.export(arena, plan, look, await export.head(arena, plan, look))
    return StreamingResponse(pieces, headers=_saved_as(request, "export.json"), media_type="application/json")


async def _published(request: Request) -> tuple[Plan, Look]:
    arena = services(request)
    plan = await arena.repository.plan(request.path_params["id"])
    await require_published(request, plan)
    return plan, await arena.tournaments.look(plan.id, progress=True)


def _saved_as(request: Request, name: str) -> dict[str, str]:
    """The id is hex by now: it has named a tournament."""
    disposition = f'attachment; filename="{request.path_params["id"]}-{name}"'
    return {"Content-Disposition": disposition, "X-Content-Type-Options": "nosniff"}


ROUTES = [
    Route("/tournaments", tournaments),
    Route("/tournaments/{id}", tournament),
    Route("/tournaments/{id}/standings", standings),
    Route("/tournaments/{id}/standings.csv", standings_csv),
    Route("/tournaments/{id}/standings.parquet", standings_parquet),
    Route("/tournaments/{id}/head-to-head", head_to_head),
    Route("/tournaments/{id}/history", history),
    Route("/tournaments/{id}/seeds", seeds),
    Route("/tournaments/{id}/episodes.jsonl", episodes),
    Route("/tournaments/{id}/export", full_export),
]
