"""What an action or a deal will cost, and whether the server's limits allow an action.

A refusal from here uses no step, so an audit need not know the limits.
"""

from collections.abc import Iterable

import msgspec

from arena.drops.tasks.spec import Task
from arena.episode.actions import MAX_DEPTH
from arena.episode.step import may_be_slow
from arena.server.limits.memory import Footprint, longest_cell
from arena.server.limits.threads import HEAVY, LIGHT_CELLS
from arena.server.settings import MIB, ServerLimits, flag_of
from arena.wire.cells import MAX_CELL_LENGTH
from arena.wire.errors import ArenaError
from arena.wire.observation import Action

_LIGHT_ACTION_BYTES = 20_000
_PLAIN_PATTERN_BYTES = 200
_SHORT_CELL = 200
# Dealing a cell is about as much work as so many steps on it.
_STEPS_A_DEAL = 4
_EXPERT_DEAL = 1_000_000


def action_cost(action: Action, size: int, footprint: Footprint) -> int:
    """Estimate the work of an action of `size` bytes, in cells.

    A large action is always heavy, as is SQL, and a pattern that is elaborate or meets long text.
    """
    cost = footprint.cost
    if size > _LIGHT_ACTION_BYTES or cost > LIGHT_CELLS or may_be_slow(action):
        return HEAVY
    try:
        text = msgspec.json.encode(action).lower()
    except (RecursionError, UnicodeError):
        return cost
    # Each dialect that has patterns calls them so.
    if b"pattern" not in text:
        return cost
    is_elaborate = len(text) > _PLAIN_PATTERN_BYTES or text.count(b"{") > 1 or b"\\p" in text
    if is_elaborate or longest_cell(footprint.position) > _SHORT_CELL:
        return HEAVY
    return cost


def dealing_cost(task: Task, rows: int | None) -> int:
    """Estimate the work of dealing a drop, in cells."""
    # However few rows of a fixed table are wanted, they are chosen from all of it.
    rows = len(task.pair.dirty.rows) if task.pair else rows or task.info().rows
    cost = _STEPS_A_DEAL * rows * sum(len(table.columns) for table in task.tables)
    # However few its rows, an expert task runs SQL.
    return max(cost, _EXPERT_DEAL) if task.sources else cost


def check_action(action: Action, step_count: int, footprint: Footprint, limits: ServerLimits) -> None:
    """Raise `ArenaError` if the action is too deep or too long, or its episode has grown too large."""
    # At their defaults, the engine enforces these two itself.
    if limits.nesting < MAX_DEPTH or limits.cell_length < MAX_CELL_LENGTH:
        _check_shape(action, limits)
    if footprint.history > limits.growth_mib * MIB and may_grow(action, step_count):
        raise ArenaError(
            f"This episode's changes take over {limits.growth_mib:,g} MiB ({flag_of('growth_mib')}). "
            'Go on with {"op": "undo"} or {"op": "submit"}.'
        )


def may_grow(action: Action, step_count: int) -> bool:
    """False of what is taken even when memory is short: a repeat, an `undo` and a `submit`."""
    return action.get("step") != step_count and action.get("op") not in ("undo", "submit")


def _check_shape(action: Action, limits: ServerLimits) -> None:
    level: list[object] = [action]
    for _ in range(limits.nesting):
        level = [child for parent in level for child in _children(parent)]
        longest = max((len(each) for each in level if isinstance(each, str)), default=0)
        if longest > limits.cell_length:
            raise ArenaError(
                f"A text in an action may have {limits.cell_length:,} characters ({flag_of('cell_length')}), "
                f"not {longest:,}."
            )
    if any(isinstance(each, dict | list) for each in level):
        raise ArenaError(f"An action may be nested {limits.nesting} levels deep ({flag_of('nesting')}).")


def _children(parent: object) -> Iterable[object]:
    if isinstance(parent, dict):
        return parent.values()
    return parent if isinstance(parent, list) else ()
