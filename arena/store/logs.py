"""Episode logs. A log is a list: its header, then one entry for each step."""

import secrets
from typing import Literal, cast

import msgspec
from msgspec import Struct

from arena.episode.practice import Terms
from arena.store import keys, scripts
from arena.store.connection import Connection
from arena.tournament.standings import EpisodeResult
from arena.wire.feed import Progress, Progressed
from arena.wire.records import Entry

# stored: Redis has it. completed: and it was the last that the round was waiting for. stale: the log has
# moved on. closed: the round takes no more steps. gone: there is no such log.
Verdict = Literal["stored", "completed", "stale", "closed", "gone"]


class Header(Struct, frozen=True):
    """Of a practice episode. Its drop is not stored but dealt again, and must have this fingerprint."""

    terms: Terms
    fingerprint: str


class _Stamped(Struct, frozen=True, array_like=True):
    """The stamp tells a write that was sent twice from two writers who took the same action."""

    stamp: str
    entry: Entry


_decode_entry = msgspec.json.Decoder(_Stamped).decode


class Logs:
    def __init__(self, redis: Connection, practice_lifetime_s: float) -> None:
        self._redis = redis
        self._lifetime_ms = round(practice_lifetime_s * 1000)

    async def entries(self, log: str, after: int = 0) -> list[Entry] | None:
        """The entries that follow step `after`, or None if the log does not reach that step."""
        stored = await self._redis.call("LRANGE", log, after, -1)
        return [_decode_entry(each).entry for each in stored[1:]] if stored else None

    async def header(self, log: str) -> Header | None:
        header = await self._redis.call("LINDEX", log, 0)
        return None if header is None else msgspec.json.decode(header, type=Header)

    async def begin_practice(self, log: str, header: Header) -> None:
        await self._redis.run(
            scripts.APPEND_PRACTICE, [log], 0, msgspec.json.encode(header), self._lifetime_ms
        )

    async def append_practice(self, log: str, number: int, entry: Entry) -> Verdict:
        verdict = await self._redis.run(
            scripts.APPEND_PRACTICE, [log], number, _stamp(entry), self._lifetime_ms
        )
        return cast(Verdict, verdict.decode())

    async def append_contest(
        self,
        tournament: str,
        entrant: int,
        progress: Progress,
        entry: Entry | None,
        result: EpisodeResult | None,
    ) -> Verdict:
        """Write the step that `progress` has reached or, with no entry, the header of a new log."""
        its = keys.TournamentKeys(tournament)
        header = {"entrant": entrant, "round": progress.round, "drop": progress.drop}
        log = its.log(entrant, (progress.round, progress.drop))
        verdict = await self._redis.run(
            scripts.APPEND_CONTEST,
            [log, its.state, its.progress, its.results(progress.round), its.feed],
            progress.step_count,
            msgspec.json.encode(header) if entry is None else _stamp(entry),
            progress.round,
            keys.episode_field(entrant, progress.drop),
            msgspec.json.encode(progress),
            msgspec.json.encode(Progressed(progress=progress)),
            b"" if result is None else msgspec.json.encode(result),
        )
        return cast(Verdict, verdict.decode())


def _stamp(entry: Entry) -> bytes:
    return msgspec.json.encode(_Stamped(secrets.token_hex(6), entry))
