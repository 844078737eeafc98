"""A tournament's results as files and matrices."""

from functools import partial

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from arena.server import publishing
from arena.server.access import require_published
from arena.server.messages import respond
from arena.server.offload import HEAVY, compute
from arena.server.routes.watching import standings_asked_for
from arena.server.services import services
from arena.store.tournaments import Look
from arena.tournament import spreadsheets
from arena.tournament.plan import Plan
from arena.tournament.standings import compare
from arena.wire.hosting import History


async def standings_csv(request: Request) -> Response:
    file = await compute(HEAVY, partial(spreadsheets.standings_csv, await standings_asked_for(request)))
    return Response(file, headers=_saved_as(request, "standings.csv"), media_type="text/csv")


async def standings_parquet(request: Request) -> Response:
    file = await compute(HEAVY, partial(spreadsheets.standings_parquet, await standings_asked_for(request)))
    headers = _saved_as(request, "standings.parquet")
    return Response(file, headers=headers, media_type="application/vnd.apache.parquet")


async def head_to_head(request: Request) -> Response:
    standings = await standings_asked_for(request)
    return await compute(HEAVY, lambda: respond(compare(standings)))


async def history(request: Request) -> Response:
    arena = services(request)
    plan = await arena.records.plan(request.path_params["id"])
    look = await arena.tournaments.look(plan.id)
    return respond(History(await arena.tournaments.history(plan.id, look.acts)))


async def seeds(request: Request) -> Response:
    plan, _ = await _published(request)
    return respond(await publishing.seeds(services(request), plan))


async def episodes(request: Request) -> Response:
    lines = (
        each + b"\n" async for each in publishing.episodes(services(request), *await _published(request))
    )
    return StreamingResponse(
        lines, headers=_saved_as(request, "episodes.jsonl"), media_type="application/jsonl"
    )


async def export(request: Request) -> Response:
    arena, (plan, look) = services(request), await _published(request)
    pieces = publishing.export(arena, plan, look, await publishing.head(arena, plan, look))
    return StreamingResponse(pieces, headers=_saved_as(request, "export.json"), media_type="application/json")


async def _published(request: Request) -> tuple[Plan, Look]:
    arena = services(request)
    plan = await arena.records.plan(request.path_params["id"])
    await require_published(request, plan)
    return plan, await arena.tournaments.look(plan.id, progress=True)


def _saved_as(request: Request, name: str) -> dict[str, str]:
    """The id is hex by now: it has named a tournament."""
    disposition = f'attachment; filename="{request.path_params["id"]}-{name}"'
    return {"Content-Disposition": disposition, "X-Content-Type-Options": "nosniff"}


ROUTES = [
    Route("/tournaments/{id}/standings.csv", standings_csv),
    Route("/tournaments/{id}/standings.parquet", standings_parquet),
    Route("/tournaments/{id}/head-to-head", head_to_head),
    Route("/tournaments/{id}/history", history),
    Route("/tournaments/{id}/seeds", seeds),
    Route("/tournaments/{id}/episodes.jsonl", episodes),
    Route("/tournaments/{id}/export", export),
]
