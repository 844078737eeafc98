"""Between bytes and structs, for sockets and HTTP alike. No error lets a traceback out."""

import logging
import re
from typing import Any, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from arena.wire.errors import ArenaError, Code
from arena.wire.frames import Problem

T = TypeVar("T")
logger = logging.getLogger("arena.server")

LARGEST_MESSAGE = 16 << 20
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


def decode(data: bytes | str, kind: type[T] | Any) -> T:
    try:
        decoded: T = msgspec.json.decode(data, type=kind)
    except msgspec.ValidationError as error:
        raise _invalid(error) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ArenaError(
            f"{error}. JSON is UTF-8, and has no NaN or Infinity: send null.", "INVALID_JSON"
        ) from None
    except RecursionError:
        raise ArenaError("The JSON is nested too deeply.", "INVALID_JSON") from None
    return decoded


def convert(fields: dict[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise _invalid(error) from None


async def read_bytes(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_MESSAGE:
            raise HTTPException(413, f"A request may hold at most {LARGEST_MESSAGE >> 20} MiB")
    return bytes(body)


async def read_body(request: Request, kind: type[T]) -> T:
    return decode(await read_bytes(request) or b"{}", kind)


async def read_fields(request: Request) -> dict[str, Any]:
    """A JSON body, which may be left out, over the query parameters."""
    body: dict[str, Any] | None = decode(await read_bytes(request) or b"{}", dict[str, Any] | None)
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
    if isinstance(error, ArenaError):
        return Problem(error.message, error.code)
    logger.error("A request failed", exc_info=error)
    return Problem("The server failed on this request. Its log has the details.", "EXECUTION_ERROR")


async def error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        code: Code = "NOT_FOUND" if error.status_code == 404 else "VALIDATION_ERROR"
        response = respond(Problem(f"{error.detail}.", code), error.status_code)
        response.headers.update(error.headers or {})
        return response
    told = problem(error)
    response = respond(told, _STATUS[told.code])
    if told.code == "UNAUTHORIZED":
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
