"""Reading an episode's log. A large one is read in pages, as heavy work of whoever asked for it."""

from functools import partial, reduce

from msgspec import Struct

from arena.episode.state import Episode
from arena.episode.step import replay
from arena.server.limits.caller import RequestContext
from arena.server.limits.threads import heavy_turn, run_cpu_bound, run_in_thread
from arena.store.logs import LogHead, Logs, decode_entries
from arena.wire.records import Entry

_PAGE_BYTES = 1 << 20
# About how fast Redis and the event loop pass a log on.
_BYTES_A_SECOND = 200 << 20


class Replayed(Struct, frozen=True):
    """An episode, and how many bytes its entries take in its log."""

    episode: Episode
    stored: int = 0


class LogRead(Struct, frozen=True):
    """Some entries of a log, as `stored` and decoded. `header` is empty unless they are its first."""

    header: bytes = b""
    stored: list[bytes] = []
    entries: list[Entry] = []

    @property
    def size(self) -> int:
        return sum(map(len, self.stored))

    def first(self, count: int) -> "LogRead":
        return LogRead(self.header, self.stored[:count], self.entries[:count])

    async def replay_on(self, caller: RequestContext | None, start: Replayed) -> Replayed:
        """Replaying a step is about a tenth of the work of taking it."""
        cells = start.episode.drop.size * len(self.entries) // 10 + self.size // 10
        episode = await run_cpu_bound(caller, cells, partial(reduce, replay, self.entries, start.episode))
        return Replayed(episode, start.stored + self.size)


async def read_log(caller: RequestContext | None, logs: Logs, name: str, after: int = 0) -> LogRead | None:
    """The entries that follow step `after`, or None if the log does not reach that step."""
    head = await logs.read(name, after)
    if head is None:
        return None
    if after + len(head.entries) == head.steps:
        return LogRead(head.header, head.entries, decode_entries(head.entries))
    async with heavy_turn(caller):
        stored = await _read_pages(logs, name, head, after)
        if after + len(stored) < head.steps:
            return None
        if caller is not None and caller.quota is not None:
            caller.quota.heavy_time.charge(sum(map(len, stored)) / _BYTES_A_SECOND)
        return LogRead(head.header, stored, await run_in_thread(caller, partial(decode_entries, stored)))


async def _read_pages(logs: Logs, name: str, head: LogHead, after: int) -> list[bytes]:
    """Other commands get to Redis between the pages. There are too few entries if the log goes meanwhile."""
    steps_a_page = max(1, head.steps * _PAGE_BYTES // head.size)
    stored = []
    for first in range(after + 1, head.steps + 1, steps_a_page):
        stored += await logs.read_steps(name, first, min(head.steps, first + steps_a_page - 1))
    return stored
