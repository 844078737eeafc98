"""Letting go of a socket whose client is idle."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class IdleLimit:
    """Times one wait after another. It keeps one timer for them all, where a time-out would set one each."""

    def __init__(self, timeout: asyncio.Timeout) -> None:
        self._timeout = timeout
        self._loop = asyncio.get_running_loop()
        self._due = self._checked_at = math.inf
        self._timer: asyncio.TimerHandle | None = None

    def begin_wait(self, seconds: float) -> None:
        self._due = self._loop.time() + seconds
        if self._due < self._checked_at:
            self._set_timer()

    def end_wait(self) -> None:
        self._due = math.inf

    def stop_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer, self._checked_at = None, math.inf

    def _set_timer(self) -> None:
        self.stop_timer()
        if self._due < math.inf:
            self._timer, self._checked_at = self._loop.call_at(self._due, self._check), self._due

    def _check(self) -> None:
        if self._due <= self._loop.time():
            self._timeout.reschedule(self._due)
        else:
            self._set_timer()


@asynccontextmanager
async def idle_limit() -> AsyncIterator[IdleLimit]:
    """Raises `TimeoutError` if a wait in the block lasts too long."""
    async with asyncio.timeout(None) as timeout:
        limit = IdleLimit(timeout)
        try:
            yield limit
        finally:
            limit.stop_timer()
