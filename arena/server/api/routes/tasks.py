"""The tasks on offer, and a host's way to add one."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.server.api.auth import require_host
from arena.server.api.bodies import read_bytes, respond
from arena.server.services import services
from arena.wire.hosting import TaskList


async def tasks(request: Request) -> Response:
    catalogue = services(request).catalogue
    await catalogue.catch_up()
    return respond(TaskList([task.info() for task in catalogue.newest()]))


async def upload(request: Request) -> Response:
    require_host(request)
    body = await read_bytes(request, "upload_mib")
    return respond((await services(request).catalogue.upload(body)).info())


ROUTES = [Route("/tasks", tasks), Route("/tasks", upload, methods=["POST"])]
