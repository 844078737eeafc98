"""MCP on `/ws`, as OpenEnv's clients speak it."""

import re
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct
from starlette.requests import HTTPConnection

from arena.server.api.bodies import convert, decode, unpack
from arena.server.api.mcp import methods
from arena.server.api.mcp.session import McpSession, new_session_id
from arena.server.api.mcp.tools import call_tool, listed, require_tool
from arena.server.play.live_episode import Seat
from arena.server.services import services
from arena.wire.errors import ArenaError
from arena.wire.rpc import RpcCall

# Nearly every frame is an ordinary step, which this spares a second decoding.
_MAY_BE_MCP = re.compile(r'"(?:mcp|list_tools|call_tool)"')


class _CallStep(Struct, frozen=True):
    tool_name: str
    arguments: dict[str, Any] | None = None


class McpSocket:
    """One socket's `mcp` frames, its `list_tools` and `call_tool` steps, and its `?session_id=`.

    Make one for each socket, `mcp = McpSocket(socket)`, and call it in three places. Each may raise
    `ArenaError`, and none touches Redis on a socket that has made no use of MCP.

        if (reply := await mcp.answer(data, seat)) is not None:  # First, on each raw frame.
            return reply
        await mcp.adopt(seat)  # After a reset.
        seat = await mcp.current(seat)  # Before a step or a state, and before refusing for want of a seat.
    """

    def __init__(self, socket: HTTPConnection) -> None:
        self._socket = socket
        self._id = socket.query_params.get("session_id")

    async def answer(self, data: str | bytes, seat: Seat | None) -> bytes | None:
        """The reply to a frame of MCP's, or None to any other. `seat` is the socket's episode so far."""
        if not _MAY_BE_MCP.search(data if isinstance(data, str) else data.decode(errors="replace")):
            return None
        match await unpack(partial(decode, data, object), services(self._socket).limiter):
            case {"type": "mcp", **frame}:
                await self._attach(seat)
                return msgspec.json.encode({"type": "mcp", "data": await self._call(frame.get("data"))})
            case {"type": "step", "data": {"type": "list_tools"}}:
                return _observation({"tools": [_as_openenv_has_it(tool) for tool in listed()]})
            case {"type": "step", "data": {"type": "call_tool"} as fields}:
                await self._attach(seat)
                return await self._call_tool(fields)
        return None

    async def adopt(self, seat: Seat) -> None:
        """Make the tools play the episode that a reset began."""
        if self._id is not None:
            await self._session().adopt(seat)

    async def current(self, seat: Seat | None) -> Seat | None:
        """The episode that a plain step means, since a tool may have begun another."""
        if self._id is None or not await self._session().has_episode():
            return seat
        return await self._session().current()

    async def _attach(self, seat: Seat | None) -> None:
        if self._id is None:
            self._id = new_session_id()
            if seat is not None:
                await self.adopt(seat)

    async def _call(self, fields: Any) -> object:
        try:
            call = convert(fields, RpcCall)
        except ArenaError as error:
            return methods.unreadable(error)
        return await methods.answer(self._socket, call, self._id)

    async def _call_tool(self, fields: Any) -> bytes:
        step = convert(fields, _CallStep)
        try:
            require_tool(step.tool_name)
        except ArenaError as error:
            return _refusal(step, "tool_not_found", error.message)
        called = await call_tool(self._session(), step.tool_name, step.arguments or {})
        if called.refusal is not None:
            kind = "invalid_args" if called.refusal == "VALIDATION_ERROR" else "execution_error"
            return _refusal(step, kind, called.text)
        return _observation({"tool_name": step.tool_name, "result": called.text}, called.reward, called.done)

    def _session(self) -> McpSession:
        return McpSession(self._socket, self._id)


def _as_openenv_has_it(tool: dict[str, Any]) -> dict[str, Any]:
    return {"name": tool["name"], "description": tool["description"], "input_schema": tool["inputSchema"]}


def _refusal(step: _CallStep, kind: str, message: str) -> bytes:
    return _observation({"tool_name": step.tool_name, "error": {"error_type": kind, "message": message}})


def _observation(fields: dict[str, Any], reward: float | None = None, done: bool = False) -> bytes:
    reply = {"observation": fields, "reward": reward, "done": done}
    return msgspec.json.encode({"type": "observation", "data": reply})
