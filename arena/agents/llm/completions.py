"""Reading a chat completion, as loosely as compatible servers write one."""

import re
import secrets
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from arena.agents.llm.replies import Message, Reply, ToolCall, Usage

# Reasoning models refuse a history without these, even an empty one, and on prose turns too.
THOUGHT_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
# How Gemini, Groq, Ollama and llama.cpp say that they could not read the model's call.
MALFORMED_CALL = re.compile(r"malformed.function.call|tool_use_failed|pars(e|ing) (the )?tool.call", re.I)
# Several providers refuse to be sent a message that is empty.
_NOTHING = "(nothing)"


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
    message: Message | None = None
    finish_reason: str | None = None
    native_finish_reason: str | None = None


class _Tokens(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Tokens | None = None


def read_completion(body: str) -> Reply | None:
    """None for anything else, such as a gateway's page or an error under status 200."""
    try:
        completion = msgspec.json.decode(body, type=_Completion)
        choice = completion.choices[0]
        received = choice.message or {}
        said = msgspec.convert(received, _Said)
        calls = [_tool_call(msgspec.convert(call, _Call)) for call in said.tool_calls or ()]
    except (msgspec.DecodeError, RecursionError):
        return None
    usage = replace(
        _usage(completion.usage),
        cut_off=int(choice.finish_reason == "length"),
        filtered=int(choice.finish_reason == "content_filter"),
    )
    if MALFORMED_CALL.search(f"{choice.finish_reason} {choice.native_finish_reason}"):
        return malformed_reply(usage)
    if choice.finish_reason == "error" or not (received or usage.cut_off or usage.filtered):
        return None
    text = "".join(part.text for part in said.content) if isinstance(said.content, list) else said.content
    message: Message = {"role": "assistant", "content": text or (None if calls else _NOTHING)}
    if said.tool_calls:
        message["tool_calls"] = [
            sent | _echo(call) for sent, call in zip(said.tool_calls, calls, strict=True)
        ]
    for name in THOUGHT_FIELDS:
        if received.get(name) is not None:
            message[name] = received[name]
    return Reply(text or "", calls, message, usage)


def malformed_reply(usage: Usage) -> Reply:
    """Stands for a call that the provider could not read, and so did not pass on."""
    return Reply("", [], {"role": "assistant", "content": _NOTHING}, usage, malformed=True)


def status_within(body: str) -> int | None:
    """The status that an error names in its body. Gateways send such errors under status 200."""
    document = json_object(body) or {}
    match document:
        case {"error": {"code": int(code)}} | {"choices": [{"error": {"code": int(code)}}]} if code >= 400:
            return code
    return None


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
    # Some providers count hidden reasoning in the total alone, and charge for it as output.
    beyond_prompt = (tokens.total_tokens or 0) - tokens.prompt_tokens
    return Usage(1, tokens.prompt_tokens, max(tokens.completion_tokens or 0, beyond_prompt))
