"""Which seeds are for training and which for testing. No seed is in both."""

from collections.abc import Iterable

from arena.drops.tasks.spec import Task
from arena.wire.errors import ArenaError, unknown

# The low seeds are held out, since they are the ones that people type and that `arena eval` plays.
_FIRST_TRAINING_SEED = 1_000_000
SPLITS = {"train": range(_FIRST_TRAINING_SEED, 2**32), "test": range(_FIRST_TRAINING_SEED)}


def seeds_of(split: str) -> range:
    if split not in SPLITS:
        raise ArenaError(unknown("split", split, SPLITS))
    return SPLITS[split]


def splittable(tasks: Iterable[Task]) -> list[Task]:
    """The public tasks that make their own tables. A fixed table has the same answers on every seed."""
    return [task for task in tasks if not task.private and not task.is_fixed]
