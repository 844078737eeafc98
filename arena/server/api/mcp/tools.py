"""Calling a tool. Whatever goes wrong is an answer that tells the model how to go on."""

from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from arena.client.prompts import render, tool_of, tools
from arena.server.api.errors import problem
from arena.server.api.mcp.lobby_tools import LOBBY, PublicCall
from arena.server.api.mcp.session import McpSession
from arena.server.play.live_episode import Answer, LiveEpisode
from arena.wire.decoding import convert
from arena.wire.errors import ArenaError, Code, unknown
from arena.wire.operations import OPERATIONS

# Assistants have long contexts, but some refuse a tool's answer of more than about 25,000 tokens.
_MOST_CHARS = 40_000
_NEXT = "Call begin to practise, or enter for your next drop of a tournament."
_ADVICE: dict[Code, str] = {
    "NO_EPISODE": _NEXT,
    "EPISODE_OVER": _NEXT,
    "NO_OPEN_DROP": "Call enter again: it waits for the round.",
    "TOURNAMENT_OVER": "Call standings for the result.",
    "RATE_LIMITED": "Wait a little, then call again.",
    "CAPACITY_REACHED": "Wait a little, then call again.",
    "UNAVAILABLE": "Wait a little. Before you repeat a step, call show_brief to see whether it was counted.",
}


class ToolResult(Struct, frozen=True):
    """A bad action sets `failed` and uses a step. A refused call also sets `refusal`, and uses none."""

    text: str
    failed: bool = False
    refusal: Code | None = None
    reward: float | None = None
    done: bool = False


@cache
def listed() -> list[dict[str, Any]]:
    return [
        {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters}
        for tool in (*(tool_of(name, kind) for name, kind in LOBBY.items()), *tools())
    ]


def require_tool(name: str) -> None:
    if name not in LOBBY and name not in OPERATIONS:
        raise ArenaError(unknown("tool", name, [*LOBBY, *OPERATIONS]))


async def call_tool(session: McpSession, name: str, arguments: dict[str, Any]) -> ToolResult:
    try:
        if name not in LOBBY:
            return _describe(session, *await session.step(arguments | {"op": name}))
        call = convert(arguments, LOBBY[name])
        if isinstance(call, PublicCall):
            session.services.limiter.charge_public(session.caller)
        outcome = await call.run(session)
        if isinstance(outcome, str):
            return ToolResult(outcome)
        return _describe(
            session, outcome, await session.services.episodes.opening_reply(session.caller, outcome)
        )
    except Exception as error:
        told = problem(error)
        return ToolResult(f"{told.message} {_ADVICE.get(told.code, '')}".strip(), True, told.code)


def _describe(session: McpSession, live: LiveEpisode, answer: Answer) -> ToolResult:
    observation = msgspec.to_builtins(answer.observation)
    lines = [render(observation, _MOST_CHARS)]
    if answer.done and live.identity.place is not None:
        lines.append("This drop is finished. Call enter for the next.")
    elif (deadline := observation.get("deadline")) is not None:
        seconds_left = max(deadline - session.services.settings.clock.now(), 0)
        lines.append(f"The round closes in {seconds_left:.0f} seconds.")
    return ToolResult("\n".join(lines), not observation["result"]["ok"], None, answer.reward, answer.done)
