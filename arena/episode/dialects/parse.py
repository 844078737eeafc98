"""Reading JSON into an action's struct, with errors that say what it takes."""

from collections.abc import Mapping
from functools import cache
from typing import TypeVar

import msgspec
from msgspec import Struct, inspect

from arena.wire.errors import BadAction, one_line, unknown
from arena.wire.observation import Action
from arena.wire.operations import OPERATIONS, Operation

T = TypeVar("T", bound=Struct)


def read_operation(action: Action) -> Operation:
    name = action.get("op")
    if name is None:
        raise BadAction(
            f'An action needs an `op`, as in {{"op": "view"}}. Choose from: {", ".join(OPERATIONS)}.'
        )
    if not isinstance(name, str) or name not in OPERATIONS:
        raise BadAction(unknown("op", name, OPERATIONS))
    return read(action, OPERATIONS[name], name)


def read(fields: Mapping[str, object], kind: type[T], name: str, *, strict: bool = True) -> T:
    """Unless `strict`, a number or a boolean may come as a string."""
    # Typed clients send null for every field that they leave out.
    given = {key: value for key, value in fields.items() if value is not None}
    try:
        return msgspec.convert(given, kind, strict=strict)
    except msgspec.ValidationError as error:
        reason = one_line(str(error).replace("$.", ""))
        raise BadAction(f"{reason}. {name} takes: {usage(kind) or 'nothing'}.") from None


def usage(kind: type[Struct]) -> str:
    """An action's fields, the optional ones in brackets."""
    return ", ".join(map(_usage, fields_of(kind)))


@cache
def fields_of(kind: type[Struct]) -> tuple[inspect.Field, ...]:
    """The required fields first, and `table` last."""
    info = inspect.type_info(kind)
    assert isinstance(info, inspect.StructType)
    return tuple(sorted(info.fields, key=lambda field: (not field.required, field.name == "table")))


def types_of(kind: inspect.Type) -> list[inspect.Type]:
    """The alternatives of a type, without their annotations."""
    if isinstance(kind, inspect.Metadata):
        return types_of(kind.type)
    if isinstance(kind, inspect.UnionType):
        return [each for member in kind.types for each in types_of(member)]
    return [kind]


def options_of(field: inspect.Field) -> list[str]:
    literals = [kind for kind in types_of(field.type) if isinstance(kind, inspect.LiteralType)]
    return [str(value) for kind in literals for value in kind.values]


def _usage(field: inspect.Field) -> str:
    options = options_of(field)
    shown = f"{field.name} ({'|'.join(options)})" if options else field.name
    return shown if field.required else f"[{shown}]"
