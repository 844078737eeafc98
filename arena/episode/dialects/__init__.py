"""From an action as it arrives, in any dialect, to native operations."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from arena.episode.dialects import analyst, checks, gym, text_commands, workbench
from arena.episode.dialects.parse import fields_of, options_of, read, read_operation, usage
from arena.episode.state import Episode
from arena.wire.dialects import (
    AnalystAction,
    ChecksAction,
    CommandAction,
    GymAction,
    GymVector,
    WorkbenchAction,
)
from arena.wire.errors import BadAction, unknown
from arena.wire.observation import Action
from arena.wire.operations import Operation

__all__ = ["is_sql", "read_operation", "translate", "usage"]

_TRANSLATORS: dict[type[Struct], Callable[[Any, Episode], Sequence[Operation]]] = {
    AnalystAction: analyst.translate,
    ChecksAction: checks.translate,
    GymAction: gym.translate,
    GymVector: gym.translate_vector,
    WorkbenchAction: workbench.translate,
    CommandAction: text_commands.translate,
}
_BY_KEY: dict[str, type[Struct]] = {"command": CommandAction, "params": WorkbenchAction, "action": GymVector}
_ACTION_TYPES = {
    kind: options_of(field)
    for kind in _TRANSLATORS
    for field in fields_of(kind)
    if field.name == "action_type"
}


def translate(action: Action, episode: Episode) -> Sequence[Operation]:
    """The operations that an action stands for. Raises `BadAction`, which says how to mend it."""
    if action.get("op") is None:
        if isinstance(action.get("action"), str | int):
            raise BadAction('Send a vector, {"action": [0, 0, 0, 0, 0]}, or a name, {"action_type": "done"}.')
        for key, kind in _BY_KEY.items():
            if action.get(key) is not None:
                _require_known_type(action, [kind])
                return _TRANSLATORS[kind](read(action, kind, "This dialect"), episode)
        if action.get("action_type") is not None:
            flat = _read_flat(action, episode)
            return _TRANSLATORS[type(flat)](flat, episode)
        if own := [kind for kind in episode.profile.actions if kind in _TRANSLATORS]:
            raise BadAction(f"An action takes: {usage(own[0])}. Or send a native `op`, such as help.")
    return [read_operation(action)]


def is_sql(action: Action) -> bool:
    """Whether the action names the `sql` operation, natively or as a text command."""
    if action.get("op") is not None:
        return bool(action["op"] == "sql")
    command = action.get("command")
    return isinstance(command, str) and text_commands.first_word(command).lower() == "sql"


def _read_flat(action: Action, episode: Episode) -> Struct:
    """Of the dialects that have this `action_type` and these fields: the profile's own, else the tersest."""
    kinds = sorted(_ACTION_TYPES, key=lambda kind: kind not in episode.profile.actions)
    _require_known_type(action, kinds)
    refusals = []
    for kind in kinds:
        if action["action_type"] in _ACTION_TYPES[kind]:
            try:
                return read(action, kind, "This dialect", strict=False)
            except BadAction as refusal:
                refusals.append((len(_unknown_fields(action, kind)), refusal))
    raise min(refusals, key=lambda each: each[0])[1]


def _require_known_type(action: Action, kinds: Sequence[type[Struct]]) -> None:
    name = action.get("action_type")
    known = list(dict.fromkeys(each for kind in kinds for each in _ACTION_TYPES.get(kind, ())))
    if known and name is not None and name not in known:
        raise BadAction(unknown("action_type", name, known))


def _unknown_fields(action: Action, kind: type[Struct]) -> list[str]:
    return [key for key, value in action.items() if value is not None and key not in kind.__struct_fields__]
