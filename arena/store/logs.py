"""Episode logs. A log is a list: its header, then one entry for each step."""

import asyncio
import os
import random
from collections.abc import Sequence
from typing import Literal, cast

import msgspec
from msgspec import Struct

from arena.episode.reset import Terms
from arena.store import keys, scripts
from arena.store.redis.client import Argument, Connection
from arena.store.sessions import SessionStore, SessionUse
from arena.tournament.engine_version import engine
from arena.tournament.plan import EpisodeId, Plan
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

    plan: Plan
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
        self._sessions = SessionStore(redis, practice_lifetime_s)
        self._lifetime_ms = round(practice_lifetime_s * 1000)

    async def entries(self, log: str, after: int = 0) -> list[Entry] | None:
        """The entries that follow step `after`, or None if the log does not reach that step."""
        stored = await self._redis.call("LRANGE", log, after, -1)
        return [_decode_entry(each).entry for each in stored[1:]] if stored else None

    async def read_practice(self, log: str) -> tuple[Header, list[Entry]] | None:
        """A whole practice log, or None if there is none."""
        stored = await self._redis.call("LRANGE", log, 0, -1)
        if not stored:
            return None
        header = msgspec.json.decode(stored[0], type=Header)
        return header, [_decode_entry(each).entry for each in stored[1:]]

    async def create_practice(self, log: str, header: Header, entries: Sequence[Entry] = ()) -> None:
        """Write a new log in one go. A fork has `entries` from the start."""
        items = [msgspec.json.encode(header), *map(_stamp, entries)]
        await self._redis.run(scripts.CREATE_LIST, [log], self._lifetime_ms, *items)

    async def append_practice(
        self, log: str, number: int, entry: Entry, session: SessionUse | None = None
    ) -> Verdict:
        """Write step `number`, if the log ends just before it."""
        arguments = number, _stamp(entry), self._lifetime_ms
        return await self._append(scripts.APPEND_PRACTICE, [log], arguments, session)

    async def append_tournament(
        self,
        writer: Writer,
        progress: Progress,
        entry: Entry | None,
        result: EpisodeResult | None,
        session: SessionUse | None = None,
    ) -> Verdict:
        """Write the step that `progress` has reached or, with no entry, the header of a new log."""
        its, entrant, round_ = keys.TournamentKeys(writer.plan.id), writer.entrant, progress.round
        header = {"entrant": entrant.number, "round": round_, "drop": progress.drop}
        log = its.log(EpisodeId(round_, progress.drop, entrant.number, progress.attempt))
        is_warmup = writer.plan.round(round_).is_warmup
        written = [log, its.state, its.progress, its.results(round_), its.feed, its.tally, its.engines]
        script_keys = [
            *written,
            its.passes,
            its.barred,
            its.holders(round_),
            its.attempts(round_),
            its.bests(round_),
        ]
        arguments = (
            progress.step_count,
            msgspec.json.encode(header).removesuffix(b"}")
            if entry is None
            else _stamp(entry).removesuffix(b"}]"),
            round_,
            keys.episode_field(entrant.number, progress.drop, progress.attempt),
            msgspec.json.encode(progress).removesuffix(b"}"),
            msgspec.json.encode(Progressed(progress=progress)),
            b"" if result is None else msgspec.json.encode(result),
            entrant.name,
            entrant.token_hash,
            writer.connection or "",
            "" if entry is None or writer.plan.round(round_).is_hand_in else round(writer.deadline * 1000),
            engine(),
            keys.episode_field(entrant.number, progress.drop),
            progress.attempt if is_warmup else "",
            repr(result.grade.score) if is_warmup and result else "",
        )
        return await self._append(scripts.APPEND_TOURNAMENT, script_keys, arguments, session)

    async def _append(
        self,
        script: scripts.Script,
        script_keys: list[str],
        arguments: tuple[Argument, ...],
        session: SessionUse | None,
    ) -> Verdict:
        if session is None:
            verdict = await self._redis.run(script, script_keys, *arguments)
        elif self._redis.allows_any_keys:
            check = session.task or "", session.episode_key or "", self._lifetime_ms
            verdict = await self._redis.run(script, script_keys + session.redis_keys(), *arguments, *check)
        elif await self._has_moved_on(session):
            return "stale"
        else:
            renewals = [self._redis.call("PEXPIRE", key, self._lifetime_ms) for key in session.redis_keys()]
            verdict, *_ = await asyncio.gather(self._redis.run(script, script_keys, *arguments), *renewals)
        return cast(Verdict, verdict.decode())

    async def _has_moved_on(self, session: SessionUse) -> bool:
        """In a cluster a session and its log are on different servers, so this takes its own round trip."""
        if session.name is None or session.episode_key is None:
            return False
        return await self._sessions.episode_key(session.name, session.task) != session.episode_key


def _stamp(entry: Entry) -> bytes:
    return msgspec.json.encode(_Stamped(_stamps.randbytes(6).hex(), entry))
