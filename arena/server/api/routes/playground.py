"""What the playground reads beside `/ws`. None of it uses a step."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.episode.sheet import sheet_of
from arena.server.api.bodies import read_body, respond
from arena.server.limits.threads import run_cpu_bound
from arena.server.services import services
from arena.wire.errors import ArenaError
from arena.wire.operations import Operation
from arena.wire.playground import SheetQuery
from arena.wire.schemas import schema_of


async def operations(request: Request) -> Response:
    return respond(schema_of(Operation))


async def sheet(request: Request) -> Response:
    """A POST, because the episode's key is a secret and URLs are logged."""
    query = await read_body(request, SheetQuery)
    if query.episode_key.startswith("t."):
        raise ArenaError(
            "This is for practice. In a tournament, reading takes a `view` step.", "UNAUTHORIZED"
        )
    episode = (await services(request).resume(query.episode_key)).episode
    return respond(await run_cpu_bound(episode.drop.size, lambda: sheet_of(episode, query)))


ROUTES = [Route("/web/operations", operations), Route("/web/sheet", sheet, methods=["POST"])]
