"""Tournaments in Redis."""

import asyncio
import re
import secrets
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from arena.store import keys, scripts
from arena.store.connection import Connection
from arena.tournament.plan import Plan, Slot
from arena.tournament.standings import EpisodeResult
from arena.tournament.state import Entrant, Move, State, episodes_due, name_key
from arena.wire.errors import ArenaError
from arena.wire.feed import Progress
from arena.wire.records import DropRecord
from arena.wire.spelling import quoted

_ID = re.compile(r"[0-9a-f]{12}")
_CHUNK_BYTES = 256 * 1024
_decode_progress = msgspec.json.Decoder(Progress).decode


class Look(Struct, frozen=True, kw_only=True):
    """A tournament at one instant of Redis's clock. `cursor` is the last event that it includes."""

    revision: str
    state: State
    finished: int
    now: float
    cursor: int
    progress: list[Progress]


class Tournaments:
    def __init__(self, redis: Connection) -> None:
        self._redis = redis

    async def create(self, plan: Plan, drops: Mapping[Slot, DropRecord]) -> None:
        """Store the drops first, in chunks so that Redis keeps serving; the plan then makes them visible."""
        its = keys.TournamentKeys(plan.id)
        for slot, record in drops.items():
            stored = await asyncio.to_thread(msgspec.json.encode, record)
            for index, start in enumerate(range(0, len(stored), _CHUNK_BYTES)):
                await self._redis.call("HSET", its.drop(slot), index, stored[start : start + _CHUNK_BYTES])
        await self._redis.call("SET", its.plan, msgspec.json.encode(plan))
        await self._redis.call("ZADD", keys.TOURNAMENTS, plan.created_at, plan.id)

    async def plan(self, tournament: str) -> Plan:
        stored = _ID.fullmatch(tournament) and await self._redis.call(
            "GET", keys.TournamentKeys(tournament).plan
        )
        if not stored:
            raise ArenaError(f"There is no tournament {quoted(tournament)} on this server.", "NOT_FOUND")
        return msgspec.json.decode(stored, type=Plan)

    async def newest(self, most: int) -> list[str]:
        return [
            each.decode() for each in await self._redis.call("ZRANGE", keys.TOURNAMENTS, 0, most - 1, "REV")
        ]

    async def unfinished(self) -> list[str]:
        """Every tournament that may have a deadline ahead."""
        return [each.decode() for each in await self._redis.call("SMEMBERS", keys.UNFINISHED)]

    async def set_unfinished(self, tournament: str, unfinished: bool) -> None:
        await self._redis.call("SADD" if unfinished else "SREM", keys.UNFINISHED, tournament)

    async def drop(self, tournament: str, slot: Slot) -> bytes:
        """A `DropRecord`, still encoded: decoding a large one is work for a thread."""
        key = keys.TournamentKeys(tournament).drop(slot)
        count = await self._redis.call("HLEN", key)
        return b"".join([await self._redis.call("HGET", key, index) for index in range(count)])

    async def look(self, tournament: str, *, progress: bool = False) -> Look:
        its = keys.TournamentKeys(tournament)
        revision, document, finished, now_ms, cursor, episodes = await self._redis.run(
            scripts.LOOK, [its.state, its.feed, its.progress], "progress" if progress else ""
        )
        return Look(
            revision=revision.decode(),
            state=msgspec.json.decode(document, type=State) if document else State(),
            finished=finished,
            now=now_ms / 1000,
            cursor=cursor,
            progress=list(map(_decode_progress, episodes)),
        )

    async def move(self, plan: Plan, seen: Look, move: Move) -> bool:
        """Make a move, unless another was made since `seen`. Returns whether it was made."""
        its, state, entrant = keys.TournamentKeys(plan.id), move.state, move.entrant
        verdict = await self._redis.run(
            scripts.MOVE,
            [its.state, its.feed, its.progress, its.entrants, its.tokens, its.names],
            seen.revision,
            secrets.token_hex(8),
            msgspec.json.encode(state),
            state.round if state.phase == "open" else 0,
            round((state.deadline or 0) * 1000),
            episodes_due(plan, state),
            *(
                (entrant.number, msgspec.json.encode(entrant), entrant.token_hash, name_key(entrant.name))
                if entrant
                else ("", "", "", "")
            ),
            *map(msgspec.json.encode, move.events),
        )
        if entrant and verdict == b"name_taken":
            raise ArenaError(
                f"This tournament already has an entrant called {quoted(entrant.name)}.", "CONFLICT"
            )
        return bool(verdict == b"stored")

    async def entrants(self, tournament: str) -> list[Entrant]:
        stored = await self._redis.call("HVALS", keys.TournamentKeys(tournament).entrants)
        return sorted(
            (msgspec.json.decode(each, type=Entrant) for each in stored), key=lambda each: each.number
        )

    async def entrant(self, tournament: str, number: int) -> Entrant | None:
        stored = await self._redis.call("HGET", keys.TournamentKeys(tournament).entrants, number)
        return None if stored is None else msgspec.json.decode(stored, type=Entrant)

    async def entrant_with(self, tournament: str, token: str) -> Entrant | None:
        number = await self._redis.call(
            "HGET", keys.TournamentKeys(tournament).tokens, keys.secret_hash(token)
        )
        return None if number is None else await self.entrant(tournament, int(number))

    async def finished_drops(self, tournament: str, entrant: int, round_: int, drops: int) -> set[int]:
        fields = {drop: keys.episode_field(entrant, drop) for drop in range(1, drops + 1)}
        stored = await self._redis.call(
            "HMGET", keys.TournamentKeys(tournament).results(round_), *fields.values()
        )
        return {drop for drop, result in zip(fields, stored, strict=True) if result is not None}

    async def results(self, tournament: str, round_: int) -> list[bytes]:
        """A round's `EpisodeResult`s, still encoded."""
        return list(await self._redis.call("HVALS", keys.TournamentKeys(tournament).results(round_)))

    async def record(self, tournament: str, result: EpisodeResult) -> None:
        """Record the result of an episode that its round's end cut short. The first to do so stands."""
        key, field = (
            keys.TournamentKeys(tournament).results(result.round),
            keys.episode_field(result.entrant, result.drop),
        )
        await self._redis.call("HSETNX", key, field, msgspec.json.encode(result))
