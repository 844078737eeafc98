"""Keeping heavy work on a worker's own objects off the event loop, and sharing the threads fairly."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import TypeVar

from arena.server.limits.caller import RequestContext
from arena.server.runtime.process import run_heavy

T = TypeVar("T")

# Below this, a step takes less time than the hand-over to a thread is worth.
LIGHT_CELLS = 10_000
HEAVY = LIGHT_CELLS + 1

# The server's own work, such as closing a round, has the loop's threads, which no caller can fill.
_ENTRANTS = ThreadPoolExecutor(4, "arena-entrants")
_OTHERS = ThreadPoolExecutor(4, "arena-practice")


async def run_cpu_bound(caller: RequestContext | None, cells: int, work: Callable[[], T]) -> T:
    """Do pure work on so many cells: at once if it is light, else in one of the caller's threads.

    `caller` is None for the server's own work.
    """
    if cells <= LIGHT_CELLS and (caller is None or caller.cost <= LIGHT_CELLS):
        return work()
    async with heavy_turn(caller):
        return await run_in_thread(caller, work)


@asynccontextmanager
async def heavy_turn(caller: RequestContext | None) -> AsyncIterator[None]:
    """Wait until the caller may begin another heavy job, and count it as in progress during the block."""
    if caller is None or caller.quota is None:
        yield
        return
    async with caller.quota.heavy_jobs:
        await caller.quota.heavy_time.wait()
        yield


async def run_in_thread(
    caller: RequestContext | None, work: Callable[[], T], threads: Executor | None = None
) -> T:
    """Within a `heavy_turn`: do the work, and charge the caller for the CPU time that it takes."""
    loop = asyncio.get_running_loop()
    if caller is None or caller.quota is None:
        return await loop.run_in_executor(threads, run_heavy, work)
    quota, spent_s = caller.quota, 0.0

    def timed() -> T:
        nonlocal spent_s
        began = time.thread_time()
        try:
            return run_heavy(work)
        finally:
            spent_s = time.thread_time() - began

    try:
        return await loop.run_in_executor(
            threads or (_ENTRANTS if quota.role == "entrant" else _OTHERS), timed
        )
    finally:
        quota.heavy_time.charge(spent_s)
