"""Between a model's words and actions, for a model that calls no tools as much as for one that does."""

import re
from functools import cache

from arena.agents.llm.completions import json_object
from arena.agents.llm.replies import ToolCall
from arena.client.prompts import SYSTEM, Tool, tools
from arena.wire.observation import Action
from arena.wire.operations import OPERATIONS

_THOUGHT = re.compile(r"\A.*</think>|<think>.*\Z", re.S)
_ORNAMENT = re.compile(r"^(?:[\s>*`-]|\d+[.)]|(?:command|action):)+", re.I)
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
            'An example of an answer: standardize column="first name" method=trim',
        ]
    )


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


def written(text: str) -> Action | None:
    """The first command in a reply, or a native action as JSON. Prose such as "Submit it" is neither."""
    text = _THOUGHT.sub("", text)
    action = json_object(text[text.find("{") : text.rfind("}") + 1])
    if action is not None and action.keys() & {"op", "command"}:
        return action
    lines = [_ORNAMENT.sub("", line).rstrip().rstrip("`") for line in text.splitlines()]
    for line in filter(str.strip, lines):
        if line.split()[0] in OPERATIONS or line.lower() in OPERATIONS:
            return {"command": line}
    return None


def mistaken(text: str) -> Action:
    """A reply with no command in it uses a step like any other mistake, and is told what there is."""
    return {"command": " ".join(_THOUGHT.sub("", text).split())[:_LONGEST_MISTAKE]}
