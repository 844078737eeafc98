"""What the server is and how it is doing."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.server.messages import respond
from arena.server.services import services
from arena.wire.errors import ArenaError
from arena.wire.hosting import TaskList


async def health(request: Request) -> Response:
    try:
        await services(request).redis.now()
    except ArenaError as error:
        return respond({"status": "unavailable", "message": error.message}, 503)
    return respond({"status": "healthy"})


async def tasks(request: Request) -> Response:
    return respond(TaskList([task.info() for task in services(request).catalogue.newest()]))


ROUTES = [Route("/health", health), Route("/tasks", tasks)]
