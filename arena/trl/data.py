"""The prompts to train and to test on. A row names a drop, and the environment's `reset` fills it in."""

from collections.abc import Iterable
from typing import Any

from arena.client.prompts import SYSTEM
from arena.drops.tasks.catalogue import Catalogue
from arena.episode.splits import seeds_of, splittable
from arena.trl.environment import Tasks, catalogue_of
from arena.wire.errors import ArenaError

Row = dict[str, Any]


def prompt_rows(
    split: str,
    seeds: int,
    task_ids: str | Iterable[str] | None = None,
    *,
    rows: int | None = None,
    tasks: Tasks = None,
) -> list[Row]:
    """The first `seeds` seeds of `train` or `test` on each task; by default, on all that can be split."""
    available = seeds_of(split)
    if not 1 <= seeds <= len(available):
        raise ArenaError(f"`seeds` is a number from 1 to {len(available)}, not {seeds}.")
    keys = _keys(catalogue_of(tasks), [task_ids] if isinstance(task_ids, str) else task_ids)
    return [
        {"prompt": _prompt(), "task": key, "seed": seed, "rows": rows}
        for seed in available[:seeds]
        for key in keys
    ]


def prompt_dataset(
    split: str,
    seeds: int,
    task_ids: str | Iterable[str] | None = None,
    *,
    rows: int | None = None,
    tasks: Tasks = None,
) -> Any:
    """`prompt_rows` as a `datasets.Dataset`."""
    try:
        from datasets import Dataset  # type: ignore[import-not-found, import-untyped, unused-ignore]
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "This needs `datasets`: install clean-arena with its `trl` extra."
        ) from error
    return Dataset.from_list(prompt_rows(split, seeds, task_ids, rows=rows, tasks=tasks))


def _prompt() -> list[dict[str, str]]:
    return [{"role": "system", "content": SYSTEM}, {"role": "user", "content": ""}]


def _keys(catalogue: Catalogue, task_ids: Iterable[str] | None) -> list[str]:
    chosen = splittable(catalogue.newest()) if task_ids is None else list(map(catalogue.get, task_ids))
    if not chosen:
        raise ArenaError("Name at least one task.")
    for task in chosen:
        if task.is_fixed:
            raise ArenaError(
                f"{task.id} is one fixed table, so its training and test seeds would have the same answers."
            )
    return list(dict.fromkeys(task.key for task in chosen))
