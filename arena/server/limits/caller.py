"""Who is calling. Every service that counts, checks or queues takes this as its first argument."""

import asyncio
import secrets
import time
from collections.abc import Awaitable
from typing import TypeVar

from arena.server.limits.quotas import Quota
from arena.server.runtime.stopwatch import Stopwatch
from arena.wire.errors import ArenaError

T = TypeVar("T")

# Long enough for a client that has timed out to come back, and ask for the same work.
_GRACE_S = 3
_FREE_REPLY_BYTES = 256 << 10


class RequestContext:
    """One HTTP request, or one socket and the frame that it is handling."""

    def __init__(
        self, address: str = "", bearer: str = "", *, is_socket: bool = False, is_rebound: bool = False
    ) -> None:
        self.address = address
        self.bearer = bearer
        self.practice_token = ""
        # It reached loopback under a name that anyone could have pointed there.
        self.is_rebound = is_rebound
        self.connection_id = new_connection_id() if is_socket else None
        # The id of the tournament episode that this caller last opened.
        self.claimed_episode: str | None = None
        self.quota: Quota | None = None
        self.has_left = asyncio.Event()
        # How much of the event loop's time its messages have been charged in advance.
        self._prepaid_s = 0.0
        self.begin(0)

    def begin(self, size: int) -> None:
        """Start on a new message of `size` bytes."""
        self.size = size
        self.began_at = time.perf_counter()
        self.is_paid = False
        self.has_had_turn = False
        # An estimate of the message's work, in cells. If it is high, all of that work goes to threads.
        self.cost = 0

    def offer_practice_token(self, token: object) -> None:
        """Note a practice token that came in a message. A socket need send it only once."""
        if isinstance(token, str) and token:
            self.practice_token = token

    def charge(self, quota: Quota) -> None:
        """Pay for the message from `quota`, unless it is paid for. Raises `ArenaError` if none is left."""
        self.quota = quota
        if not self.is_paid:
            self.is_paid = True
            quota.pay(self.size)

    def charge_reply(self, size: int) -> None:
        if size > _FREE_REPLY_BYTES and self.quota is not None:
            self.quota.pay_for_reply(size)

    async def take_turn(self, steps: int = 1) -> None:
        """Wait until the caller may use the event loop for about the work of so many light `steps`.

        Raises `ArenaError` if it leaves meanwhile.
        """
        self.has_had_turn = True
        if self.quota is None:
            return
        seconds = steps * self.quota.step_s
        if not await self.quota.light_time.take_turn(seconds, self.has_left):
            raise _given_up()
        self._prepaid_s += seconds

    async def take_first_turn(self) -> None:
        """`take_turn`, unless this message has had one."""
        if not self.has_had_turn:
            await self.take_turn()

    def charge_steps(self, steps: int) -> None:
        """Count the work of so many light `steps` against the caller's next turn."""
        if self.quota is not None:
            self.quota.light_time.charge(steps * self.quota.step_s)

    async def charge_time(self, work: Awaitable[T]) -> T:
        """Await a message's work, and count the time on the event loop that its turns did not cover."""
        stopwatch = Stopwatch()
        try:
            return await stopwatch.run(work)
        finally:
            if self.quota is not None and stopwatch.seconds > self._prepaid_s:
                self.quota.light_time.charge(stopwatch.seconds - self._prepaid_s)
            self._prepaid_s = 0.0

    def note_left(self) -> None:
        """The connection has closed."""
        self.has_left.set()

    async def unless_left(self, work: Awaitable[T]) -> T:
        """Await long work. Soon after the caller leaves, it is cancelled and this raises `ArenaError`."""
        working, leaving = asyncio.ensure_future(work), asyncio.create_task(self._long_gone())
        try:
            await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                raise _given_up()
            return working.result()
        finally:
            working.cancel()
            leaving.cancel()

    async def _long_gone(self) -> None:
        await self.has_left.wait()
        await asyncio.sleep(_GRACE_S)


def _given_up() -> ArenaError:
    return ArenaError("The work was given up, since nobody was waiting for it.", "UNAVAILABLE")


def new_connection_id() -> str:
    """Ids sort by when they were made, so the newer of two connections can be told."""
    return f"{time.time():017.6f}.{secrets.token_hex(4)}"
