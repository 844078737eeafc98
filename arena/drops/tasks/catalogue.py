"""The tasks that are on offer: the built-in ones, and those in a user's folders."""

from collections.abc import Container, Iterable
from functools import cache
from pathlib import Path

from arena.drops.tasks.loader import BUILT_IN, load_task
from arena.drops.tasks.spec import Task
from arena.table.memo import once
from arena.wire.errors import ArenaError, unknown

DEFAULT_TASK = "customer_contacts"

Entry = tuple[Path, Task]


class Catalogue:
    """A user's folders are read at once, and a built-in task when it is first wanted."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
        self._own = [entry for folder in folders for entry in map(_entry, _task_files(folder))]
        self._named = _by_name([*_built_in({task.id for _, task in self._own}), *self._own])

    def get(self, name: str) -> Task:
        """The task called `id@version`, or the newest version of `id`."""
        if name not in self._named:
            self._named = self._named | _by_name(self._entries_of(name.partition("@")[0]))
        if name not in self._named:
            names = [each for each in self._all if ("@" in each) == ("@" in name)]
            raise ArenaError(unknown("task", name, names))
        return self._named[name]

    def newest(self) -> list[Task]:
        return [task for name, task in self._all.items() if "@" not in name]

    @once
    def _all(self) -> dict[str, Task]:
        return _by_name([*_built_in(None), *self._own])

    def _entries_of(self, task_id: str) -> list[Entry]:
        return [entry for entry in (*_built_in({task_id}), *self._own) if entry[1].id == task_id]


def _by_name(entries: Iterable[Entry]) -> dict[str, Task]:
    """Each task under `id@version`, and the newest version of each under `id`."""
    named: dict[str, Task] = {}
    paths: dict[str, Path] = {}
    for path, task in entries:
        if (first := paths.setdefault(task.key, path)) is not path and not first.samefile(path):
            raise ArenaError(f"{path}: id: {task.key} is taken by {first}. Change its id or version.")
        named[task.key] = task
        if task.version >= named.get(task.id, task).version:
            named[task.id] = task
    return named


def _built_in(ids: Container[str] | None) -> list[Entry]:
    """Those with one of `ids`, or all. A built-in file's name is its task's id, up to the first dot."""
    paths = [path for path in _built_in_paths() if ids is None or path.name.partition(".")[0] in ids]
    return list(map(_built_in_entry, paths))


@cache
def _built_in_paths() -> list[Path]:
    return _task_files(BUILT_IN)


@cache
def _built_in_entry(path: Path) -> Entry:
    return _entry(path)


def _entry(path: Path) -> Entry:
    return path, load_task(path, [BUILT_IN / "vocabularies"])


def _task_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise ArenaError(
            f"{folder} is not a folder of tasks: {'it is a file' if folder.exists() else 'no such folder'}."
        )
    return sorted(path for path in folder.glob("*.toml") if not path.name.startswith("."))
