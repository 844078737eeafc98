"""Episode logs. A log is a list: its header, then one entry for each step."""

import os
import random
from typing import Literal, cast

import msgspec
from msgspec import Struct

from arena.episode.reset import Terms
from arena.store import keys, scripts
from arena.store.redis.client import Connection
from arena.tournament.engine_version import engine
from arena.tournament.standings import EpisodeResult
from arena.tournament.state import Entrant
from arena.wire.feed import Progress, Progressed
from arena.wire.records import Entry

# stored: Redis has it. completed: and it was the last that the round was waiting for. stale: the writer's
# picture is out of date. closed: the round takes no more steps. gone: there is no such log.
Verdict = Literal["stored", "completed", "stale", "closed", "gone"]


class Header(Struct, frozen=True):
    """Of a practice episode. Its drop is not stored but dealt again, and must have this fingerprint."""

    terms: Terms
    fingerprint: str


class Writer(Struct, frozen=True):
    """Who takes a step in a tournament, and on what terms. If any no longer holds, the step is stale.

    Without a `connection` it is a single request, which is newer than any connection and takes over from it.
    """

    tournament: str
    entrant: Entrant
    connection: str | None
    deadline: float


class _Stamped(Struct, frozen=True, array_like=True):
    """The stamp tells a write that was sent twice from two writers who took the same action."""

    stamp: str
    entry: Entry


_decode_entry = msgspec.json.Decoder(_Stamped).decode
# A stamp is no secret, so it need not cost a system call. No two processes draw the same ones.
_stamps = random.Random()
os.register_at_fork(after_in_child=_stamps.seed)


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
        self, writer: Writer, progress: Progress, entry: Entry | None, result: EpisodeResult | None
    ) -> Verdict:
        """Write the step that `progress` has reached or, with no entry, the header of a new log."""
        its, entrant, round_ = keys.TournamentKeys(writer.tournament), writer.entrant, progress.round
        header = {"entrant": entrant.number, "round": round_, "drop": progress.drop}
        log = its.log(entrant.number, (round_, progress.drop))
        written = [log, its.state, its.progress, its.results(round_), its.feed, its.tally, its.engines]
        verdict = await self._redis.run(
            scripts.APPEND_CONTEST,
            [*written, its.passes, its.barred, its.holders(round_)],
            progress.step_count,
            msgspec.json.encode(header) if entry is None else _stamp(entry),
            round_,
            keys.episode_field(entrant.number, progress.drop),
            msgspec.json.encode(progress),
            msgspec.json.encode(Progressed(progress=progress)),
            b"" if result is None else msgspec.json.encode(result),
            entrant.name,
            entrant.token_hash,
            writer.connection or "",
            "" if entry is None else round(writer.deadline * 1000),
            engine(),
        )
        return cast(Verdict, verdict.decode())


def _stamp(entry: Entry) -> bytes:
    return msgspec.json.encode(_Stamped(_stamps.randbytes(6).hex(), entry))
