"""Erasing a tournament from Redis, and telling the workers to empty their caches."""

from arena.store import keys
from arena.store.redis.client import Connection


class Deletions:
    def __init__(self, redis: Connection) -> None:
        self._redis = redis

    async def begin(self, tournament: str) -> None:
        """From here on it will be deleted, by another worker if this one dies."""
        await self._redis.write_when_full("SADD", keys.DELETING, tournament)

    async def pending(self) -> list[str]:
        return [each.decode() for each in await self._redis.call("SMEMBERS", keys.DELETING)]

    async def finish(self, tournament: str) -> None:
        """Remove every key. Without the plan, which goes first, no script writes to the others."""
        its = keys.TournamentKeys(tournament)
        await self._redis.call("UNLINK", *its.all_but_drops_and_logs(rounds=0))
        await self._redis.call("ZREM", keys.TOURNAMENTS, tournament)
        await self._redis.call("SREM", keys.UNFINISHED, tournament)
        async for page in self._redis.scan(its.pattern()):
            if page:
                await self._redis.call("UNLINK", *page)
        await self.note_erasure()
        await self._redis.call("SREM", keys.DELETING, tournament)

    async def note_erasure(self) -> None:
        await self._redis.write_when_full("INCR", keys.ERASURES)

    async def erasures(self) -> int:
        """A count that changes whenever something has been erased."""
        return int(await self._redis.call("GET", keys.ERASURES) or 0)
