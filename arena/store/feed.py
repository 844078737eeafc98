"""Following a tournament's feed. A worker reads each feed once, however many spectators it has."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.store import keys, scripts
from arena.store.redis.client import Connection
from arena.wire.errors import ArenaError
from arena.wire.feed import FeedEvent

# Polling rides the shared pipeline and holds no connection, which a blocking read of each feed would.
_POLL_S = 0.025
EVENTS_A_PAGE = 500
_RECENT = 2000
# A crowd is served a few at a time, which leaves the loop free for players in between. The larger the crowd,
# the longer each waits for its turn and the more events it then takes at once, so the work has a ceiling.
_SERVED_AT_ONCE = 80
_BETWEEN_TURNS_S = 0.002
_decode_event = msgspec.json.Decoder(FeedEvent).decode

# Takes all of some events without waiting, or none of them, and says which.
Offer = Callable[[tuple[str, ...]], bool]


class FeedReader(Struct):
    """While it waits, new events go to `offer`, which costs less than waking its task."""

    cursor: int
    offer: Offer | None = None


class Feed:
    """The latest events of one tournament, encoded once. Each spectator keeps only a cursor into them."""

    def __init__(self, redis: Connection, tournament: str, cursor: int) -> None:
        self._redis = redis
        self._key = keys.TournamentKeys(tournament).feed
        self._cursor = cursor
        self._recent: deque[str] = deque(maxlen=_RECENT)
        self._last_gap: tuple[str, ...] = ()
        self._skips = 0
        self._grown = asyncio.Event()
        self._waiting: dict[asyncio.Future[None], FeedReader] = {}
        self._tasks = asyncio.create_task(self._poll()), asyncio.create_task(self._serve_in_turn())
        self.readers = 0

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def after(self, reader: FeedReader) -> tuple[str, ...] | None:
        """Wait for events that the reader did not take when offered. None if some are no longer kept."""
        skips = self._skips
        while reader.cursor >= self._cursor:
            turn = asyncio.get_running_loop().create_future()
            self._waiting[turn] = reader
            try:
                await turn
            finally:
                del self._waiting[turn]
            if self._skips != skips:
                return None
        return self._recent_after(reader.cursor) or await self._read(reader.cursor)

    def _recent_after(self, cursor: int) -> tuple[str, ...]:
        """Empty unless all that follows the cursor is in memory."""
        behind = self._cursor - cursor
        if behind != len(self._last_gap) and behind <= len(self._recent):
            self._last_gap = tuple(islice(reversed(self._recent), behind))[::-1]
        return self._last_gap if behind == len(self._last_gap) else ()

    async def _serve_in_turn(self) -> None:
        while await self._grown.wait():
            self._grown.clear()
            for number, (turn, reader) in enumerate(list(self._waiting.items()), 1):
                if not turn.done() and reader.cursor < self._cursor:
                    self._serve(turn, reader)
                if number % _SERVED_AT_ONCE == 0:
                    await asyncio.sleep(_BETWEEN_TURNS_S)

    def _serve(self, turn: asyncio.Future[None], reader: FeedReader) -> None:
        gap = self._recent_after(reader.cursor)
        if gap and reader.offer is not None and reader.offer(gap):
            reader.cursor += len(gap)
        else:
            turn.set_result(None)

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
                self._last_gap = ()
                self._grown.set()
            if len(events or ()) < EVENTS_A_PAGE:
                await asyncio.sleep(_POLL_S)

    async def _skip_to_end(self) -> None:
        """The feed was trimmed or deleted: forget its events, and send every reader back for a snapshot."""
        self._cursor = await self._redis.run(scripts.LAST_CURSOR, [self._key])
        self._recent.clear()
        self._skips += 1
        for turn in self._waiting:
            if not turn.done():
                turn.set_result(None)

    async def _read(self, cursor: int) -> tuple[str, ...] | None:
        stored = await self._redis.run(scripts.EVENTS, [self._key], cursor, EVENTS_A_PAGE)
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
