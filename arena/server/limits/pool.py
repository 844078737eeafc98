"""A bounded pool of processes, for work that would hold the worker's interpreter for long."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from functools import partial
from typing import TypeVar

from arena.server.limits.caller import RequestContext
from arena.server.limits.threads import heavy_turn, run_in_thread
from arena.server.runtime import metrics
from arena.server.runtime.child_process import ChildDied, ChildProcess
from arena.wire.errors import ArenaError

logger = logging.getLogger("arena.pool")

T = TypeVar("T")


class ProcessPool:
    """Up to `size` processes, each started when a job finds none idle.

    Only `--max-caller-threads` of a caller's jobs are in the queue at once, so callers take turns, and never
    so many as to fill every core. Practice and spectators leave one process to tournaments.
    """

    def __init__(self, size: int) -> None:
        self._places = asyncio.Semaphore(size)
        self._places_for_others = asyncio.Semaphore(max(1, size - 1))
        self._threads = ThreadPoolExecutor(size, "arena-pool")
        self._idle: list[ChildProcess] = []

    async def run(self, caller: RequestContext | None, job: Callable[[], T]) -> T:
        """Return or raise as `job` does, which must be pure and picklable. Cancelling this ends the job.

        `caller` is None for the server's own work. Raises `ArenaError` if two processes die on the job.
        """
        quota = None if caller is None else caller.quota
        async with AsyncExitStack() as stack:
            if quota is not None:
                await stack.enter_async_context(quota.pool_jobs)
            await stack.enter_async_context(heavy_turn(caller))
            if quota is not None and quota.role != "entrant":
                await stack.enter_async_context(self._places_for_others)
            await stack.enter_async_context(self._places)
            try:
                return await self._run_on(self._idle.pop() if self._idle else ChildProcess(), caller, job)
            except ChildDied as death:
                logger.warning("%s Its job is run again.", death)
            try:
                return await self._run_on(ChildProcess(), caller, job)
            except ChildDied as death:
                logger.error("%s Its job has failed twice. Is the machine short of memory?", death)
                raise ArenaError(
                    "The server could not finish this work. Send the same request again shortly.",
                    "UNAVAILABLE",
                ) from None

    def close(self) -> None:
        """End the idle processes. A busy one ends when its job is cancelled."""
        while self._idle:
            self._idle.pop().close()

    async def _run_on(self, child: ChildProcess, caller: RequestContext | None, job: Callable[[], T]) -> T:
        try:
            result = await run_in_thread(caller, partial(child.run, job), self._threads)
        except ArenaError:
            self._keep(child)
            raise
        except BaseException:
            child.kill()
            self._threads.submit(child.close)
            metrics.POOL_JOBS.labels("stopped").inc()
            raise
        self._keep(child)
        return result

    def _keep(self, child: ChildProcess) -> None:
        self._idle.append(child)
        metrics.POOL_JOBS.labels("finished").inc()
