"""How many bytes practice holds in Redis, in all and for each owner, and how full Redis is.

Practice keys are spread over a cluster, so no script that writes one can count it too. Workers report what
they wrote to this ledger, which has a hash slot of its own and forgets each key as it expires.
"""

import asyncio
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from arena.store import keys, scripts
from arena.store.redis.client import Connection

# It deletes as well as writes, so it must run on a Redis that is full.
_COUNT = scripts.Script("count_practice", when_full=True)


class WrittenKey(Struct, frozen=True, array_like=True):
    """A key that was just written or renewed, with all the bytes that it holds."""

    key: str
    owner: str
    size: int
    is_finished: bool = False


class Cleanup(Struct, frozen=True, kw_only=True):
    """Which keys to delete before they expire. None goes that was written in the last `idle_ms`.

    An owner's finished episodes go, oldest first, while it holds over `owner_mark` bytes or all practice
    holds over `total_mark`. Then anyone's longest idle keys go, for about `bytes_to_free`.
    """

    idle_ms: int
    owner_mark: int
    total_mark: int
    bytes_to_free: int


class RedisMemory(Struct, frozen=True):
    """Of a Redis that has a `maxmemory`."""

    used: int
    most: int


class Ledger:
    def __init__(self, redis: Connection, practice_lifetime_s: float) -> None:
        self._redis = redis
        self._lifetime_ms = round(practice_lifetime_s * 1000)

    async def report(
        self, written: Sequence[WrittenKey], owners: Sequence[str], cleanup: Cleanup
    ) -> tuple[int, dict[str, int]]:
        """Count `written`, and clean up for `owners`. Returns the bytes of all practice, and of each."""
        report = {"written": written, "owners": owners, "lifetime_ms": self._lifetime_ms}
        document = msgspec.json.encode(report | msgspec.structs.asdict(cleanup))
        total, by_owner, doomed = await self._redis.run(_COUNT, keys.LEDGER, document)
        await asyncio.gather(*(self._redis.call("UNLINK", key) for key in doomed))
        return total, dict(zip(owners, by_owner, strict=True))

    async def memory(self) -> RedisMemory | None:
        """That of the fullest primary. None if none has a `maxmemory`, or tells of it."""
        told = await self._redis.ask_each_primary("INFO", "memory")
        capped = [
            RedisMemory(each["used_memory"], each["maxmemory"]) for each in told if each.get("maxmemory")
        ]
        return max(capped, key=lambda each: each.used / each.most, default=None)


def owner_of(name: str) -> str:
    """What stands for an address in the ledger: a number that a sorted set's score holds exactly."""
    return str(int(keys.secret_hash(name)[:12], 16))
