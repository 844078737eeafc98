"""When to try again, and when to give up."""

import random
import time
from collections.abc import Callable, Iterator

from arena.client.io_requests import RetryableFailure
from arena.wire.errors import ArenaError, Code

PATIENCE = 120.0
TIMEOUT = 30.0
# Long enough for a server that was started a moment ago, short enough for a mistyped address.
FIRST_CONTACT = 3.0
# Between asking for a drop, or whether a pause is over, and asking again.
LONGEST_POLL = 1.0
PASSING: frozenset[Code] = frozenset({"UNAVAILABLE", "RATE_LIMITED", "CAPACITY_REACHED"})

_JITTER = random.SystemRandom()


def delays(longest: float) -> Iterator[float]:
    """Doubling waits, jittered so that clients that failed together do not return together."""
    delay = 0.05
    while True:
        yield delay * _JITTER.uniform(0.5, 1.0)
        delay = min(2 * delay, longest)


class Retries:
    """Allows `patience` seconds from the first failure of each outage."""

    def __init__(self, server: str, patience: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.reached = False
        self._server = server
        self._patience = patience
        self._clock = clock
        self.start_afresh()

    def start_afresh(self) -> None:
        self._since: float | None = None
        self._delays = delays(longest=2.0)

    def delay_after(self, failure: RetryableFailure) -> float:
        """How long to wait before the next try. Raises `ArenaError` when the time is up."""
        now = self._clock()
        if self._since is None:
            self._since = now
        allowed = self._patience if self.reached else min(self._patience, FIRST_CONTACT)
        left = self._since + allowed - now
        if left > 0:
            return min(next(self._delays), left)
        reason = failure.reason.rstrip(".")
        if self.reached:
            raise ArenaError(f"Gave up on {self._server} after {allowed:g} s: {reason}.", failure.code)
        raise ArenaError(
            f"Cannot reach {self._server}: {reason}. Is `arena serve` running there?", failure.code
        )
