"""Taking an action in as a socket would have delivered it, and what the log keeps of a refused one."""

from itertools import islice

import msgspec

from arena.wire.errors import ArenaError, one_line, quoted
from arena.wire.observation import Action, Result
from arena.wire.records import Entry, canonical, digest

# Far more than any dialect needs, and far less than would make a logged entry unreadable.
MAX_DEPTH = 32
_TOO_DEEP = f"An action may be nested at most {MAX_DEPTH} levels deep."
# A refused action of more bytes is logged as its digest, with the start of its first few fields.
_LONGEST_REFUSED = 1024
_FIELDS_KEPT, _CHARACTERS_KEPT = 4, 60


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


def refused_entry(action: Action, result: Result) -> Entry:
    """The entry for an action that was refused. It is small, however large the action."""
    if len(msgspec.json.encode(action)) <= _LONGEST_REFUSED:
        return Entry(action=action, result=result, reward=0.0)
    start: Action = {}
    for name, value in islice(action.items(), _FIELDS_KEPT):
        start[_cut(name)] = _cut(value) if isinstance(value, str) else "…"
    return Entry(action=start, action_digest=digest(action), result=result, reward=0.0)


def is_action_of(entry: Entry, action: Action) -> bool:
    if entry.action_digest is not None:
        return digest(action) == entry.action_digest
    return canonical(action) == canonical(entry.action)


def _cut(text: str) -> str:
    return text if len(text) <= _CHARACTERS_KEPT else text[:_CHARACTERS_KEPT] + "…"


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
