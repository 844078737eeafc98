"""Calling a tool. Whatever goes wrong is an answer that tells the model how to go on."""

from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from arena.client.prompts import Tool, render, tool_of, tools
from arena.server.api.errors import problem
from arena.server.api.mcp.lobby_tools import LOBBY, PublicCall
from arena.server.api.mcp.session import McpSession
from arena.server.play.live_episode import Answer, LiveEpisode
from arena.wire.decoding import convert
from arena.wire.errors import ArenaError, Code, unknown
from arena.wire.frames import Label
from arena.wire.operations import OPERATIONS

# Rows take about two characters a token, and the brief's prose about four.
_STEP_CHARS = 8_000
_OPENING_CHARS = 12_000
# Some assistants refuse a tool's answer of more than about 25,000 tokens.
_MOST_CHARS = 40_000
_READING_TOOLS = ("show_brief", "view", "describe", "sql", "help")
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


class _EpisodeArguments(Struct, frozen=True):
    """What the tools of an episode take beside an operation's own fields."""

    episode_key: Annotated[Label | None, Meta(description="From begin or enter. Always pass it")] = None
    most_chars: Annotated[int, Meta(ge=500, le=_MOST_CHARS, description="For a longer reply")] | None = None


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
        {"name": tool.name, "description": tool.description, "inputSchema": _input_schema(tool)}
        for tool in (*(tool_of(name, kind) for name, kind in LOBBY.items()), *tools())
    ]


def _input_schema(tool: Tool) -> dict[str, Any]:
    if not _is_of_an_episode(tool.name):
        return tool.parameters
    added = tool_of(tool.name, _EpisodeArguments).parameters["properties"]
    if tool.name not in _READING_TOOLS:
        del added["most_chars"]
    return tool.parameters | {"properties": tool.parameters["properties"] | added}


def _is_of_an_episode(name: str) -> bool:
    return name in OPERATIONS or name == "show_brief"


def require_tool(name: str) -> None:
    if name not in LOBBY and name not in OPERATIONS:
        raise ArenaError(unknown("tool", name, [*LOBBY, *OPERATIONS]))


async def call_tool(session: McpSession, name: str, arguments: dict[str, Any]) -> ToolResult:
    try:
        return await _run(session, name, arguments)
    except Exception as error:
        told = problem(error)
        return ToolResult(f"{told.message} {_ADVICE.get(told.code, '')}".strip(), True, told.code)


async def _run(session: McpSession, name: str, arguments: dict[str, Any]) -> ToolResult:
    most_chars = None
    if _is_of_an_episode(name):
        added = convert(arguments, _EpisodeArguments)
        arguments = {key: value for key, value in arguments.items() if key not in added.__struct_fields__}
        session = McpSession(session.services, session.caller, session.id, added.episode_key)
        most_chars = added.most_chars
    if name in OPERATIONS:
        live, answer = await session.step(arguments | {"op": name})
        # Whoever asks for so many rows wants them all.
        default = _MOST_CHARS if name == "view" and arguments.get("limit") else _STEP_CHARS
        return _describe(session, live, answer, most_chars or default)
    call = convert(arguments, LOBBY[name])
    if isinstance(call, PublicCall):
        session.services.limiter.charge_public(session.caller)
        await session.caller.take_turn()
    outcome = await call.run(session)
    if isinstance(outcome, str):
        return ToolResult(outcome)
    answer = await session.services.episodes.opening_reply(session.caller, outcome)
    opening = _describe(session, outcome, answer, most_chars or _OPENING_CHARS)
    return replace(opening, text=f"{opening.text}\nepisode_key: {outcome.identity.key}")


def _describe(session: McpSession, live: LiveEpisode, answer: Answer, most_chars: int) -> ToolResult:
    observation = msgspec.to_builtins(answer.observation)
    lines = [render(observation, most_chars)]
    if answer.done and live.identity.place is not None:
        lines.append("This drop is finished. Call enter for the next.")
    elif (deadline := observation.get("deadline")) is not None:
        seconds_left = max(deadline - session.services.settings.clock.now(), 0)
        lines.append(f"The round closes in {seconds_left:.0f} seconds.")
    return ToolResult("\n".join(lines), not observation["result"]["ok"], None, answer.reward, answer.done)
