"""What every request passes first: it is given a `RequestContext`, and is counted once it is answered."""

import logging
import time

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.server.api.origins import caller_address, is_rebound
from arena.server.limits.caller import RequestContext
from arena.server.runtime import metrics
from arena.server.services import services_of

logger = logging.getLogger("arena.requests")

_CALLER = "arena.caller"
# Where a scope has the function that the server calls when the connection is lost.
ON_DISCONNECT = "arena.on_disconnect"


def caller_of(connection: HTTPConnection) -> RequestContext:
    caller: RequestContext = connection.scope[_CALLER]
    return caller


class RequestMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        caller = scope[_CALLER] = _identify(scope)
        scope[ON_DISCONNECT] = caller.note_left
        if scope["type"] == "http":
            return await self._serve_request(caller, scope, receive, send)
        await services_of(HTTPConnection(scope)).limiter.pace_opening(caller)
        return await self._app(scope, receive, send)

    async def _serve_request(
        self, caller: RequestContext, scope: Scope, receive: Receive, send: Send
    ) -> None:
        request, began, status = Request(scope), time.perf_counter(), 500

        async def send_counted(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                await services_of(request).limiter.settle(caller, "public")
            caller.charge_reply(len(message.get("body", b"")))
            await send(message)

        try:
            await caller.charge_time(self._app(scope, receive, send_counted))
        finally:
            _record(request, status, time.perf_counter() - began)


def _identify(scope: Scope) -> RequestContext:
    headers = Headers(scope=scope)
    scheme, _, token = headers.get("authorization", "").partition(" ")
    client_host = (scope.get("client") or ("",))[0]
    server_host = (scope.get("server") or ("",))[0]
    return RequestContext(
        caller_address(client_host),
        token.strip() if scheme.lower() == "bearer" else "",
        is_socket=scope["type"] == "websocket",
        is_rebound=is_rebound(server_host, headers.get("host", "")),
    )


def _record(request: Request, status: int, seconds: float) -> None:
    """By the route's pattern: a path or a query may hold a secret, and there is no end of them."""
    route = getattr(request.scope.get("route"), "path", "other")
    metrics.REQUESTS.labels(route, status).inc()
    fields = {"method": request.method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
    logger.info("Answered", extra={"fields": fields})
