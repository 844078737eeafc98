"""Branching a practice episode."""

import secrets

from arena.wire.errors import ArenaError


def fork_point(at: int | None, steps: int) -> int:
    """How many of an episode's `steps` its fork keeps."""
    if at is not None and at > steps:
        raise ArenaError(f"That episode has taken {steps} steps, so `at` is from 0 to {steps}.")
    return steps if at is None else at


def new_label(asked: str | None) -> str:
    return secrets.token_hex(8) if asked is None else asked
