"""Taking an action in: whatever the caller, the engine sees what a socket would have delivered."""

import msgspec

from arena.wire.errors import ArenaError, one_line, quoted
from arena.wire.observation import Action

# Far more than any dialect needs, and far less than would make a logged entry unreadable.
MAX_DEPTH = 32
_TOO_DEEP = f"An action may be nested at most {MAX_DEPTH} levels deep."


def as_json(action: object) -> Action:
    """A private copy of an action in JSON's own types. Raises `ArenaError` if it could not be logged."""
    if not isinstance(action, dict):
        raise ArenaError(
            f'An action is an object, such as {{"op": "view"}}, not a {quoted(type(action).__name__)}.'
        )
    try:
        encoded = msgspec.json.encode(action)
        copy: Action = msgspec.json.decode(encoded)
    except RecursionError:
        raise ArenaError(_TOO_DEEP) from None
    except (TypeError, ValueError, OverflowError, msgspec.MsgspecError) as error:
        raise ArenaError(f"An action must be plain JSON: {one_line(error)}.") from None
    if encoded.count(b"[") + encoded.count(b"{") > MAX_DEPTH and _is_too_deep(copy):
        raise ArenaError(_TOO_DEEP)
    return copy


def _is_too_deep(action: Action) -> bool:
    level: list[dict[str, object] | list[object]] = [action]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)
