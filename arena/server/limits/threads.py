"""Keeping heavy work off the event loop, and sharing the threads fairly."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import TypeVar

from arena.server.limits.quotas import visit
from arena.server.runtime.process import uncollected

T = TypeVar("T")

# Below this, a step takes less time than the hand-over to a thread is worth.
LIGHT_CELLS = 10_000
HEAVY = LIGHT_CELLS + 1

# The server's own work, such as closing a round, has the loop's threads, which no caller can fill.
_ENTRANTS = ThreadPoolExecutor(4, "arena-entrants")
_OTHERS = ThreadPoolExecutor(4, "arena-practice")


async def run_cpu_bound(cells: int, work: Callable[[], T]) -> T:
    """Do pure work on so many cells: at once if it is light, else in one of the caller's threads."""
    asking = visit()
    if cells <= LIGHT_CELLS and asking.cost <= LIGHT_CELLS:
        return work()
    quota = asking.quota
    threads = None if quota is None else _ENTRANTS if quota.role == "entrant" else _OTHERS
    async with quota.threads if quota else nullcontext():
        return await asyncio.get_running_loop().run_in_executor(threads, uncollected, work)
