"""`uvicorn arena.server.standalone:app`, for tools that start an ASGI application by its name.

It reads `ARENA_REDIS`, `ARENA_DATA_DIR` and `ARENA_HOST_TOKEN`. Such tools start several at once, so the data
folder is a temporary one by default.
"""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.server.app import app_within
from arena.server.run import prepared
from arena.server.settings import Settings


@asynccontextmanager
async def _settings() -> AsyncIterator[Settings]:
    with ExitStack() as stack:
        data_dir = os.environ.get("ARENA_DATA_DIR") or stack.enter_context(
            TemporaryDirectory(prefix="arena-")
        )
        preparing = prepared(
            os.environ.get("ARENA_REDIS"), Path(data_dir), logging.getLogger("arena").warning
        )
        yield await asyncio.to_thread(stack.enter_context, preparing)


app = app_within(_settings)
