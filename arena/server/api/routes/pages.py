"""The pages. They are static files that read the same routes as any other client."""

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from arena.server.api.routes import playground
from arena.web import STATIC

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; object-src 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def page(path: str, file: str) -> Route:
    async def serve(request: Request) -> Response:
        return FileResponse(STATIC / file, headers=_HEADERS)

    return Route(path, serve, name=file)


class _Static(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


ROUTES = [
    page("/", "index.html"),
    page("/tournaments/{id}/board", "board.html"),
    page("/tournaments/{id}/replay", "replay.html"),
    page("/web", "playground.html"),
    *playground.ROUTES,
    Mount("/static", _Static(directory=STATIC)),
]
