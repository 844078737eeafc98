"""The terms of a practice episode: all that it takes to deal it again."""

import secrets

from msgspec import Struct

from arena.drops.drop import Drop
from arena.drops.random_stream import JSON_SAFE_BITS, read_seed
from arena.drops.tasks.catalogue import Catalogue
from arena.episode.profiles import profile_named
from arena.episode.state import Episode, begin
from arena.wire.errors import ArenaError
from arena.wire.frames import Feedback, Reset


class Terms(Struct, frozen=True, kw_only=True):
    task: str
    seed: str
    rows: int | None
    profile: str
    feedback: Feedback
    label: str

    def begin(self, drop: Drop) -> Episode:
        return begin(drop, profile_named(self.profile), self.feedback)


def settle_terms(reset: Reset, catalogue: Catalogue, default_task: str) -> Terms:
    """Fill in what a reset leaves open."""
    task = catalogue.get(reset.task or reset.task_id or reset.task_name or default_task)
    seed = secrets.randbits(JSON_SAFE_BITS) if reset.seed is None else read_seed(reset.seed)
    return Terms(
        task=task.key,
        seed=f"{seed:032x}",
        rows=reset.rows,
        profile=profile_named(reset.profile or task.profile).name,
        feedback="checks" if task.checks_only else reset.feedback or "truth",
        label=new_label(reset.episode_id),
    )


def fork_point(at: int | None, steps: int) -> int:
    """How many of an episode's `steps` its fork keeps."""
    if at is not None and at > steps:
        raise ArenaError(f"That episode has taken {steps} steps, so `at` is from 0 to {steps}.")
    return steps if at is None else at


def new_label(asked: str | None) -> str:
    return secrets.token_hex(8) if asked is None else asked
