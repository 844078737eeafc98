"""Between bytes and structs, for sockets and HTTP alike. No error lets a traceback out."""

import asyncio
import logging
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from arena.server.limits.limiter import Limiter
from arena.server.limits.quotas import visit
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.runtime import metrics
from arena.server.settings import MIB, ServerLimits, flag_of
from arena.wire.errors import ArenaError, Code
from arena.wire.frames import Problem

T = TypeVar("T")
logger = logging.getLogger("arena.server")

_LIGHT_BYTES = 256 << 10
_PATIENCE_WITH_A_BODY_S = 60
_INTEGERS = ("seed", "rows", "drop", "step", "at")

_STATUS: dict[Code, int] = {
    "INVALID_JSON": 400,
    "UNKNOWN_TYPE": 400,
    "UNAUTHORIZED": 401,
    "NOT_FOUND": 404,
    "NO_EPISODE": 404,
    "CONFLICT": 409,
    "EPISODE_OVER": 409,
    "NO_OPEN_DROP": 409,
    "SESSION_ERROR": 409,
    "STEP_CONFLICT": 409,
    "TOURNAMENT_OVER": 409,
    "VALIDATION_ERROR": 422,
    "RATE_LIMITED": 429,
    "EXECUTION_ERROR": 500,
    "CAPACITY_REACHED": 503,
    "UNAVAILABLE": 503,
}
_CODES: dict[int, Code] = {403: "UNAUTHORIZED", 404: "NOT_FOUND"}


def decode(data: bytes | str, kind: type[T] | Any) -> T:
    try:
        decoded: T = _decoder(cast(Any, kind)).decode(data)
    except msgspec.ValidationError as error:
        raise _invalid(error) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ArenaError(
            f"{error}. JSON is UTF-8, and has no NaN or Infinity: send null.", "INVALID_JSON"
        ) from None
    except RecursionError:
        raise ArenaError("The JSON is nested too deeply.", "INVALID_JSON") from None
    return decoded


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    """Making one for a union takes longer than decoding a frame."""
    return msgspec.json.Decoder(kind)


def convert(fields: dict[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise _invalid(error) from None


def too_large(what: str, limits: ServerLimits, field: str) -> str:
    return f"A {what} may hold at most {getattr(limits, field):g} MiB ({flag_of(field)})"


async def unpack(decoding: Callable[[], T], limiter: Limiter) -> T:
    """Decode the message in hand. A large one is paid for first, and takes one of its sender's threads."""
    if visit().size <= _LIGHT_BYTES:
        return decoding()
    if not visit().is_paid:
        limiter.charge_address()
    return await run_cpu_bound(HEAVY, decoding)


async def read_bytes(request: Request, limit: str = "message_mib") -> bytes:
    """`limit` is a field of `ServerLimits`."""
    limits = _limiter(request).limits
    most, declared = getattr(limits, limit) * MIB, request.headers.get("content-length", "")
    chunks, asking = aiter(request.stream()), visit()
    pieces: list[bytes] = []
    try:
        while max(asking.size, float(declared) if declared.isdecimal() else 0) <= most:
            async with asyncio.timeout(min(_PATIENCE_WITH_A_BODY_S, limits.idle_seconds)):
                pieces.append(await anext(chunks, b""))
            if not pieces[-1]:
                return b"".join(pieces)
            asking.size += len(pieces[-1])
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The request's body stopped arriving", {"Connection": "close"}) from None
    raise HTTPException(413, too_large("request", limits, limit))


async def read_body(request: Request, kind: type[T]) -> T:
    return await _read(request, kind)


async def _read(request: Request, kind: type[T] | Any) -> T:
    body = await read_bytes(request) or b"{}"
    decoded: T = await unpack(partial(decode, body, kind), _limiter(request))
    return decoded


def _limiter(request: Request) -> Limiter:
    limiter: Limiter = request.app.state.services.limiter
    return limiter


async def read_fields(request: Request) -> dict[str, Any]:
    """A JSON body, which may be left out, over the query parameters."""
    body: dict[str, Any] | None = await _read(request, dict[str, Any] | None)
    query = {name: _typed(name, text) for name, text in request.query_params.items()}
    return query | {
        name: value for name, value in (body or {}).items() if value is not None or name not in query
    }


def _typed(name: str, text: str) -> object:
    """A query has only text. A seed of 32 digits stays text, which is how a hex seed is written."""
    if name in _INTEGERS and re.fullmatch(r"-?[0-9]{1,31}", text):
        return int(text)
    return {"true": True, "false": False}.get(text, text) if name == "resume" else text


def _invalid(error: msgspec.ValidationError) -> ArenaError:
    return ArenaError(f"{str(error).replace('$.', '')[:300]}.")


def respond(document: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(document), status, media_type="application/json")


def problem(error: Exception) -> Problem:
    """What the caller may be told of an error."""
    if not isinstance(error, ArenaError):
        logger.error("A request failed", exc_info=error)
        error = ArenaError("The server failed on this request. Its log has the details.", "EXECUTION_ERROR")
    metrics.REFUSALS.labels(error.code).inc()
    return Problem(error.message, error.code)


async def error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        code = _CODES.get(error.status_code, "VALIDATION_ERROR")
        response = respond(problem(ArenaError(f"{error.detail}.", code)), error.status_code)
        response.headers.update(error.headers or {})
        return response
    told = problem(error)
    response = respond(told, _STATUS[told.code])
    if told.code == "UNAUTHORIZED":
        response.headers["WWW-Authenticate"] = "Bearer"
    if told.code in ("RATE_LIMITED", "CAPACITY_REACHED"):
        response.headers["Retry-After"] = "1"
    return response
