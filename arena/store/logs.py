"""Episode logs. A log is a list: its header, then one entry for each step."""

import asyncio
import os
import random
import secrets
from collections.abc import Sequence
from typing import Literal, cast

import msgspec
from msgspec import Struct

from arena.episode.reset import PracticeTerms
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
# picture is out of date. closed: the round takes no more steps. gone: there is no such log. over: the
# entrant's budget has no room for it.
Verdict = Literal["stored", "completed", "stale", "closed", "gone", "over"]

_LIGHT_BYTES = 64 << 10


class LogHead(Struct, frozen=True):
    """A log of so many `steps`, which takes about `size` bytes. If those are many, `entries` are left out."""

    steps: int
    size: int
    header: bytes
    entries: list[bytes]


class Header(Struct, frozen=True):
    """Of a practice episode. Its drop is not stored but dealt again, and must have this fingerprint."""

    terms: PracticeTerms
    fingerprint: str


class Writer(Struct, frozen=True):
    """Who takes a step in a tournament, and on what terms. If any no longer holds, the step is stale.

    Without a `connection` it is a single request, which is newer than any connection and takes over from it.
    `budget` is the bytes that the entrant may hold in the round, or None for any number.
    """

    plan: Plan
    entrant: Entrant
    connection: str | None
    deadline: float
    budget: int | None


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
        self._request_secret: bytes | None = None

    async def read(self, log: str, after: int = 0) -> LogHead | None:
        """What follows step `after`, or None if the log does not reach that step."""
        found = await self._redis.run(scripts.READ_LOG, [log], after, _LIGHT_BYTES)
        if not found:
            return None
        length, size, header, entries = found
        return LogHead(length - 1, size, header, entries)

    async def read_steps(self, log: str, first: int, last: int) -> list[bytes]:
        return list(await self._redis.call("LRANGE", log, first, last))

    async def create_practice(self, log: str, header: Header, entries: Sequence[bytes] = ()) -> bool:
        """Write a new log in one go, or return False if it exists. A fork has `entries` from the start."""
        items = [msgspec.json.encode(header), *entries]
        return bool(await self._redis.run(scripts.CREATE_LIST, [log], self._lifetime_ms, *items))

    async def request_secret(self) -> bytes:
        """Random bytes that are the same for every worker."""
        if self._request_secret is None:
            await self._redis.call("SET", keys.REQUEST_SECRET, secrets.token_hex(32), "NX")
            self._request_secret = bytes(await self._redis.call("GET", keys.REQUEST_SECRET))
        return self._request_secret

    async def append_practice(
        self, log: str, number: int, entry: bytes, session: SessionUse | None = None
    ) -> Verdict:
        """Write step `number`, from `encode_entry`, if the log ends just before it."""
        return await self._append(scripts.APPEND_PRACTICE, [log], (number, entry, self._lifetime_ms), session)

    async def append_tournament(
        self,
        writer: Writer,
        progress: Progress,
        entry: bytes | None,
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
            its.stored(round_),
        ]
        arguments = (
            progress.step_count,
            msgspec.json.encode(header).removesuffix(b"}") if entry is None else entry.removesuffix(b"}]"),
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
            entrant.number,
            "" if writer.budget is None else writer.budget,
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


def encode_entry(entry: Entry) -> bytes:
    """An entry as it is stored, with a new stamp."""
    return msgspec.json.encode(_Stamped(_stamps.randbytes(6).hex(), entry))


def decode_entries(stored: Sequence[bytes]) -> list[Entry]:
    return [_decode_entry(each).entry for each in stored]
