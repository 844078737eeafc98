"""The tasks on offer, and a host's way to add one."""

from typing import Any

from msgspec import Struct

from arena.server.api.bodies import Call
from arena.server.api.endpoint import Routes
from arena.wire.hosting import TaskInfo, TaskList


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
