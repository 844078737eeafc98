"""Keeping one caller from taking the worker's interpreter while entrants are playing."""

import asyncio
import math
import time
from collections.abc import Callable

# Beside an entrant who is playing, any other caller gets this much of the time.
SHARE = 0.25
# So much work may be done ahead of that.
_BURST_S = 0.025
# An entrant counts as playing for so long after a light step.
_PLAYING_S = 1.0


class EntrantActivity:
    """When the last two entrants to take light steps on this worker took them."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self._latest: str | None = None
        self._latest_at = self._other_at = -math.inf

    def note_step(self, entrant: str) -> None:
        if entrant != self._latest:
            self._latest, self._other_at = entrant, self._latest_at
        self._latest_at = self.clock()

    def others_play_after(self, caller: str, moment: float) -> bool:
        last_step_at = self._other_at if caller == self._latest else self._latest_at
        return last_step_at + _PLAYING_S > moment


class TimeShare:
    """One caller's use of the interpreter. Work is free unless another entrant is playing meanwhile."""

    __slots__ = ("_activity", "_caller", "_paid_until", "_queue")

    def __init__(self, activity: EntrantActivity, caller: str) -> None:
        self._activity = activity
        self._caller = caller
        self._paid_until = -math.inf
        self._queue = asyncio.Lock()

    def charge(self, seconds: float) -> None:
        """Count work that has just taken, or is about to take, so many `seconds`."""
        began = self._activity.clock() - seconds
        if self._activity.others_play_after(self._caller, began):
            self._paid_until = max(self._paid_until, began) + seconds / SHARE

    def owed_s(self) -> float:
        """How long the caller must wait before more work."""
        return max(0.0, self._paid_until - _BURST_S / SHARE - self._activity.clock())

    async def wait(self) -> None:
        owed_s = self.owed_s()
        if owed_s:
            await asyncio.sleep(owed_s)

    async def take_turn(self, seconds: float, has_left: asyncio.Event) -> bool:
        """Wait behind the caller's earlier work, then charge for work that will take about so many `seconds`.

        Returns False, and charges nothing, if whoever asked `has_left` while waiting.
        """
        if self._queue.locked() or self.owed_s():
            # One at a time, so that work which turns out dearer than was thought delays the next.
            async with self._queue:
                if has_left.is_set():
                    return False
                await self.wait()
        self.charge(seconds)
        return True
