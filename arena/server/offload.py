"""Keeping heavy work off the event loop, and sharing the threads fairly."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import TypeVar

from arena.server.callers import visit
from arena.server.tuning import uncollected

T = TypeVar("T")

# Below this, a step takes less time than the hand-over to a thread is worth.
LIGHT_CELLS = 10_000
HEAVY = LIGHT_CELLS + 1

# The server's own work, such as closing a round, has the loop's threads, which no caller can fill.
_ENTRANTS = ThreadPoolExecutor(4, "arena-entrants")
_OTHERS = ThreadPoolExecutor(4, "arena-practice")


async def compute(cells: int, work: Callable[[], T]) -> T:
    """Do pure work on so many cells: at once if it is light, else in one of the caller's threads."""
    asking = visit()
    if cells <= LIGHT_CELLS and asking.heft <= LIGHT_CELLS:
        return work()
    account = asking.account
    threads = None if account is None else _ENTRANTS if account.role == "entrant" else _OTHERS
    async with account.threads if account else nullcontext():
        return await asyncio.get_running_loop().run_in_executor(threads, uncollected, work)
