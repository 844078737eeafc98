"""A worker's view of what tournaments have stored."""

import asyncio
from collections.abc import Iterable, Sequence

import msgspec

from arena.drops.drop import Drop
from arena.episode.state import Episode
from arena.server.limits.caller import RequestContext
from arena.server.limits.threads import replay_entries, run_cpu_bound
from arena.server.runtime.cache import Cache
from arena.store import keys
from arena.store.logs import Logs
from arena.store.tournaments import Tournaments
from arena.tournament.amendments import Amendment, corrected
from arena.tournament.plan import Plan, Slot
from arena.tournament.standings import EpisodeResult
from arena.wire.feed import Progress
from arena.wire.records import DropRecord, Entry

_decode_result = msgspec.json.Decoder(EpisodeResult).decode


class TournamentRepository:
    """Plans and drops never change, so they are read once."""

    def __init__(self, store: Tournaments, logs: Logs, drops: Cache[Drop]) -> None:
        self.store = store
        self.logs = logs
        self._drops = drops
        self._plans: Cache[Plan] = Cache(1000)

    async def plan(self, tournament: str) -> Plan:
        """Raises `ArenaError` with `NOT_FOUND` if there is no such tournament."""
        return await self._plans.get(tournament, lambda: self.store.plan(tournament))

    async def dealt(self, plan: Plan, slot: Slot) -> Episode:
        """An episode on a tournament's drop, before its first step."""
        drop = await self._drops.get((plan.id, slot), lambda: self._load(plan, slot))
        return plan.episode_on(slot, drop)

    async def judged(self, plan: Plan, slot: Slot, amendments: Sequence[Amendment] | None = None) -> Episode:
        """`dealt`, with the truth as some amendments have corrected it: by default, all that were made."""
        if amendments is None:
            state = (await self.store.look(plan.id)).state
            amendments = await self.store.amendments(plan.id, len(state.amendments))
        if not any(each.slot == slot and each.spec.cells for each in amendments):
            return await self.dealt(plan, slot)
        stored = await self.store.drop(plan.id, slot)
        return plan.episode_on(slot, await asyncio.to_thread(_decode_drop, stored, slot, amendments))

    async def entries(self, plan: Plan, entrant: int, slot: Slot, after: int = 0) -> list[Entry] | None:
        return await self.logs.entries(keys.TournamentKeys(plan.id).log(entrant, slot), after)

    async def episode(self, caller: RequestContext, plan: Plan, entrant: int, slot: Slot) -> Episode | None:
        """An entrant's episode as far as it has been played, or None if it was never begun."""
        entries = await self.entries(plan, entrant, slot)
        if entries is None:
            return None
        return await replay_entries(caller, await self.dealt(plan, slot), entries)

    async def results(self, plan: Plan, rounds: Iterable[int]) -> list[EpisodeResult]:
        """As they were first recorded, before any amendment."""
        stored = [each for number in rounds for each in await self.store.results(plan.id, number)]
        return await asyncio.to_thread(lambda: list(map(_decode_result, stored)))

    async def unfinished(self, plan: Plan, progress: Iterable[Progress]) -> list[EpisodeResult]:
        """The episodes that have not come to their own end, graded as they stand."""
        numbers = {entrant.name: entrant.number for entrant in await self.store.entrants(plan.id)}
        places = [(numbers[each.name], (each.round, each.drop)) for each in progress if not each.done]
        return [
            await self.graded(plan, number, slot, await self.dealt(plan, slot)) for number, slot in places
        ]

    async def graded(self, plan: Plan, entrant: int, slot: Slot, dealt: Episode) -> EpisodeResult:
        """An entrant's steps so far, graded against the truth of `dealt`."""
        episode = await replay_entries(None, dealt, await self.entries(plan, entrant, slot) or ())
        return await result_of(None, episode, entrant, slot)

    async def _load(self, plan: Plan, slot: Slot) -> Drop:
        return await asyncio.to_thread(_decode_drop, await self.store.drop(plan.id, slot), slot, ())


async def result_of(
    caller: RequestContext | None, episode: Episode, entrant: int, slot: Slot
) -> EpisodeResult:
    """Grade an entrant's episode as it stands."""
    grade = await run_cpu_bound(caller, episode.drop.size, lambda: episode.position.grade)
    return EpisodeResult(entrant=entrant, round=slot[0], drop=slot[1], steps=episode.step_count, grade=grade)


def _decode_drop(stored: bytes, slot: Slot, amendments: Sequence[Amendment]) -> Drop:
    drop = Drop.from_record(corrected(msgspec.json.decode(stored, type=DropRecord), slot, amendments))
    _ = drop.report
    return drop
