"""The programs that entrants have handed in, and the tokens of the runners that play them."""

import msgspec

from arena.store import keys, scripts
from arena.store.redis.client import Connection
from arena.tournament.runs import Versions
from arena.wire.hosted import ProgramInfo

_decode_program = msgspec.json.Decoder(ProgramInfo).decode


class ProgramStore:
    """An entrant has at most two archives here: its latest, and the one from before the round in play."""

    def __init__(self, redis: Connection) -> None:
        self._redis = redis

    async def hand_in(self, tournament: str, entrant: int, hash_: str, archive: bytes) -> None:
        its = keys.TournamentKeys(tournament)
        script_keys = [its.plan, its.state, its.programs, its.archives(entrant)]
        await self._redis.run(scripts.HAND_IN, script_keys, *_fields(entrant), hash_, archive)

    async def versions(self, tournament: str, entrant: int) -> Versions:
        stored = await self._redis.call("HMGET", keys.TournamentKeys(tournament).programs, *_fields(entrant))
        return _versions(*stored)

    async def everyones(self, tournament: str) -> dict[int, Versions]:
        """By number, for the entrants who have handed one in."""
        return decode_versions(await self._redis.call("HGETALL", keys.TournamentKeys(tournament).programs))

    async def archive(self, tournament: str, entrant: int, hash_: str) -> bytes | None:
        """None if the entrant has replaced that version, and no round needs it."""
        key = keys.TournamentKeys(tournament).archives(entrant)
        archive: bytes | None = await self._redis.call("HGET", key, hash_)
        return archive


class RunnerTokenStore:
    """By name, the hash of each token."""

    def __init__(self, redis: Connection) -> None:
        self._redis = redis

    async def put(self, name: str, token: str) -> None:
        await self._redis.call("HSET", keys.RUNNER_TOKENS, name, keys.secret_hash(token))

    async def remove(self, name: str) -> None:
        await self._redis.call("HDEL", keys.RUNNER_TOKENS, name)

    async def hashes(self) -> dict[str, str]:
        stored = await self._redis.call("HGETALL", keys.RUNNER_TOKENS)
        return {name.decode(): hash_.decode() for name, hash_ in stored.items()}


def decode_versions(stored: dict[bytes, bytes]) -> dict[int, Versions]:
    """By entrant, from all the fields of a tournament's `programs`."""
    numbers = [int(field) for field in stored if field.isdigit()]
    return {number: _versions(*map(stored.get, _fields(number))) for number in numbers}


def _fields(entrant: int) -> tuple[bytes, bytes]:
    return b"%d" % entrant, b"%d:before" % entrant


def _versions(latest: bytes | None, before: bytes | None) -> Versions:
    return Versions(_decode_program(latest) if latest else None, _decode_program(before) if before else None)
