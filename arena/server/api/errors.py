"""Turning errors into replies. No error lets a traceback out."""

import logging

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from arena.server.api.bodies import respond
from arena.server.runtime import metrics
from arena.wire.announcements import NothingToPlay
from arena.wire.errors import ArenaError, Code
from arena.wire.frames import Problem

logger = logging.getLogger("arena.server")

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


def problem(error: Exception) -> Problem:
    """What the caller may be told of an error."""
    if not isinstance(error, ArenaError):
        logger.error("A request failed", exc_info=error)
        error = ArenaError("The server failed on this request. Its log has the details.", "EXECUTION_ERROR")
    metrics.REFUSALS.labels(error.code).inc()
    announcements = error.announcements if isinstance(error, NothingToPlay) else ()
    return Problem(error.message, error.code, announcements)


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
