"""A worker's tasks: those in its folders, and those that a host has uploaded to any worker."""

import asyncio
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import msgspec

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.spec import Task
from arena.drops.tasks.validation import problems
from arena.episode.profiles import profile_named
from arena.server.limits.pool import ProcessPool
from arena.store.uploads import UploadStore
from arena.wire.decoding import decode
from arena.wire.errors import ArenaError, unknown
from arena.wire.hosting import TaskInfo

_TRIAL_ROWS = 2000


class ServedCatalogue(Catalogue):
    """Call `catch_up` before asking it for a task. An id that a folder has hides an upload of that id."""

    def __init__(self, folders: Iterable[Path], store: UploadStore, pool: ProcessPool) -> None:
        super().__init__(folders)
        self.from_folders = super().newest()
        self._folder_ids = {task.id for task in self.from_folders}
        self._store = store
        self._pool = pool
        self._uploaded: dict[str, Task] = {}
        self._reading = asyncio.Lock()

    def get(self, name: str) -> Task:
        if self._in_folders(name):
            return super().get(name)
        tasks = self._uploaded if "@" in name else {task.id: task for task in self.newest()}
        if name not in tasks:
            raise ArenaError(
                unknown("task", name, [task.key if "@" in name else task.id for task in self.newest()])
            )
        return tasks[name]

    def newest(self) -> list[Task]:
        by_version = sorted(self._uploaded.values(), key=lambda task: (task.id, task.version))
        return [*self.from_folders, *{task.id: task for task in by_version}.values()]

    async def catch_up(self, name: str | None = None) -> None:
        """Fetch the uploads that this worker has not seen, unless they cannot bear on the task `name`."""
        if name is not None and (self._in_folders(name) or name in self._uploaded):
            return
        keys = await self._store.keys()
        async with self._reading:
            for key in keys:
                if key not in self._uploaded and not self._in_folders(key):
                    document = await self._store.document(key)
                    task = await asyncio.to_thread(msgspec.json.decode, document, type=Task)
                    # A new dict, because a thread that is dealing a tournament may be reading the old one.
                    self._uploaded = self._uploaded | {key: task}

    async def upload(self, body: bytes) -> TaskInfo:
        """Keep a task for good, once it has shown that it deals. Sending the same one again is harmless."""
        task, document = await self._pool.run(None, partial(_validate, body))
        key = f"{task.id}@{task.version}"
        if self._in_folders(task.id):
            raise ArenaError(f"This server has a task {task.id} of its own. Choose another id.", "CONFLICT")
        if not await self._store.add(key, document):
            raise ArenaError(f"{key} was uploaded with other contents. Raise its `version`.", "CONFLICT")
        return task

    def _in_folders(self, name: str) -> bool:
        return name.partition("@")[0] in self._folder_ids


def _validate(body: bytes) -> tuple[TaskInfo, bytes]:
    task: Task = decode(body, Task)
    for key, reason in problems(task):
        raise ArenaError(f"{key}: {reason}")
    profile_named(task.profile)
    deal(task, 0, None if task.info().rows <= _TRIAL_ROWS else _TRIAL_ROWS)
    return task.info(), msgspec.json.encode(task)
