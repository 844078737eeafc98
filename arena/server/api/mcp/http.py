"""`/mcp`: MCP's streamable HTTP transport. Each call gets one JSON reply, and a refusal is in its body."""

from typing import Any

from msgspec import UNSET
from starlette.datastructures import Headers
from starlette.responses import Response

from arena.server.api.bodies import Call, respond
from arena.server.api.endpoint import Routes
from arena.server.api.mcp.methods import BATCHING_VERSION, STATELESS_VERSION, VERSIONS, answer, unreadable
from arena.server.api.mcp.session import McpSession, new_session_id
from arena.server.api.origins import is_foreign_to_mcp
from arena.wire import rpc
from arena.wire.decoding import convert
from arena.wire.errors import ArenaError, unknown
from arena.wire.rpc import RpcCall, RpcError, RpcReply

_SESSION_HEADER = "Mcp-Session-Id"
_MOST_IN_A_BATCH = 32

routes = Routes()


@routes.add(
    "POST /mcp",
    "JSON-RPC 2.0",
    access="anyone",
    cost="play",
    body=RpcCall,
    reply=RpcReply,
    other_replies={202: ("A notification, or a client's response", None)},
)
async def mcp(call: Call) -> Response:
    headers = call.request.headers
    if is_foreign_to_mcp(headers):
        return _refuse(RpcError(rpc.INVALID_REQUEST, "A page from another origin may not call /mcp."), 403)
    session = McpSession(call.services, call.caller, headers.get(_SESSION_HEADER))
    version = headers.get("MCP-Protocol-Version", BATCHING_VERSION)
    try:
        body: object = await call.read_body(Any)
        if isinstance(body, list) and version == BATCHING_VERSION:
            return await _answer_batch(session, body)
        request = _request_in(body)
    except ArenaError as error:
        return respond(unreadable(error))
    if version not in VERSIONS and (request is None or request.method != "initialize"):
        versions = {"supported": VERSIONS, "requested": version}
        message = unknown("protocol version", version, VERSIONS)
        return _refuse(RpcError(rpc.UNSUPPORTED_VERSION, message, versions), 400, request)
    if request is None:
        return Response(status_code=202)
    if version == STATELESS_VERSION and request.method != "initialize":
        return await _answer_stateless(session, request, headers)
    response = respond(await answer(session, request))
    if request.method == "initialize":
        response.headers[_SESSION_HEADER] = new_session_id()
    return response


def _request_in(message: Any) -> RpcCall | None:
    """None for a notification or a client's response, which get no reply."""
    if isinstance(message, dict) and "method" not in message and message.keys() & {"result", "error"}:
        return None
    request = convert(message, RpcCall)
    return None if request.id is UNSET else request


async def _answer_batch(session: McpSession, messages: list[object]) -> Response:
    if not 0 < len(messages) <= _MOST_IN_A_BATCH:
        raise ArenaError(f"A batch holds from 1 to {_MOST_IN_A_BATCH} messages.")
    size = session.caller.size
    replies = []
    for message in messages:
        try:
            request = _request_in(message)
        except ArenaError as error:
            replies.append(unreadable(error))
            continue
        if request is not None:
            if session.caller.is_paid:
                # Each call is charged as a request of its own, and any of them may be the large one.
                session.caller.begin(size)
            replies.append(await answer(session, request))
    return respond(replies) if replies else Response(status_code=202)


async def _answer_stateless(session: McpSession, request: RpcCall, headers: Headers) -> Response:
    # A gateway may decide by these headers, so the body must not say otherwise.
    repeated = {"Mcp-Method": request.method, "Mcp-Name": (request.params or {}).get("name")}
    for header, in_body in repeated.items():
        if in_body is not None and headers.get(header, in_body) != in_body:
            mismatch = RpcError(rpc.HEADER_MISMATCH, f"The {header} header differs from the body.")
            return _refuse(mismatch, 400, request)
    reply = await answer(session, request)
    if reply.result is not UNSET:
        return respond(RpcReply(id=reply.id, result=reply.result | {"resultType": "complete"}))
    is_unknown = reply.error is not UNSET and reply.error.code == rpc.METHOD_NOT_FOUND
    return respond(reply, 404 if is_unknown else 200)


def _refuse(error: RpcError, status: int, request: RpcCall | None = None) -> Response:
    number = None if request is None or request.id is UNSET else request.id
    return respond(RpcReply(id=number, error=error), status)
