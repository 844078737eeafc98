"""Series in Redis."""

import secrets
from collections.abc import Set

import msgspec
from msgspec.structs import replace

from arena.store import keys, scripts
from arena.store.redis.client import Connection
from arena.tournament.series import Member, Series

_decode_member = msgspec.json.Decoder(Member).decode


class SeriesStore:
    def __init__(self, redis: Connection) -> None:
        self._redis = redis

    async def read(self, series: str) -> Series:
        """One that was never used has revision 0."""
        its = keys.SeriesKeys(series)
        head, stored = await self._redis.run(scripts.READ_SERIES, [its.head, its.members])
        if not head:
            return Series(id=series)
        members = sorted(map(_decode_member, stored), key=lambda each: each.person.member or 0)
        return replace(msgspec.json.decode(head, type=Series), members=tuple(members))

    async def revision(self, series: str) -> int:
        return int(await self._redis.call("LLEN", keys.SeriesKeys(series).stamps))

    async def change(
        self, seen: Series, changed: Series, dealt_by: str = "", records: Set[str] = frozenset()
    ) -> bool:
        """Store a change, unless another has come since `seen`. Returns whether it was stored.

        With it go the digests of the `records` that were `dealt_by` a new tournament.
        """
        if seen.revision == 0:
            await self.enlist(seen.id)
        members = []
        for place, member in enumerate(changed.members):
            if place >= len(seen.members) or member != seen.members[place]:
                members.append((str(place + 1), msgspec.json.encode(member).decode()))
        change = {
            "seen": seen.revision,
            "stamp": secrets.token_hex(8),
            "head": msgspec.json.encode(replace(changed, revision=seen.revision + 1, members=())).decode(),
            "members": members,
            "dealt_by": _field(dealt_by) if records else "",
        }
        script_keys = keys.SeriesKeys(seen.id).every()
        arguments = msgspec.json.encode(change), " ".join(records)
        needs_room = records or len(changed.members) > len(seen.members)
        script = scripts.CHANGE_SERIES if needs_room else scripts.CHANGE_SERIES_WHEN_FULL
        return bool(await self._redis.run(script, script_keys, *arguments))

    async def records_dealt(self, series: str) -> set[str]:
        """The digests of the fixed tables' records that its tournaments have taken, deleted ones included."""
        stored = await self._redis.call("HVALS", keys.SeriesKeys(series).records)
        return set(b" ".join(stored).decode().split())

    async def release_records(self, series: str, tournament: str) -> None:
        """Let later tournaments have the records of one that showed them to nobody."""
        await self._redis.call("HDEL", keys.SeriesKeys(series).records, _field(tournament))

    async def enlist(self, series: str) -> None:
        await self._redis.call("SADD", keys.SERIES, series)

    async def every(self) -> list[str]:
        return sorted(each.decode() for each in await self._redis.call("SMEMBERS", keys.SERIES))

    async def delete(self, series: str) -> None:
        await self._redis.call("UNLINK", *keys.SeriesKeys(series).every())
        await self._redis.call("SREM", keys.SERIES, series)


def _field(tournament: str) -> str:
    """The field outlives a deleted tournament, so it does not hold the id."""
    return keys.secret_hash(tournament)[:16]
