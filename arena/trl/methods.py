"""Tools as TRL wants them: methods, from whose hints and docstrings Transformers writes the schemas."""

import operator
from collections.abc import Callable
from functools import reduce
from inspect import Parameter, Signature
from types import GenericAlias
from typing import Any, Literal

from arena.client.prompts import Tool
from arena.wire.json_schema import Schema

_SCALARS = {"boolean": bool, "integer": int, "number": float, "string": str, "null": type(None)}


def method_of(tool: Tool) -> Callable[..., str]:
    """It passes on whatever it is given, so that a wrong call is refused by the engine and uses a step."""

    def method(self: Any, /, **arguments: object) -> str:
        reply: str = self._play({**arguments, "op": tool.name})
        return reply

    fields = tool.parameters["properties"]
    parameters = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            annotation=_hint(schema),
            default=Parameter.empty if name in tool.parameters["required"] else schema.get("default"),
        )
        for name, schema in fields.items()
    ]
    method.__name__ = method.__qualname__ = tool.name
    method.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    method.__dict__["__signature__"] = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *parameters])
    method.__doc__ = "\n    ".join(
        [f"{tool.description}\n\nArgs:", *(f"{name}: {_about(name, each)}" for name, each in fields.items())]
    )
    return method


def as_trainer_shows(tool: Tool) -> dict[str, Any]:
    """What Transformers makes of `method_of(tool)`, to the letter, so that an export needs none of it."""
    fields = {
        name: _hinted(schema) | {"description": _about(name, schema)}
        for name, schema in tool.parameters["properties"].items()
    }
    required = {"required": tool.parameters["required"]} if tool.parameters["required"] else {}
    return Tool(
        tool.name, tool.description, {"type": "object", "properties": fields} | required
    ).as_function()


def _about(name: str, schema: Schema) -> str:
    """Transformers insists on a description of every argument."""
    default = f"Default: {schema['default']}" if schema.get("default") not in (None, "") else name
    return str(schema.get("description", default))


def _hint(schema: Schema) -> Any:
    match schema:
        case {"anyOf": choices}:
            return reduce(operator.or_, map(_hint, choices))
        case {"enum": values}:
            return Literal[tuple(values)]
        case {"items": items}:
            return GenericAlias(list, _hint(items))
        case {"additionalProperties": values}:
            return GenericAlias(dict, (str, _hint(values)))
    return reduce(operator.or_, (_SCALARS[name] for name in _types(schema)))


def _hinted(schema: Schema) -> Schema:
    """As much of a schema as its hint carries."""
    match schema:
        case {"anyOf": choices}:
            return {"anyOf": list(map(_hinted, choices))}
        case {"enum": values}:
            return {"type": "string", "enum": values}
        case {"items": items}:
            return {"type": "array", "items": _hinted(items)}
        case {"additionalProperties": values}:
            return {"type": "object", "additionalProperties": _hinted(values)}
    names = sorted(set(_types(schema)) - {"null"})
    nullable = {"nullable": True} if "null" in _types(schema) else {}
    return {"type": names[0] if len(names) == 1 else names} | nullable


def _types(schema: Schema) -> list[str]:
    return [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
