"""Keeping heavy work off the event loop, and sharing the threads fairly."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import TypeVar

from arena.episode.state import Episode
from arena.episode.step import replay
from arena.server.limits.caller import RequestContext
from arena.server.runtime.process import run_heavy
from arena.wire.records import Entry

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
    loop = asyncio.get_running_loop()
    if caller is None or caller.quota is None:
        return await loop.run_in_executor(None, run_heavy, work)
    threads = _ENTRANTS if caller.quota.role == "entrant" else _OTHERS
    async with caller.quota.threads:
        return await loop.run_in_executor(threads, run_heavy, work)


async def replay_entries(
    caller: RequestContext | None, episode: Episode, entries: Sequence[Entry]
) -> Episode:
    """Return `episode` after some logged steps. Replaying one is about a tenth of the work of taking it."""
    cells = episode.drop.size * len(entries) // 10
    return await run_cpu_bound(caller, cells, lambda: reduce(replay, entries, episode))
