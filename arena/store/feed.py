"""Following a tournament's feed. A worker reads each feed once, however many spectators it has."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

import msgspec
from msgspec.structs import replace

from arena.store import keys, scripts
from arena.store.connection import Connection
from arena.wire.errors import ArenaError
from arena.wire.feed import FeedEvent

# Polling rides the shared pipeline and holds no connection, which a blocking read of each feed would.
_POLL_S = 0.025
_PAGE = 500
_RECENT = 2000
# A crowd is woken a few at a time, which leaves the loop free for players in between. The larger the crowd,
# the longer each waits for its turn and the more events it then takes at once, so the work has a ceiling.
_WOKEN_AT_ONCE = 64
_BETWEEN_WAKINGS_S = 0.002
_decode_event = msgspec.json.Decoder(FeedEvent).decode


class Feed:
    """The latest events of one tournament, encoded once. Each spectator keeps only a cursor into them."""

    def __init__(self, redis: Connection, tournament: str, cursor: int) -> None:
        self._redis = redis
        self._key = keys.TournamentKeys(tournament).feed
        self._cursor = cursor
        self._recent: deque[str] = deque(maxlen=_RECENT)
        self._grown = asyncio.Event()
        self._waiting: dict[asyncio.Future[None], None] = {}
        self._tasks = asyncio.create_task(self._poll()), asyncio.create_task(self._wake_in_turn())
        self.readers = 0

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def after(self, cursor: int) -> tuple[str, ...] | None:
        """Wait for the events that follow a cursor. None if some of them are no longer kept."""
        while cursor >= self._cursor:
            turn = asyncio.get_running_loop().create_future()
            self._waiting[turn] = None
            try:
                await turn
            finally:
                del self._waiting[turn]
        behind = self._cursor - cursor
        if behind > len(self._recent):
            return await self._read(cursor)
        return tuple(islice(reversed(self._recent), behind))[::-1]

    async def _wake_in_turn(self) -> None:
        while await self._grown.wait():
            self._grown.clear()
            for number, turn in enumerate(list(self._waiting), 1):
                if not turn.done():
                    turn.set_result(None)
                if number % _WOKEN_AT_ONCE == 0:
                    await asyncio.sleep(_BETWEEN_WAKINGS_S)
            # Those just woken must be back in line before the next round.
            await asyncio.sleep(0)

    async def _poll(self) -> None:
        while True:
            events: tuple[str, ...] | None = ()
            with suppress(ArenaError):
                events = await self._read(self._cursor)
                if events is None:
                    await self._skip_to_end()
            if events != ():
                self._recent.extend(events or ())
                self._cursor += len(events or ())
                self._grown.set()
            if len(events or ()) < _PAGE:
                await asyncio.sleep(_POLL_S)

    async def _skip_to_end(self) -> None:
        self._cursor = await self._redis.run(scripts.LAST_CURSOR, [self._key])
        self._recent.clear()

    async def _read(self, cursor: int) -> tuple[str, ...] | None:
        stored = await self._redis.run(scripts.EVENTS, [self._key], cursor, _PAGE)
        if not isinstance(stored, list):
            return None
        return tuple(
            msgspec.json.encode(replace(_decode_event(event), cursor=str(number))).decode()
            for number, event in enumerate(stored, cursor + 1)
        )


class Feeds:
    def __init__(self, redis: Connection) -> None:
        self._redis = redis
        self._open: dict[str, Feed] = {}

    @contextmanager
    def follow(self, tournament: str, latest: int) -> Iterator[Feed]:
        """The tournament's feed, which is known to have come as far as `latest`."""
        if tournament not in self._open:
            self._open[tournament] = Feed(self._redis, tournament, latest)
        feed = self._open[tournament]
        feed.readers += 1
        try:
            yield feed
        finally:
            feed.readers -= 1
            if not feed.readers:
                self._open.pop(tournament).close()
