"""`/mcp`: MCP's streamable HTTP transport. Each call gets one JSON reply, and a refusal is in its body."""

from msgspec import UNSET
from starlette.responses import Response

from arena.server.api.bodies import Call, respond
from arena.server.api.endpoint import Routes
from arena.server.api.mcp.methods import VERSIONS, answer, unreadable
from arena.server.api.mcp.session import McpSession, new_session_id
from arena.server.api.origins import is_foreign_to_mcp
from arena.wire import rpc
from arena.wire.errors import ArenaError, unknown
from arena.wire.rpc import RpcCall, RpcError, RpcReply

_SESSION_HEADER = "Mcp-Session-Id"

routes = Routes()


@routes.add(
    "POST /mcp",
    "JSON-RPC 2.0",
    access="anyone",
    cost="play",
    body=RpcCall,
    reply=RpcReply,
    other_replies={202: ("A notification", None)},
)
async def mcp(call: Call) -> Response:
    headers = call.request.headers
    if is_foreign_to_mcp(headers):
        return _refuse("A page from another origin may not call /mcp.", 403)
    try:
        rpc_call: RpcCall = await call.read_body(RpcCall)
    except ArenaError as error:
        return respond(unreadable(error))
    version = headers.get("MCP-Protocol-Version", VERSIONS[0])
    if version not in VERSIONS and rpc_call.method != "initialize":
        return _refuse(unknown("protocol version", version, VERSIONS), 400)
    if rpc_call.id is UNSET:
        return Response(status_code=202)
    session = McpSession(call.services, call.caller, headers.get(_SESSION_HEADER))
    response = respond(await answer(session, rpc_call))
    if rpc_call.method == "initialize":
        response.headers[_SESSION_HEADER] = new_session_id()
    return response


def _refuse(message: str, status: int) -> Response:
    return respond(RpcReply(error=RpcError(rpc.INVALID_REQUEST, message)), status)
