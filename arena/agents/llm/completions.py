"""Reading a chat completion, as loosely as compatible servers write one."""

import secrets
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from arena.agents.llm.replies import Message, Reply, ToolCall, Usage

# Some reasoning models refuse a tool's result unless these come back with the call.
_ECHOED = ("reasoning_content", "reasoning_details")


class _Function(Struct):
    name: str | None = None
    arguments: Any = None


class _Call(Struct):
    function: _Function
    id: str | None = None


class _Part(Struct):
    text: str = ""


class _Said(Struct):
    content: str | list[_Part] | None = None
    tool_calls: list[dict[str, Any]] | None = None


class _Choice(Struct):
    message: Message
    finish_reason: str | None = None


class _Tokens(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Tokens | None = None


def read_completion(body: str) -> Reply | None:
    """None for anything else, such as a gateway's page or an error under status 200."""
    try:
        completion = msgspec.json.decode(body, type=_Completion)
        choice = completion.choices[0]
        said = msgspec.convert(choice.message, _Said)
        calls = [_tool_call(msgspec.convert(call, _Call)) for call in said.tool_calls or ()]
    except (msgspec.DecodeError, RecursionError):
        return None
    if choice.finish_reason == "error":
        return None
    text = "".join(part.text for part in said.content) if isinstance(said.content, list) else said.content
    # Several providers refuse to be sent a message that is empty.
    message: Message = {"role": "assistant", "content": text or (None if calls else "(nothing)")}
    if said.tool_calls:
        message["tool_calls"] = [
            sent | _echo(call) for sent, call in zip(said.tool_calls, calls, strict=True)
        ]
        message |= {key: choice.message[key] for key in _ECHOED if choice.message.get(key)}
    return Reply(text or "", calls, message, _usage(completion.usage))


def json_object(text: str) -> dict[str, Any] | None:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None


def _tool_call(call: _Call) -> ToolCall:
    arguments = call.function.arguments or "{}"
    written = arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
    return ToolCall(call.id or secrets.token_hex(5)[:9], call.function.name or "unnamed", written)


def _echo(call: ToolCall) -> Message:
    """Servers parse the calls in a history, so arguments that are not JSON would fail every later request."""
    arguments = "{}" if json_object(call.arguments) is None else call.arguments
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _usage(tokens: _Tokens | None) -> Usage:
    if tokens is None or not tokens.prompt_tokens:
        return Usage(calls=1, uncounted=1)
    return Usage(1, tokens.prompt_tokens, tokens.completion_tokens or 0)
