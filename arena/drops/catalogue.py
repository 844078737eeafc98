"""The tasks that are on offer: the built-in ones, and those in a user's folders."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from arena.drops.task import Task
from arena.drops.taskfile import load_task
from arena.wire.errors import ArenaError
from arena.wire.spelling import unknown

DEFAULT_TASK = "customer_contacts"

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the catalogue inside the package; a checkout keeps it at its root.
BUILT_IN = _PACKAGE / "catalogue" if (_PACKAGE / "catalogue").is_dir() else _PACKAGE.parent / "tasks"


class Catalogue:
    def __init__(self, folders: Iterable[Path] = ()) -> None:
        self._tasks: dict[str, Task] = {}
        self._newest: dict[str, Task] = {}
        paths: dict[str, Path] = {}
        for path, task in (*_built_in(), *(entry for folder in folders for entry in _load(folder))):
            if not paths.setdefault(task.key, path).samefile(path):
                raise ArenaError(
                    f"{path}: id: {task.key} is taken by {paths[task.key]}. Change its id or version."
                )
            self._tasks[task.key] = task
            if task.version >= self._newest.get(task.id, task).version:
                self._newest[task.id] = task

    def get(self, name: str) -> Task:
        """The task called `id@version`, or the newest version of `id`."""
        tasks = self._tasks if "@" in name else self._newest
        if name not in tasks:
            raise ArenaError(unknown("task", name, tasks))
        return tasks[name]

    def newest(self) -> list[Task]:
        return list(self._newest.values())


@cache
def _built_in() -> list[tuple[Path, Task]]:
    return _load(BUILT_IN)


def _load(folder: Path) -> list[tuple[Path, Task]]:
    if not folder.is_dir():
        raise ArenaError(
            f"{folder} is not a folder of tasks: {'it is a file' if folder.exists() else 'no such folder'}."
        )
    paths = sorted(path for path in folder.glob("*.toml") if not path.name.startswith("."))
    return [(path, load_task(path, [BUILT_IN / "vocabularies"])) for path in paths]
