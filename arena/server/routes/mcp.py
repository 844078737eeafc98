"""`/mcp`: JSON-RPC 2.0. Every call is answered with status 200, and a refusal is in the body."""

from collections.abc import Awaitable, Callable
from typing import Any

from msgspec import UNSET
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.server.messages import problem, read_body, respond
from arena.wire import rpc
from arena.wire.errors import ArenaError
from arena.wire.rpc import RpcCall, RpcError, RpcReply
from arena.wire.spelling import unknown

Method = Callable[[Request, dict[str, Any]], Awaitable[dict[str, Any]]]


async def ping(request: Request, params: dict[str, Any]) -> dict[str, Any]:
    return {}


METHODS: dict[str, Method] = {"ping": ping}


async def mcp(request: Request) -> Response:
    try:
        call = await read_body(request, RpcCall)
    except ArenaError as error:
        code = rpc.PARSE_ERROR if error.code == "INVALID_JSON" else rpc.INVALID_REQUEST
        return respond(RpcReply(error=RpcError(code, error.message)))
    outcome = await _outcome(request, call)
    if call.id is UNSET:
        return Response(status_code=202)
    if isinstance(outcome, RpcError):
        return respond(RpcReply(id=call.id, error=outcome))
    return respond(RpcReply(id=call.id, result=outcome))


async def _outcome(request: Request, call: RpcCall) -> dict[str, Any] | RpcError:
    if call.method not in METHODS:
        return RpcError(rpc.METHOD_NOT_FOUND, unknown("method", call.method, METHODS))
    try:
        return await METHODS[call.method](request, call.params or {})
    except Exception as error:
        told = problem(error)
        return RpcError(
            rpc.INVALID_PARAMS if told.code == "VALIDATION_ERROR" else rpc.SERVER_ERROR, told.message
        )


ROUTES = [Route("/mcp", mcp, methods=["POST"])]
