"""From an action as it arrives to native operations."""

import msgspec

from arena.episode.episode import Episode
from arena.wire.errors import BadAction
from arena.wire.observation import Action
from arena.wire.operations import OPERATIONS, Operation
from arena.wire.spelling import one_line, unknown


def translate(action: Action, episode: Episode) -> list[Operation]:
    """The operations that an action stands for. Raises `BadAction`, which says how to mend it."""
    return [read_operation(action)]


def read_operation(action: Action) -> Operation:
    name = action.get("op")
    if name is None:
        raise BadAction(
            f'An action needs an `op`, as in {{"op": "view"}}. Choose from: {", ".join(OPERATIONS)}.'
        )
    if not isinstance(name, str) or name not in OPERATIONS:
        raise BadAction(unknown("op", name, OPERATIONS))
    kind = OPERATIONS[name]
    try:
        # Typed clients send null for every field that they leave out.
        return msgspec.convert({key: value for key, value in action.items() if value is not None}, kind)
    except msgspec.ValidationError as error:
        reason = one_line(str(error).replace("$.", ""))
        raise BadAction(f"{reason}. {name} takes: {usage(kind)}.") from None


def usage(kind: type[Operation]) -> str:
    """An operation's fields, the optional ones in brackets."""
    info = msgspec.inspect.type_info(kind)
    assert isinstance(info, msgspec.inspect.StructType)
    fields = sorted(info.fields, key=lambda field: (not field.required, field.name == "table"))
    return ", ".join(_usage(field) for field in fields)


def _usage(field: msgspec.inspect.Field) -> str:
    kinds = field.type.types if isinstance(field.type, msgspec.inspect.UnionType) else (field.type,)
    options = [
        value for kind in kinds if isinstance(kind, msgspec.inspect.LiteralType) for value in kind.values
    ]
    shown = f"{field.name} ({'|'.join(map(str, options))})" if options else field.name
    return shown if field.required else f"[{shown}]"
