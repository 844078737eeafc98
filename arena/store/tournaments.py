"""Tournaments in Redis."""

import re
import secrets
from collections.abc import Mapping, Sequence
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.store import keys, scripts
from arena.store.redis.client import Connection
from arena.tournament.amendments import Amendment
from arena.tournament.moves import episodes_due
from arena.tournament.names import name_key
from arena.tournament.plan import Plan, Slot
from arena.tournament.state import Entrant, Move, State
from arena.wire.announcements import Announcement
from arena.wire.errors import ArenaError, quoted, unknown
from arena.wire.feed import FeedEvent, Progress
from arena.wire.hosting import Act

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

    async def create(self, plan: Plan, drops: Mapping[Slot, bytes]) -> None:
        """Store the encoded drops in chunks, so that Redis keeps serving; the plan makes them visible."""
        its = keys.TournamentKeys(plan.id)
        for slot, stored in drops.items():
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
            raise _no_tournament(tournament)
        return bytes(stored)

    async def newest(self, most: int, skipped: int = 0) -> list[str]:
        stored = await self._redis.call("ZRANGE", keys.TOURNAMENTS, skipped, skipped + most - 1, "REV")
        return [each.decode() for each in stored]

    async def every(self) -> list[str]:
        return [each.decode() for each in await self._redis.call("ZRANGE", keys.TOURNAMENTS, 0, -1)]

    async def unfinished(self) -> list[str]:
        """Every tournament that may have a deadline ahead."""
        return [each.decode() for each in await self._redis.call("SMEMBERS", keys.UNFINISHED)]

    async def set_unfinished(self, tournament: str, unfinished: bool) -> None:
        await self._redis.write_when_full("SADD" if unfinished else "SREM", keys.UNFINISHED, tournament)

    async def drop(self, tournament: str, slot: Slot) -> bytes:
        """A `DropRecord`, still encoded: decoding a large one is work for a thread."""
        key = keys.TournamentKeys(tournament).drop(slot)
        count = await self._redis.call("HLEN", key)
        chunks = [await self._redis.call("HGET", key, index) for index in range(count)]
        if not chunks or None in chunks:
            raise _no_tournament(tournament)
        return b"".join(chunks)

    async def look(self, tournament: str, *, progress: bool = False) -> Look:
        """Raises `ArenaError` if the tournament has been deleted, whatever a worker has cached."""
        its = keys.TournamentKeys(tournament)
        script_keys = [its.plan, its.state, its.feed, its.progress, its.history]
        found = await self._redis.run(scripts.LOOK, script_keys, "progress" if progress else "")
        if not found:
            raise _no_tournament(tournament)
        revision, document, finished, now_ms, owed_ms, acts, cursor, episodes = found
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

    async def move(
        self, plan: Plan, seen: Look, move: Move, events: Sequence[FeedEvent], *, when_full: bool
    ) -> bool:
        """Make a move, unless another, or an outage, has come since `seen`. Returns whether it was made.

        With `when_full`, a Redis that is over its `maxmemory` takes it too.
        """
        its, state = keys.TournamentKeys(plan.id), move.state
        change = {
            "seen": {"revision": seen.revision, "owed_ms": _ms(seen.owed_s), "now_ms": _ms(seen.now)},
            "revision": secrets.token_hex(8),
            "document": _text(state),
            "round": str(state.round),
            "open_round": str(state.round if state.phase == "open" else 0),
            "deadline_ms": _ms(state.steps_until),
            "due": episodes_due(plan, state),
            "barred": state.disqualified,
            "entrants": [
                (str(each.number), _text(each), each.name, name_key(each.name), each.token_hash)
                for each in move.entrants
            ],
            "amendment": _text(move.amendment) if move.amendment else "",
            "announcement": _text(move.announcement) if move.announcement else "",
            "renamings": _renamings(plan, move),
            "rewritten_acts": await self._rewritten_acts(plan, seen, move),
            "acts": list(map(_text, move.acts)),
            "events": list(map(_text, events)),
        }
        of_the_round = [its.plan, its.state, its.revisions, its.progress, its.tally]
        of_entrants = [its.entrants, its.tokens, its.names, its.passes, its.barred]
        appended = [its.amendments, its.announcements, its.history, its.feed]
        script = scripts.MOVE_WHEN_FULL if when_full else scripts.MOVE
        verdict = await self._redis.run(script, [*of_the_round, *of_entrants, *appended], _text(change))
        if isinstance(verdict, int):
            taken = quoted(move.entrants[verdict - 1].name)
            raise ArenaError(f"This tournament already has an entrant called {taken}.", "CONFLICT")
        return bool(verdict == b"stored")

    async def history(self, tournament: str, count: int, after: int = 0) -> list[Act]:
        """The first `count` acts, without the first `after`."""
        return await self._first(keys.TournamentKeys(tournament).history, count, Act, after)

    async def amendments(self, tournament: str, count: int) -> list[Amendment]:
        return await self._first(keys.TournamentKeys(tournament).amendments, count, Amendment)

    async def announcements(self, tournament: str, count: int, after: int = 0) -> list[Announcement]:
        """Of the first `count`, those whose numbers are above `after`."""
        return await self._first(keys.TournamentKeys(tournament).announcements, count, Announcement, after)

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

    async def _first(self, key: str, count: int, kind: type[T], skipped: int = 0) -> list[T]:
        stored = await self._redis.call("LRANGE", key, skipped, count - 1) if count > skipped else []
        return [msgspec.json.decode(each, type=kind) for each in stored]

    async def _rewritten_acts(self, plan: Plan, seen: Look, move: Move) -> list[tuple[str, str]]:
        """The place and the new text of each act in the history that names a renamed entrant."""
        if not move.old_names:
            return []
        new_names = {
            move.old_names[each.number]: each.name for each in move.entrants if each.number in move.old_names
        }
        rewritten = []
        for place, act in enumerate(await self.history(plan.id, seen.acts)):
            if act.name in new_names:
                rewritten.append((str(place), _text(replace(act, name=new_names[act.name]))))
        return rewritten


def _renamings(plan: Plan, move: Move) -> list[dict[str, object]]:
    drops = range(1, plan.round(move.state.round).drops + 1) if move.state.round else ()
    return [
        {
            "old": move.old_names[each.number],
            "old_key": name_key(move.old_names[each.number]),
            "new": each.name,
            "new_json": _text(each.name),
            "progress_fields": [keys.episode_field(each.number, drop) for drop in drops],
        }
        for each in move.entrants
        if each.number in move.old_names
    ]


def _no_tournament(tournament: str) -> ArenaError:
    return ArenaError(f"There is no tournament {quoted(tournament)} on this server.", "NOT_FOUND")


def _text(document: object) -> str:
    return msgspec.json.encode(document).decode()


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
