"""A TCP relay on loopback that cuts connections at a chosen point of a request."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
# before: the request never arrives. during: it arrives, and the line is gone. after: its answer is lost.
Moment = Literal["before", "during", "after"]


class Relay:
    """`is_write` picks the requests that are worth cutting. `made` counts the cuts that have happened."""

    def __init__(self, dial: Callable[[], Awaitable[Streams]], is_write: Callable[[bytes], bool]) -> None:
        self._dial = dial
        self._is_write = is_write
        self._due: deque[Moment] = deque()
        self._lines: set[asyncio.StreamWriter] = set()
        self.made: Counter[Moment] = Counter()

    async def __aenter__(self) -> "Relay":
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024)
        self.port: int = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        self.cut_all()

    def cut_next_write(self, moment: Moment) -> None:
        self._due.append(moment)

    def cut_all(self) -> int:
        for line in self._lines:
            line.transport.abort()
        return len(self._lines)

    async def _serve(self, requests: asyncio.StreamReader, caller: asyncio.StreamWriter) -> None:
        self._lines.add(caller)
        try:
            with suppress(OSError, asyncio.CancelledError):
                await self._carry((requests, caller), await self._dial())
        finally:
            self._lines.remove(caller)
            caller.transport.abort()

    async def _carry(self, near: Streams, far: Streams) -> None:
        doomed = asyncio.Event()
        ways = [
            asyncio.create_task(self._requests(near[0], far[1], doomed)),
            asyncio.create_task(self._answers(far[0], near[1], doomed)),
        ]
        try:
            await asyncio.wait(ways, return_when=asyncio.FIRST_COMPLETED)
        finally:
            far[1].close()
            for way in ways:
                way.cancel()
            await asyncio.gather(*ways, return_exceptions=True)

    async def _requests(
        self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, doomed: asyncio.Event
    ) -> None:
        while request := await source.read(1 << 16):
            moment = None
            if self._due and not doomed.is_set() and self._is_write(request):
                moment = self._due.popleft()
                self.made[moment] += 1
                doomed.set()
            if moment != "before":
                sink.write(request)
                await sink.drain()
            if moment in ("before", "during"):
                return

    async def _answers(
        self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, doomed: asyncio.Event
    ) -> None:
        while (answer := await source.read(1 << 16)) and not doomed.is_set():
            sink.write(answer)
            await sink.drain()
