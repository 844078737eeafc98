"""The tasks on offer, and a host's way to add one."""

from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.drops.importing.from_files import align_grids, import_sheets
from arena.drops.tasks.loader import parse_pack
from arena.server.api.bodies import Call
from arena.server.api.endpoint import Routes
from arena.server.api.uploads import read_upload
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
    return await call.caller.unless_left(call.services.catalogue.upload(await call.read_bytes()))


@routes.add("POST /tasks/import", "Make a task from a table", access="host", body_limit="upload_mib")
async def import_table(call: Call, body: TaskImport) -> ImportedTask:
    document, summary, notes = await call.run_in_pool(partial(_imported, body))
    return ImportedTask(await call.services.catalogue.upload(document), summary, notes)


def _imported(asked: TaskImport) -> tuple[bytes, str, list[str]]:
    """The task as it would be uploaded, its summary, and notes on what was skipped or assumed."""
    notes: list[str] = []
    files = [asked.file] if asked.truth is None else [asked.file, asked.truth]
    grids = [read_upload(file, asked.reading, notes) for file in files]
    names, keeping = [file.name for file in files], replace(asked.reading, empty_rows="keep")
    sheets = align_grids(
        names, grids, notes.append, lambda: [read_upload(file, keeping, []) for file in files]
    )
    task, summary = import_sheets(
        asked.id,
        asked.file.name,
        sheets,
        notes.append,
        no_truth=asked.no_truth,
        public=asked.public,
        expert=asked.expert,
        packs=[parse_pack(file.content, Path(file.name)) for file in asked.packs],
    )
    return msgspec.json.encode(task), summary, notes
