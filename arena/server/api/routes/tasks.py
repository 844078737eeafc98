"""The tasks on offer, and a host's way to add one."""

from typing import Any

import msgspec
from msgspec import Struct

from arena.drops.importing.from_files import align_grids, import_sheets
from arena.server.api.bodies import Call
from arena.server.api.endpoint import Routes
from arena.server.api.uploads import read_upload
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.wire.hosting import TaskInfo, TaskList
from arena.wire.uploads import ImportedTask, TaskImport


class UploadedTask(Struct, frozen=True):
    """The keys of a task file, of which only these are required, with its vocabularies and data inlined."""

    id: str
    tables: list[dict[str, Any]]


routes = Routes()


@routes.add("GET /tasks", "The tasks on offer", access="anyone")
async def tasks(call: Call) -> TaskList:
    catalogue = call.services.catalogue
    await catalogue.catch_up()
    return TaskList([task.info() for task in catalogue.newest()])


@routes.add(
    "POST /tasks",
    "Upload a task: its file as JSON, data included",
    access="host",
    body=UploadedTask,
    body_limit="upload_mib",
)
async def upload(call: Call) -> TaskInfo:
    task = await call.services.catalogue.upload(await call.read_bytes())
    return task.info()


@routes.add("POST /tasks/import", "Make a task from a table", access="host", body_limit="upload_mib")
async def import_table(call: Call, body: TaskImport) -> ImportedTask:
    notes: list[str] = []
    document, summary = await run_cpu_bound(call.caller, HEAVY, lambda: _imported(body, notes))
    task = await call.services.catalogue.upload(document)
    return ImportedTask(task.info(), summary, notes)


def _imported(asked: TaskImport, notes: list[str]) -> tuple[bytes, str]:
    """The task as it would be uploaded, and its summary."""
    files = [asked.file] if asked.truth is None else [asked.file, asked.truth]
    grids = [read_upload(file, asked.reading, notes) for file in files]
    sheets = align_grids([file.name for file in files], grids, notes.append)
    task, summary = import_sheets(
        asked.id,
        asked.file.name,
        sheets,
        notes.append,
        no_truth=asked.no_truth,
        public=asked.public,
        expert=asked.expert,
    )
    return msgspec.json.encode(task), summary
