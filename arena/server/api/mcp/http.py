"""`/mcp`: MCP's streamable HTTP transport. Each call gets one JSON reply, and a refusal is in its body."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from msgspec import UNSET
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.server.api.bodies import read_body, respond
from arena.server.api.mcp.methods import VERSIONS, answer, unreadable
from arena.server.api.mcp.session import new_session_id
from arena.wire import rpc
from arena.wire.errors import ArenaError, unknown
from arena.wire.rpc import RpcCall, RpcError, RpcReply

_SESSION_HEADER = "Mcp-Session-Id"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


async def mcp(request: Request) -> Response:
    if _is_foreign(request):
        return _refuse("A page from another origin may not call /mcp.", 403)
    try:
        call = await read_body(request, RpcCall)
    except ArenaError as error:
        return respond(unreadable(error))
    version = request.headers.get("MCP-Protocol-Version", VERSIONS[0])
    if version not in VERSIONS and call.method != "initialize":
        return _refuse(unknown("protocol version", version, VERSIONS), 400)
    if call.id is UNSET:
        return Response(status_code=202)
    response = respond(await answer(request, call, request.headers.get(_SESSION_HEADER)))
    if call.method == "initialize":
        response.headers[_SESSION_HEADER] = new_session_id()
    return response


def _is_foreign(request: Request) -> bool:
    """Agreeing with `Host` is not enough: a page can point its own plain-HTTP name at this machine."""
    if "origin" not in request.headers:
        return False
    try:
        origin = urlsplit(request.headers["origin"])
        if origin.hostname in _THIS_MACHINE:
            return False
        if origin.scheme != "https":
            ip_address(origin.hostname or "")
    except ValueError:
        return True
    return origin.netloc != request.headers.get("host")


def _refuse(message: str, status: int) -> Response:
    return respond(RpcReply(error=RpcError(rpc.INVALID_REQUEST, message)), status)


ROUTES = [Route("/mcp", mcp, methods=["POST"])]
