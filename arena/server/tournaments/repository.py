"""A worker's view of what tournaments have stored."""

import asyncio
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import asdict

from arena.drops.drop import Drop
from arena.episode.state import Episode
from arena.server.limits.caller import RequestContext
from arena.server.limits.log_reads import LogRead, Replayed, read_log
from arena.server.limits.threads import run_cpu_bound
from arena.server.runtime.cache import Cache
from arena.store import keys
from arena.store.episodes import EpisodeStore
from arena.store.logs import Logs
from arena.store.runs import RunStore
from arena.store.tournaments import Look, Tournaments
from arena.tournament.amendments import Amendment, corrected
from arena.tournament.plan import EpisodeId, Plan, Slot
from arena.tournament.standings import EpisodeResult
from arena.wire.errors import ArenaError
from arena.wire.feed import Progress
from arena.wire.records import DropRecord, Entry

_decode_result = msgspec.json.Decoder(EpisodeResult).decode


class TournamentRepository:
    """Plans and drops never change, so they are read once."""

    def __init__(
        self, store: Tournaments, episodes: EpisodeStore, logs: Logs, runs: RunStore, drops: Cache[Drop]
    ) -> None:
        self.store = store
        self.episodes = episodes
        self.logs = logs
        self.runs = runs
        self._drops = drops
        self._plans: Cache[Plan] = Cache(1000)

    def clear_cache(self) -> None:
        self._plans.clear()
        self._drops.clear()

    async def plan(self, tournament: str) -> Plan:
        """Raises `ArenaError` with `NOT_FOUND` if there is no such tournament."""
        return await self._plans.get(tournament, lambda: self.store.plan(tournament))

    async def look_at_each(self, tournaments: Iterable[str]) -> list[tuple[Plan, Look]]:
        """Those of some tournaments that have not been deleted, in the same order."""
        found = await asyncio.gather(*map(self._look_unless_deleted, tournaments))
        return [each for each in found if each is not None]

    async def newest(self, most: int, *, with_unlisted: bool) -> list[tuple[Plan, Look]]:
        found: list[tuple[Plan, Look]] = []
        skipped = 0
        while len(found) < most and (page := await self.store.newest(most, skipped)):
            skipped += len(page)
            found += [
                each for each in await self.look_at_each(page) if with_unlisted or not each[1].state.unlisted
            ]
        return found[:most]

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

    async def read(
        self, caller: RequestContext | None, plan: Plan, episode: EpisodeId, after: int = 0
    ) -> LogRead | None:
        """The steps that follow step `after`, or None if the episode's log does not reach that step."""
        return await read_log(caller, self.logs, keys.TournamentKeys(plan.id).log(episode), after)

    async def entries(self, plan: Plan, episode: EpisodeId) -> list[Entry] | None:
        read = await self.read(None, plan, episode)
        return None if read is None else read.entries

    async def episode(self, caller: RequestContext, plan: Plan, episode: EpisodeId) -> Replayed | None:
        """An entrant's episode as far as it has been played, or None if it was never begun."""
        read = await self.read(caller, plan, episode)
        if read is None:
            return None
        return await read.replay_on(caller, Replayed(await self.dealt(plan, episode.slot)))

    async def results(self, plan: Plan, rounds: Iterable[int]) -> list[EpisodeResult]:
        """As they were first recorded, before any amendment."""
        stored = [each for number in rounds for each in await self.episodes.results(plan.id, number)]
        return await asyncio.to_thread(decode_results, stored)

    async def unfinished(self, plan: Plan, progress: Iterable[Progress]) -> list[EpisodeResult]:
        """The episodes that have not come to their own end, graded as they stand."""
        numbers = {entrant.name: entrant.number for entrant in await self.store.entrants(plan.id)}
        results = []
        for each in progress:
            if each.name not in numbers:
                raise renamed_meanwhile()
            if not each.done:
                episode = EpisodeId(each.round, each.drop, numbers[each.name], each.attempt)
                results.append(await self.graded(plan, episode, await self.dealt(plan, episode.slot)))
        return results

    async def graded(self, plan: Plan, episode: EpisodeId, dealt: Episode) -> EpisodeResult:
        """An entrant's steps so far, graded against the truth of `dealt`."""
        read = await self.read(None, plan, episode) or LogRead()
        played = await read.replay_on(None, Replayed(dealt))
        return await result_of(None, played.episode, episode)

    async def _look_unless_deleted(self, tournament: str) -> tuple[Plan, Look] | None:
        try:
            return await self.plan(tournament), await self.store.look(tournament)
        except ArenaError as error:
            if error.code != "NOT_FOUND":
                raise
            return None

    async def _load(self, plan: Plan, slot: Slot) -> Drop:
        return await asyncio.to_thread(_decode_drop, await self.store.drop(plan.id, slot), slot, ())


async def result_of(caller: RequestContext | None, played: Episode, episode: EpisodeId) -> EpisodeResult:
    """Grade an entrant's episode as it stands."""
    grade = await run_cpu_bound(caller, played.drop.size, lambda: played.position.grade)
    return EpisodeResult(steps=played.step_count, grade=grade, **asdict(episode))


def decode_results(stored: Iterable[bytes]) -> list[EpisodeResult]:
    return [_decode_result(each) for each in stored]


def renamed_meanwhile() -> ArenaError:
    return ArenaError("An entrant was renamed just now. Send the same request again.", "UNAVAILABLE")


def _decode_drop(stored: bytes, slot: Slot, amendments: Sequence[Amendment]) -> Drop:
    drop = Drop.from_record(corrected(msgspec.json.decode(stored, type=DropRecord), slot, amendments))
    _ = drop.report
    return drop
