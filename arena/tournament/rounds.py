"""Checking the rounds that a host asks for, and filling in what they leave to the tournament."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.spec import MAX_ROWS, Task
from arena.episode.round_limits import Limits
from arena.wire.errors import ArenaError, unknown
from arena.wire.hosted import EDIT_OPERATIONS
from arena.wire.hosting import SERIES_ID_IN_WORDS, RoundSpec, TournamentSpec, given
from arena.wire.operations import OPERATIONS

T = TypeVar("T")

_SERIES_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


def settle_rounds(spec: TournamentSpec, catalogue: Catalogue) -> tuple[RoundSpec, ...]:
    """The rounds with their tasks' versions pinned and the tournament's limits filled in.

    Raises `ArenaError` for a bad setting, with its key in the message.
    """
    _check_operations(spec, "")
    rounds = []
    for index, own in enumerate(spec.rounds):
        prefix = f"rounds[{index}]."
        with naming_key(f"{prefix}task"):
            task = _task_with_truth(own.task, catalogue)
        _check_operations(own, prefix)
        settled = _settled(own, spec, task)
        _check_round(settled, prefix)
        _check_hand_in(settled, prefix)
        rounds.append(settled)
    _check_tournament(spec, rounds)
    return tuple(rounds)


def limits_of(spec: RoundSpec) -> Limits:
    return Limits(
        spec.operations, spec.max_cell_edits, given(spec.max_edits), given(spec.free_operations) or ()
    )


@contextmanager
def naming_key(key: str) -> Iterator[None]:
    """Put the key of a setting before the message of any `ArenaError` that is raised."""
    try:
        yield
    except ArenaError as error:
        raise ArenaError(f"`{key}`: {error.message}", error.code) from None


def _task_with_truth(name: str, catalogue: Catalogue) -> Task:
    task = catalogue.get(name)
    if task.checks_only:
        raise ArenaError(
            f"Task {task.id} has no truth, so it is for practice only: its checks can be passed without "
            "repairing anything. For a tournament, import a clean table, or the dirty one with --truth."
        )
    return task


def _settled(own: RoundSpec, spec: TournamentSpec, task: Task) -> RoundSpec:
    max_edits = _first_given(own.max_edits, spec.max_edits)
    inherited_free = None if max_edits is UNSET else spec.free_operations
    return replace(
        own,
        task=task.key,
        max_steps=own.max_steps or spec.max_steps,
        operations=own.operations or spec.operations,
        max_cell_edits=spec.max_cell_edits if own.max_cell_edits is None else own.max_cell_edits,
        max_edits=max_edits,
        free_operations=_first_given(own.free_operations, inherited_free),
        warmup=True if own.is_warmup else UNSET,
        attempts=_first_given(own.attempts),
        attempts_per_day=_first_given(own.attempts_per_day),
        hand_in=own.is_hand_in or UNSET,
        seconds_per_drop=own.run_seconds if own.is_hand_in else _first_given(own.seconds_per_drop),
        memory_mib=own.run_memory_mib if own.is_hand_in else _first_given(own.memory_mib),
        live_scores=own.live_scores or UNSET,
    )


def _first_given(*settings: T | UnsetType | None) -> T | UnsetType:
    for setting in settings:
        if setting is not None and setting is not UNSET:
            return setting
    return UNSET


def _check_operations(spec: RoundSpec | TournamentSpec, prefix: str) -> None:
    for key, names in (("operations", spec.operations), ("free_operations", given(spec.free_operations))):
        for name in names or ():
            if name not in OPERATIONS:
                raise ArenaError(f"`{prefix}{key}`: {unknown('operation', name, OPERATIONS)}")


def _check_round(spec: RoundSpec, prefix: str) -> None:
    if spec.rows is not None and spec.rows > MAX_ROWS:
        raise ArenaError(f"`{prefix}rows` must be from 1 to {MAX_ROWS:,}.")
    for key, quota in (("attempts", spec.attempts), ("attempts_per_day", spec.attempts_per_day)):
        if quota is not UNSET and not spec.is_warmup:
            raise ArenaError(
                f"`{prefix}{key}` needs `warmup = true`: a round that counts has one attempt at each drop."
            )
    if given(spec.free_operations) and spec.max_edits is UNSET:
        raise ArenaError(f"`{prefix}free_operations` needs `max_edits`, from which it exempts them.")


def _check_hand_in(spec: RoundSpec, prefix: str) -> None:
    for key in ("seconds_per_drop", "memory_mib", "live_scores"):
        if getattr(spec, key) is not UNSET and not spec.is_hand_in:
            raise ArenaError(f"`{prefix}{key}` needs `hand_in = true`.")
    if spec.live_scores and spec.is_warmup:
        raise ArenaError(f"`{prefix}live_scores` is for a round that counts: a warm-up's are out at once.")
    if spec.is_hand_in and not all(map(limits_of(spec).allows, EDIT_OPERATIONS)):
        raise ArenaError(
            f"`{prefix}operations` must have set_cells and drop_rows, by which a program's edits are played."
        )


def _check_tournament(spec: TournamentSpec, rounds: list[RoundSpec]) -> None:
    if spec.frozen_rounds > len(rounds):
        raise ArenaError(f"`frozen_rounds` can be at most the number of rounds, {len(rounds)}.")
    if any(each.is_warmup for each in rounds[len(rounds) - spec.frozen_rounds :]):
        raise ArenaError("`frozen_rounds` takes in a round with `warmup`, whose scores are out at once.")
    if any(each.live_scores for each in rounds[len(rounds) - spec.frozen_rounds :]):
        raise ArenaError("`frozen_rounds` takes in a round with `live_scores`, whose scores are out at once.")
    if spec.free_operations and all(each.max_edits is UNSET for each in rounds):
        raise ArenaError("`free_operations` needs `max_edits`, from which it exempts them.")
    if spec.series is not None and not _SERIES_ID.fullmatch(spec.series):
        raise ArenaError(f"`series` goes into URLs, so it must be {SERIES_ID_IN_WORDS}, as in cs-101.")
    if spec.drop_worst is not None and spec.series is None:
        raise ArenaError("`drop_worst` needs a `series`, whose standings it applies to.")
