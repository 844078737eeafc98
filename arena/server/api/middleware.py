"""What every request passes first: who it is from, whether it may come in, and the count of it."""

import ipaddress
import logging
import time
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.server.api.bodies import error_response
from arena.server.limits.limiter import Limiter
from arena.server.limits.quotas import VISIT, RequestContext
from arena.server.runtime import metrics
from arena.wire.errors import ArenaError

logger = logging.getLogger("arena.requests")

# By a path's first part. These are charged once it is known whether an entrant is asking.
_PLAY = frozenset({"reset", "step", "state", "download", "grader", "baseline", "session", "mcp"})
_NEVER_REFUSED = frozenset({"health", "metrics"})


class RequestMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        asking = RequestContext(
            _caller_at(scope["client"][0]) if scope.get("client") else "",
            token.strip() if scheme.lower() == "bearer" else "",
            is_rebound=_is_rebound((scope.get("server") or ("",))[0], headers.get("host", "")),
        )
        VISIT.set(asking)
        if scope["type"] == "websocket":
            await self._app(scope, receive, send)
        else:
            await self._answer(Request(scope, receive), asking, send)

    async def _answer(self, request: Request, asking: RequestContext, send: Send) -> None:
        limiter: Limiter = request.app.state.services.limiter
        began, status = time.perf_counter(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        app = self._app
        try:
            _admit(request, asking, limiter)
        except (ArenaError, HTTPException) as error:
            app = await error_response(request, error)
        try:
            await app(request.scope, request.receive, noting_status)
        finally:
            limiter.settle()
            _record(request, status, time.perf_counter() - began)


def _admit(request: Request, asking: RequestContext, limiter: Limiter) -> None:
    first = request.scope["path"].removeprefix(request.scope.get("root_path", "")).lstrip("/").split("/")[0]
    if first in _PLAY:
        # MCP has a rule of its own for origins, and its own form of refusal.
        if first != "mcp" and _is_cross_site(request.headers):
            raise HTTPException(403, "A page of another site may not play over HTTP. Use /ws")
    elif first in _NEVER_REFUSED or limiter.is_host():
        asking.is_paid = True
    else:
        limiter.charge_public()


def _record(request: Request, status: int, seconds: float) -> None:
    """By the route's pattern: a path or a query may hold a secret, and there is no end of them."""
    route = getattr(request.scope.get("route"), "path", "other")
    metrics.REQUESTS.labels(route, status).inc()
    fields = {"method": request.method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
    logger.info("Answered", extra={"fields": fields})


def _is_cross_site(headers: Headers) -> bool:
    """A browser says so. An older one, or one on plain HTTP, says only where the page is from."""
    if (site := headers.get("sec-fetch-site")) is not None:
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


@lru_cache(maxsize=256)
def _is_rebound(listening: str, host: str) -> bool:
    """Whether loopback was reached under a name that anyone could have pointed at it."""
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0].lower()
    own = _address(listening)
    is_local = name in ("", "localhost") or name.endswith(".localhost") or _address(name) is not None
    return own is not None and own.is_loopback and not is_local


@lru_cache(maxsize=4096)
def _caller_at(host: str) -> str:
    """One subscriber has a whole /64 of IPv6."""
    address = _address(host)
    if not isinstance(address, ipaddress.IPv6Address):
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Address(int(address) >> 64 << 64))


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
