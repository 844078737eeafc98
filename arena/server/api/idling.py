"""A time limit on each of a socket's waits."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class IdleWatch:
    """One timer serves many waits: it is set again when it rings too early, rather than for each wait."""

    def __init__(self, limit: asyncio.Timeout) -> None:
        self._limit = limit
        self._loop = asyncio.get_running_loop()
        self._due: float | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._rings_at = 0.0

    def start(self, seconds: float) -> None:
        self._due = self._loop.time() + seconds
        if self._timer is None or self._due < self._rings_at:
            self._set_timer(self._due)

    def stop(self) -> None:
        self._due = None
        if self._limit.when() is not None:
            self._limit.reschedule(None)

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _set_timer(self, when: float) -> None:
        self.close()
        self._timer, self._rings_at = self._loop.call_at(when, self._ring), when

    def _ring(self) -> None:
        self._timer = None
        if self._due is None:
            return
        if self._due > self._rings_at:
            self._set_timer(self._due)
        else:
            self._limit.reschedule(self._due)


@asynccontextmanager
async def idle_watch() -> AsyncIterator[IdleWatch]:
    """Raises `TimeoutError` if a wait is not stopped in the time that it was started with."""
    async with asyncio.timeout(None) as limit:
        watch = IdleWatch(limit)
        try:
            yield watch
        finally:
            watch.close()
