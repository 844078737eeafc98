"""The pages. They are static files that read the same routes as any other client."""

from functools import partial

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from arena.server.api.bodies import Call
from arena.server.api.endpoint import Routes, admit
from arena.web import STATIC

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; object-src 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


routes = Routes()
_page_route = partial(routes.add, access="anyone", media=("text/html",))


@_page_route("GET /", "The list of tournaments")
async def index(call: Call) -> Response:
    return _page("index.html")


@_page_route("GET /tournaments/{id}/board", "The scoreboard")
async def board(call: Call) -> Response:
    return _page("board.html")


@_page_route("GET /tournaments/{id}/replay", "The replay viewer")
async def replay(call: Call) -> Response:
    return _page("replay.html")


@_page_route("GET /series/{id}", "The totals of a series")
async def series(call: Call) -> Response:
    return _page("series.html")


@_page_route("GET /host", "The host's console")
async def console(call: Call) -> Response:
    return _page("host.html")


@_page_route("GET /tournaments/{id}/host", "The host's console for one tournament")
async def tournament_console(call: Call) -> Response:
    return _page("host-tournament.html")


@_page_route("GET /web", "The playground")
async def playground(call: Call) -> Response:
    return _page("playground.html")


def _page(file: str) -> Response:
    return FileResponse(STATIC / file, headers=_HEADERS)


class _Static(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        await admit(Request(scope), "anyone", "public")
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


routes.append(Mount("/static", _Static(directory=STATIC)))
