"""MCP on `/ws`, as OpenEnv's clients speak it."""

import re
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct

from arena.server.api.bodies import run_decoder
from arena.server.api.mcp import methods
from arena.server.api.mcp.session import McpSession, new_session_id
from arena.server.api.mcp.tools import call_tool, listed, require_tool
from arena.server.limits.caller import RequestContext
from arena.server.play.live_episode import LiveEpisode
from arena.server.services import Services
from arena.wire.decoding import convert, decode
from arena.wire.errors import ArenaError
from arena.wire.rpc import RpcCall

# Nearly every frame is an ordinary step, which this spares a second decoding.
_MAY_BE_MCP = re.compile(r'"(?:mcp|list_tools|call_tool)"')


class _CallStep(Struct, frozen=True):
    tool_name: str
    arguments: dict[str, Any] | None = None


class McpSocket:
    """One socket's `mcp` frames, and its `list_tools` and `call_tool` steps.

    `session` is None until the socket makes use of MCP or names a session in its URL. From then on, its
    plain frames must use that session too, so that they and the tools play the same episode.
    """

    def __init__(self, services: Services, caller: RequestContext, session_id: str | None) -> None:
        self._services = services
        self._caller = caller
        self.session = None if session_id is None else McpSession(services, caller, session_id)

    async def answer(self, data: str | bytes, live: LiveEpisode | None) -> bytes | None:
        """The reply to a frame of MCP's, or None to any other. `live` is the socket's episode so far."""
        if not _MAY_BE_MCP.search(data if isinstance(data, str) else data.decode(errors="replace")):
            return None
        return await self._caller.charge_time(self._answer_if_mcp(data, live))

    async def _answer_if_mcp(self, data: str | bytes, live: LiveEpisode | None) -> bytes | None:
        match await run_decoder(self._caller, self._services.limiter, partial(decode, data, object)):
            case {"type": "mcp", **frame}:
                reply = await _call(await self._ensure_session(live), frame.get("data"))
                return msgspec.json.encode({"type": "mcp", "data": reply})
            case {"type": "step", "data": {"type": "list_tools"}}:
                return _observation({"tools": [_as_openenv_has_it(tool) for tool in listed()]})
            case {"type": "step", "data": {"type": "call_tool"} as fields}:
                return await _call_tool(await self._ensure_session(live), fields)
        return None

    async def _ensure_session(self, live: LiveEpisode | None) -> McpSession:
        if self.session is None:
            session = McpSession(self._services, self._caller, new_session_id())
            if live is not None:
                await session.bind(live)
            self.session = session
        return self.session


async def _call(session: McpSession, fields: Any) -> object:
    try:
        call = convert(fields, RpcCall)
    except ArenaError as error:
        return methods.unreadable(error)
    return await methods.answer(session, call)


async def _call_tool(session: McpSession, fields: Any) -> bytes:
    step = convert(fields, _CallStep)
    try:
        require_tool(step.tool_name)
    except ArenaError as error:
        return _refusal(step, "tool_not_found", error.message)
    called = await call_tool(session, step.tool_name, step.arguments or {})
    if called.refusal is not None:
        kind = "invalid_args" if called.refusal == "VALIDATION_ERROR" else "execution_error"
        return _refusal(step, kind, called.text)
    return _observation({"tool_name": step.tool_name, "result": called.text}, called.reward, called.done)


def _as_openenv_has_it(tool: dict[str, Any]) -> dict[str, Any]:
    return {"name": tool["name"], "description": tool["description"], "input_schema": tool["inputSchema"]}


def _refusal(step: _CallStep, kind: str, message: str) -> bytes:
    return _observation({"tool_name": step.tool_name, "error": {"error_type": kind, "message": message}})


def _observation(fields: dict[str, Any], reward: float | None = None, done: bool = False) -> bytes:
    reply = {"observation": fields, "reward": reward, "done": done}
    return msgspec.json.encode({"type": "observation", "data": reply})
