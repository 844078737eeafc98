"""Between a model's words and actions, for a model that calls no tools as much as for one that does."""

import re
from functools import cache

from msgspec.structs import replace

from arena.agents.llm.completions import json_object
from arena.agents.llm.replies import Message, Reply, ToolCall
from arena.client.prompts import SYSTEM, Tool, tools
from arena.wire.json_schema import Schema
from arena.wire.observation import Action
from arena.wire.operations import OPERATIONS

_THOUGHT = re.compile(r"\A.*</think>|<think>.*\Z", re.S)
_ORNAMENT = re.compile(r"^(?:[\s>*`-]|\d+[.)]|(?:command|action):)+", re.I)
_SPAN_END = re.compile(r"`[^`\n]*$", re.M)
_STATEMENT_END = re.compile(r"```|(?<=;)[ \t]*$", re.M)
_LONGEST_MISTAKE = 200


@cache
def text_prompt() -> str:
    return "\n".join(
        [
            SYSTEM,
            "The tools are text commands. Answer with exactly one, on one line, and nothing else. Write "
            "values as field=value, in quotes if they hold a space, and lists and mappings as JSON. Fields "
            "in brackets are optional. Any command takes table=NAME.",
            *(f"{_synopsis(tool)}: {tool.description}" for tool in tools()),
            "After sql, write the statement as it is and end it with a semicolon. help sql lists functions.",
            'An example of an answer: standardize column="first name" method=trim',
        ]
    )


@cache
def functions() -> list[Message]:
    """The tools, as a request offers them."""
    return [replace(tool, parameters=_one_type_each(tool.parameters)).as_function() for tool in tools()]


def _one_type_each(schema: Schema) -> Schema:
    """The same schema with `anyOf` for each list of types, which Gemini refuses."""
    plain = dict(schema)
    if "anyOf" in plain:
        plain["anyOf"] = [_one_type_each(choice) for choice in plain["anyOf"]]
    if "properties" in plain:
        plain["properties"] = {name: _one_type_each(shape) for name, shape in plain["properties"].items()}
    for key in ("items", "additionalProperties"):
        if plain.get(key):
            plain[key] = _one_type_each(plain[key])
    if isinstance(plain.get("type"), list):
        plain["anyOf"] = [{"type": name} for name in plain.pop("type")]
    return plain


def _synopsis(tool: Tool) -> str:
    words = [tool.name]
    for name, shape in tool.parameters["properties"].items():
        word = f"{name}={'|'.join(shape.get('enum', ['…']))}"
        if name != "table":
            words.append(word if name in tool.parameters["required"] else f"[{word}]")
    return " ".join(words)


def called(call: ToolCall) -> Action:
    """Arguments that are not JSON go under a field that no operation has, so the arena refuses the step."""
    arguments = json_object(call.arguments)
    if arguments is None:
        return {"op": call.name, "arguments_that_are_not_json": call.arguments[:_LONGEST_MISTAKE]}
    return {**arguments, "op": call.name}


def without_thought(text: str) -> str:
    return _THOUGHT.sub("", text)


def written(reply: Reply) -> Action | None:
    """The first command in a reply, or a native action as JSON. Prose such as "Submit it" is neither."""
    text = without_thought(reply.text)
    action = json_object(text[text.find("{") : text.rfind("}") + 1])
    if action is not None and action.keys() & {"op", "command"}:
        return action
    if reply.usage.cut_off:
        # Half a command may still be a valid one, and do something else.
        text = text.rpartition("\n")[0]
    lines = text.splitlines()
    for number, written_line in enumerate(lines):
        line = _ORNAMENT.sub("", written_line).rstrip().rstrip("`")
        name = next(iter(line.split()), "")
        if name == "sql":
            return _statement("\n".join(lines[number:]), cut_off=bool(reply.usage.cut_off))
        if name in OPERATIONS or line.lower() in OPERATIONS:
            return {"command": line}
    return None


def _statement(text: str, *, cut_off: bool) -> Action | None:
    """The `sql` command that starts `text`. It takes in later lines: a DELETE must not lose its WHERE."""
    command = _ORNAMENT.sub("", text)
    in_code_span = text.removesuffix(command).count("`") == 1
    end = _SPAN_END.search(command) if in_code_span else _STATEMENT_END.search(command)
    if end is not None:
        return {"command": command[: end.start()].strip()}
    return None if cut_off else {"command": command.strip()}


def mistaken(reply: Reply) -> Action:
    """A reply with no command in it uses a step like any mistake, and its refusal tells the model why."""
    if reply.malformed:
        return {"command": "(your_tool_call_was_malformed)"}
    if reply.usage.cut_off:
        return {"command": "(your_reply_was_cut_off_at_the_token_limit)"}
    if reply.usage.filtered:
        return {"command": "(your_reply_was_filtered_by_the_provider)"}
    return {"command": " ".join(without_thought(reply.text).split())[:_LONGEST_MISTAKE]}
