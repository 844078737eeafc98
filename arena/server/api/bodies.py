"""Reading requests and frames within the server's limits, and writing JSON replies."""

import asyncio
import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from arena.server.limits.caller import RequestContext
from arena.server.limits.limiter import Limiter
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.services import Services
from arena.server.settings import MIB, ServerLimits, flag_of
from arena.wire.decoding import decode
from arena.wire.errors import ArenaError, one_line

T = TypeVar("T")

_LIGHT_BYTES = 256 << 10
# Decoding so much is about the work of a light step.
_BYTES_A_STEP = 32 << 10
_BODY_TIMEOUT_S = 60
_INTEGERS = ("seed", "rows", "drop", "step", "at", "heard")
_FIELDS = dict[str, Any] | None


class Call:
    """What a handler is given: the HTTP request, who it is from, and the worker's services.

    `body_limit` names a field of `ServerLimits`. The `read_` methods raise `HTTPException` for a body that
    is larger or stops arriving, and `ArenaError` for one of the wrong form.
    """

    def __init__(self, request: Request, caller: RequestContext, services: Services, body_limit: str) -> None:
        self.request = request
        self.caller = caller
        self.services = services
        self._body_limit = body_limit

    async def read_bytes(self) -> bytes:
        length = self.request.headers.get("content-length", "")
        declared = float(length) if length.isdecimal() else 0
        self._check_size(declared)
        silence_s = min(_BODY_TIMEOUT_S, self.services.settings.limits.idle_seconds)
        pieces: list[bytes] = []
        try:
            async with asyncio.timeout(silence_s) as limit:
                async for piece in self.request.stream():
                    pieces.append(piece)
                    self.caller.size += len(piece)
                    self._check_size(self.caller.size)
                    if self.caller.size != declared:
                        limit.reschedule(asyncio.get_running_loop().time() + silence_s)
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, "The request's body stopped arriving", {"Connection": "close"}) from None
        return b"".join(pieces)

    async def read_body(self, kind: type[T] | Any) -> T:
        """The JSON body as a `kind`. An empty one reads as `{}`."""
        body = await self.read_bytes() or b"{}"
        decoded: T = await run_decoder(self.caller, self.services.limiter, partial(decode, body, kind))
        return decoded

    async def read_fields(self) -> dict[str, Any]:
        """The query parameters, overridden by the fields of a JSON body if there is one."""
        body: dict[str, Any] | None = await self.read_body(_FIELDS)
        if not self.request.scope["query_string"]:
            return body or {}
        fields = {name: _typed(name, text) for name, text in self.request.query_params.items()}
        for name, value in (body or {}).items():
            if value is not None or name not in fields:
                fields[name] = value
        return fields

    async def run_in_pool(self, job: Callable[[], T]) -> T:
        """Do a pure, picklable job in a pool process. It is given up if the caller leaves."""
        return await self.caller.unless_left(self.services.limiter.pool.run(self.caller, job))

    def read_query(self, kind: type[T]) -> T:
        try:
            return msgspec.convert(dict(self.request.query_params), kind, strict=False)
        except msgspec.ValidationError as error:
            raise ArenaError(f"In the URL's query: {one_line(str(error).replace('$.', ''))}.") from None

    def _check_size(self, size: float) -> None:
        limits = self.services.settings.limits
        if size > getattr(limits, self._body_limit) * MIB:
            raise HTTPException(413, too_large("request", limits, self._body_limit))


async def run_decoder(caller: RequestContext, limiter: Limiter, decoder: Callable[[], T]) -> T:
    """Decode the caller's message. A large one is paid for first, and takes one of its sender's threads."""
    if caller.size <= _LIGHT_BYTES:
        return decoder()
    if not caller.is_paid:
        limiter.charge_address(caller)
    return await run_cpu_bound(caller, HEAVY, decoder)


def charge_decoding(caller: RequestContext) -> None:
    """Charge for a frame that was decoded on the event loop. A larger one has paid for its thread."""
    if _BYTES_A_STEP <= caller.size <= _LIGHT_BYTES:
        caller.charge_steps(caller.size // _BYTES_A_STEP)


def too_large(what: str, limits: ServerLimits, field: str) -> str:
    return f"A {what} may hold at most {getattr(limits, field):g} MiB ({flag_of(field)})"


def respond(document: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(document), status, media_type="application/json")


def _typed(name: str, text: str) -> object:
    """A query has only text. A seed of 32 digits stays text, which is how a hex seed is written."""
    if name in _INTEGERS and re.fullmatch(r"-?[0-9]{1,31}", text):
        return int(text)
    if name in ("resume", "again") and text in ("true", "false"):
        return text == "true"
    return text
