"""Tournaments in Redis."""

import asyncio
import re
import secrets
from collections.abc import Mapping, Sequence
from typing import TypeVar

import msgspec
from msgspec import Struct

from arena.store import keys, scripts
from arena.store.redis.client import Connection
from arena.tournament.amendments import Amendment
from arena.tournament.entrants import name_key
from arena.tournament.plan import Plan, Slot
from arena.tournament.standings import EpisodeResult
from arena.tournament.state import Entrant, Move, State, episodes_due
from arena.wire.errors import ArenaError, quoted, unknown
from arena.wire.feed import FeedEvent, Progress
from arena.wire.hosting import Act
from arena.wire.records import DropRecord

T = TypeVar("T")

_ID = re.compile(r"[0-9a-f]{12}")
_CHUNK_BYTES = 256 * 1024
_decode_progress = msgspec.json.Decoder(Progress).decode
_decode_state = msgspec.json.Decoder(State).decode


class Look(Struct, frozen=True, kw_only=True):
    """A tournament at one instant of Redis's clock. `cursor` is the last event that it includes.

    The deadline in `state` includes `owed_s`, the time lost to outages that no move has yet announced.
    """

    revision: str
    state: State
    finished: int
    now: float
    owed_s: float
    acts: int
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

    async def enlist(self, plan: Plan) -> None:
        await self._redis.call("ZADD", keys.TOURNAMENTS, plan.created_at, plan.id)

    async def plan(self, tournament: str) -> Plan:
        return msgspec.json.decode(await self.stored_plan(tournament), type=Plan)

    async def stored_plan(self, tournament: str) -> bytes:
        """The plan as it was committed to, without the fields that a later release would add."""
        stored = _ID.fullmatch(tournament) and await self._redis.call(
            "GET", keys.TournamentKeys(tournament).plan
        )
        if not stored:
            raise ArenaError(f"There is no tournament {quoted(tournament)} on this server.", "NOT_FOUND")
        return bytes(stored)

    async def newest(self, most: int) -> list[str]:
        return [
            each.decode() for each in await self._redis.call("ZRANGE", keys.TOURNAMENTS, 0, most - 1, "REV")
        ]

    async def every(self) -> list[str]:
        return [each.decode() for each in await self._redis.call("ZRANGE", keys.TOURNAMENTS, 0, -1)]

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
        revision, document, finished, now_ms, owed_ms, acts, cursor, episodes = await self._redis.run(
            scripts.LOOK, [its.state, its.feed, its.progress, its.history], "progress" if progress else ""
        )
        return Look(
            revision=revision.decode(),
            state=(_decode_state(document) if document else State()).with_more_time(owed_ms / 1000),
            finished=finished,
            now=now_ms / 1000,
            owed_s=owed_ms / 1000,
            acts=acts,
            cursor=cursor,
            progress=list(map(_decode_progress, episodes)),
        )

    async def move(self, plan: Plan, seen: Look, move: Move, events: Sequence[FeedEvent]) -> bool:
        """Make a move, unless another, or an outage, has come since `seen`. Returns whether it was made."""
        its, state = keys.TournamentKeys(plan.id), move.state
        change = {
            "seen": {"revision": seen.revision, "owed_ms": _ms(seen.owed_s), "now_ms": _ms(seen.now)},
            "revision": secrets.token_hex(8),
            "document": _text(state),
            "round": str(state.round),
            "open_round": str(state.round if state.phase == "open" else 0),
            "deadline_ms": _ms(state.deadline or 0),
            "due": episodes_due(plan, state),
            "barred": state.disqualified,
            "entrants": [
                (str(each.number), _text(each), each.name, name_key(each.name), each.token_hash)
                for each in move.entrants
            ],
            "amendment": _text(move.amendment) if move.amendment else "",
            "acts": list(map(_text, move.acts)),
            "events": list(map(_text, events)),
        }
        of_the_round = [its.state, its.revisions, its.progress, its.tally]
        of_entrants = [its.entrants, its.tokens, its.names, its.passes, its.barred]
        verdict = await self._redis.run(
            scripts.MOVE, [*of_the_round, *of_entrants, its.amendments, its.history, its.feed], _text(change)
        )
        if isinstance(verdict, int):
            taken = quoted(move.entrants[verdict - 1].name)
            raise ArenaError(f"This tournament already has an entrant called {taken}.", "CONFLICT")
        return bool(verdict == b"stored")

    async def history(self, tournament: str, count: int) -> list[Act]:
        return await self._first(keys.TournamentKeys(tournament).history, count, Act)

    async def amendments(self, tournament: str, count: int) -> list[Amendment]:
        return await self._first(keys.TournamentKeys(tournament).amendments, count, Amendment)

    async def engines(self, tournament: str) -> list[str]:
        """Every engine that took a step in it."""
        stored = await self._redis.call("SMEMBERS", keys.TournamentKeys(tournament).engines)
        return sorted(each.decode() for each in stored)

    async def entrants(self, tournament: str) -> list[Entrant]:
        stored = await self._redis.call("HVALS", keys.TournamentKeys(tournament).entrants)
        return sorted(
            (msgspec.json.decode(each, type=Entrant) for each in stored), key=lambda each: each.number
        )

    async def entrant(self, tournament: str, number: int) -> Entrant | None:
        stored = await self._redis.call("HGET", keys.TournamentKeys(tournament).entrants, number)
        return None if stored is None else msgspec.json.decode(stored, type=Entrant)

    async def entrant_with(self, tournament: str, token: str) -> Entrant | None:
        """The entrant who has this token, or had it until it was replaced."""
        number = await self._redis.call(
            "HGET", keys.TournamentKeys(tournament).tokens, keys.secret_hash(token)
        )
        return None if number is None else await self.entrant(tournament, int(number))

    async def entrant_named(self, tournament: str, name: str) -> Entrant:
        number = await self._redis.call("HGET", keys.TournamentKeys(tournament).names, name_key(name))
        entrant = None if number is None else await self.entrant(tournament, int(number))
        if entrant is None:
            names = [each.name for each in await self.entrants(tournament)]
            raise ArenaError(unknown("entrant", name, names), "NOT_FOUND")
        return entrant

    async def hold(self, tournament: str, entrant: int, slot: Slot, connection: str) -> None:
        """From now on, of all connections only this one may step in the episode."""
        key = keys.TournamentKeys(tournament).holders(slot[0])
        await self._redis.call("HSET", key, keys.episode_field(entrant, slot[1]), connection)

    async def holder(self, tournament: str, entrant: int, slot: Slot) -> str | None:
        key = keys.TournamentKeys(tournament).holders(slot[0])
        holder = await self._redis.call("HGET", key, keys.episode_field(entrant, slot[1]))
        return None if holder is None else str(holder.decode())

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

    async def _first(self, key: str, count: int, kind: type[T]) -> list[T]:
        stored = await self._redis.call("LRANGE", key, 0, count - 1) if count else []
        return [msgspec.json.decode(each, type=kind) for each in stored]


def _text(document: object) -> str:
    return msgspec.json.encode(document).decode()


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
