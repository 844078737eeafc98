"""A worker's view of what tournaments have stored."""

import asyncio

import msgspec

from arena.drops.drop import Drop
from arena.episode.episode import Episode, begin
from arena.episode.profiles import NATIVE
from arena.server.cache import Cache
from arena.server.seats import replayed
from arena.store import keys
from arena.store.logs import Logs
from arena.store.tournaments import Tournaments
from arena.tournament.plan import Plan, Slot
from arena.wire.records import DropRecord


class Records:
    """Plans and drops never change, so they are read once."""

    def __init__(self, store: Tournaments, logs: Logs, drops: Cache[Drop]) -> None:
        self.store = store
        self.logs = logs
        self._drops = drops
        self._plans: Cache[Plan] = Cache(1000)

    async def plan(self, tournament: str) -> Plan:
        return await self._plans.get(tournament, lambda: self.store.plan(tournament))

    async def dealt(self, plan: Plan, slot: Slot) -> Episode:
        """An episode on a tournament's drop, before its first step."""
        drop = await self._drops.get((plan.id, slot), lambda: self._load(plan, slot))
        return begin(drop, NATIVE, "checks")

    async def episode(self, plan: Plan, entrant: int, slot: Slot) -> Episode | None:
        """An entrant's episode as far as it has been played, or None if it was never begun."""
        entries = await self.logs.entries(keys.TournamentKeys(plan.id).log(entrant, slot))
        return None if entries is None else await replayed(await self.dealt(plan, slot), entries)

    async def _load(self, plan: Plan, slot: Slot) -> Drop:
        return await asyncio.to_thread(_decode_drop, await self.store.drop(plan.id, slot))


def _decode_drop(stored: bytes) -> Drop:
    drop = Drop.from_record(msgspec.json.decode(stored, type=DropRecord))
    _ = drop.report
    return drop
