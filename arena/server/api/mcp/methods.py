"""The JSON-RPC methods: standard MCP's, and the two that OpenEnv adds."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

from msgspec import UNSET, Struct

from arena.client.prompts import SYSTEM
from arena.server.api.errors import problem
from arena.server.api.mcp.session import McpSession, new_session_id
from arena.server.api.mcp.tools import call_tool, listed, require_tool
from arena.wire import rpc
from arena.wire.decoding import convert
from arena.wire.errors import ArenaError, unknown
from arena.wire.rpc import RpcCall, RpcError, RpcReply

Fields = dict[str, Any]

# This revision has no `initialize` and no sessions: each request states its version.
STATELESS_VERSION = "2026-07-28"
# Only this one has batches, and a request that states no version is taken to speak it.
BATCHING_VERSION = "2025-03-26"
_SESSION_VERSIONS = ("2025-11-25", "2025-06-18", BATCHING_VERSION)
VERSIONS = (STATELESS_VERSION, *_SESSION_VERSIONS)
# The tools and the server's description change only with a new release.
_CACHEABLE = {"ttlMs": 3_600_000, "cacheScope": "public"}
_INSTRUCTIONS = (
    f"{SYSTEM} To practise, call list_tasks and begin. For a tournament, call join if you have a code and no "
    "token, then enter for each drop until it says that the tournament is over. Both begin and enter give "
    "an episode_key: pass it to every tool of that episode."
)


class _ToolCall(Struct, frozen=True):
    """Only OpenEnv's clients name their session here."""

    name: str
    arguments: Fields | None = None
    session_id: str | None = None


async def answer(session: McpSession, call: RpcCall) -> RpcReply:
    """Return the reply to a call, errors included. A `session_id` in the call overrides that of `session`."""
    number = None if call.id is UNSET else call.id
    params = call.params or {}
    if call.method not in _METHODS:
        missing = RpcError(rpc.METHOD_NOT_FOUND, unknown("method", call.method, _METHODS))
        return RpcReply(id=number, error=missing)
    session = McpSession(session.services, session.caller, params.get("session_id") or session.id)
    try:
        return RpcReply(id=number, result=await _METHODS[call.method](session, params))
    except Exception as error:
        told = problem(error)
        code = rpc.INVALID_PARAMS if told.code == "VALIDATION_ERROR" else rpc.SERVER_ERROR
        return RpcReply(id=number, error=RpcError(code, told.message))


def unreadable(error: ArenaError) -> RpcReply:
    code = rpc.PARSE_ERROR if error.code == "INVALID_JSON" else rpc.INVALID_REQUEST
    return RpcReply(error=RpcError(code, error.message))


async def _initialize(session: McpSession, params: Fields) -> Fields:
    wanted = params.get("protocolVersion")
    return {
        "protocolVersion": wanted if wanted in _SESSION_VERSIONS else _SESSION_VERSIONS[0],
        "capabilities": {"tools": {}},
        "serverInfo": _server_info(),
        "instructions": _INSTRUCTIONS,
    }


async def _discover(session: McpSession, params: Fields) -> Fields:
    return _CACHEABLE | {
        "supportedVersions": VERSIONS,
        "capabilities": {"tools": {}},
        "instructions": _INSTRUCTIONS,
        "_meta": {"io.modelcontextprotocol/serverInfo": _server_info()},
    }


def _server_info() -> Fields:
    return {"name": "clean-arena", "title": "Clean Arena", "version": version("clean-arena")}


async def _ping(session: McpSession, params: Fields) -> Fields:
    return {}


async def _list_tools(session: McpSession, params: Fields) -> Fields:
    return _CACHEABLE | {"tools": listed()}


async def _call_tool(session: McpSession, params: Fields) -> Fields:
    call = convert(params, _ToolCall)
    require_tool(call.name)
    called = await call_tool(session, call.name, call.arguments or {})
    result = {
        "content": [{"type": "text", "text": called.text}],
        "isError": called.failed,
        "_meta": {"reward": called.reward, "done": called.done},
    }
    if call.session_id is None:
        return result
    # OpenEnv's client returns `data` and never looks at `isError`, so a refusal would pass for an answer.
    if called.refusal is not None:
        raise ArenaError(called.text, called.refusal)
    return result | {"data": called.text}


async def _create_session(session: McpSession, params: Fields) -> Fields:
    return {"session_id": new_session_id()}


async def _close_session(session: McpSession, params: Fields) -> Fields:
    await session.close()
    return {"session_id": params.get("session_id"), "closed": True}


_METHODS: dict[str, Callable[[McpSession, Fields], Awaitable[Fields]]] = {
    "initialize": _initialize,
    "server/discover": _discover,
    "ping": _ping,
    "tools/list": _list_tools,
    "tools/call": _call_tool,
    "openenv/session/create": _create_session,
    "openenv/session/close": _close_session,
}
