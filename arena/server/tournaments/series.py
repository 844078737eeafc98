"""Series on a server. A change is stored in the series first, and then each of its tournaments catches up."""

import asyncio
from collections.abc import Callable
from weakref import WeakValueDictionary

from msgspec.structs import replace

from arena.server.runtime.cache import Cache
from arena.server.tournaments.director import Director
from arena.server.tournaments.repository import TournamentRepository
from arena.server.tournaments.standings import Boards
from arena.store.series import SeriesStore
from arena.store.tournaments import Look
from arena.tournament.plan import Plan
from arena.tournament.series import Series, catch_up
from arena.tournament.series_standings import Played, add_up
from arena.tournament.state import Move
from arena.wire.errors import ArenaError, quoted
from arena.wire.series import SeriesStandings, SeriesTournament

_MOST_ROWS_CACHED = 20_000


class SeriesService:
    def __init__(
        self, store: SeriesStore, repository: TournamentRepository, boards: Boards, director: Director
    ) -> None:
        self.store = store
        self._repository = repository
        self._boards = boards
        self._director = director
        self._standings: Cache[SeriesStandings] = Cache(
            _MOST_ROWS_CACHED, lambda each: 1 + len(each.standings)
        )
        # By series: the revision that this worker has seen all its tournaments agree with.
        self._agreed: dict[str, int] = {}
        # Redis settles races between workers. Within one, a lock saves the retries.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def clear_cache(self) -> None:
        self._standings.clear()
        self._agreed.clear()

    async def read(self, series: str) -> Series:
        """Raises `ArenaError` with `NOT_FOUND` if no plan has named it."""
        found = await self.store.read(series)
        if found.revision == 0:
            raise ArenaError(f"There is no series {quoted(series)} on this server.", "NOT_FOUND")
        return found

    async def change(self, series: str, decide: Callable[[Series], Series]) -> None:
        """Store what `decide` makes of a series, and return once all its tournaments agree."""
        async with self._locks.setdefault(series, asyncio.Lock()):
            while True:
                seen = await self.store.read(series)
                if await self.store.change(seen, decide(seen)):
                    break
        await self.spread(series)

    async def spread(self, series: str) -> None:
        """Bring every tournament of a series into line with it."""
        seen = await self.store.read(series)
        for plan, _ in await self._repository.look_at_each(seen.tournaments):
            await self._catch_up(plan, seen)
        self._agreed[series] = seen.revision

    async def spread_unfinished_changes(self) -> None:
        """Finish what a worker began and did not live to spread."""
        for series in await self.store.every():
            if await self.store.revision(series) != self._agreed.get(series):
                await self.spread(series)

    async def _catch_up(self, plan: Plan, series: Series) -> None:
        """Make one tournament's entrants those of its series, which is read again if it has changed."""

        async def decide(look: Look) -> Move | None:
            nonlocal series
            if await self.store.revision(series.id) != series.revision:
                series = await self.store.read(series.id)
            return catch_up(
                plan, look.state, await self._repository.store.entrants(plan.id), series, look.now
            )

        # Again after each move, because the series may have changed since it was read for that one.
        while await self._director.make_after_reading(plan, decide) is not None:
            pass

    async def standings(self, series: Series, drop_worst: int | None, *, for_host: bool) -> SeriesStandings:
        """From the public standings of its tournaments. Only the host is told the ids of unlisted ones."""
        tournaments = await self._repository.look_at_each(series.tournaments)
        left_out = series.drop_worst if drop_worst is None else drop_worst

        async def compute() -> SeriesStandings:
            played = [await self._played(plan, look, for_host) for plan, look in tournaments]
            return await asyncio.to_thread(add_up, series, played, left_out)

        revisions = tuple((plan.id, look.revision) for plan, look in tournaments)
        return await self._standings.get((series.id, series.revision, revisions, left_out, for_host), compute)

    async def _played(self, plan: Plan, look: Look, for_host: bool) -> Played:
        state = look.state
        board = await self._boards.public(plan, replace(state, live_results=0), ())
        by_name = {row.name: row.score for row in board.standings}
        scores = {}
        for entrant in await self._repository.store.entrants(plan.id):
            if entrant.member is not None and entrant.name in by_name:
                scores[entrant.member] = by_name[entrant.name]
        tournament = SeriesTournament(
            id=None if state.unlisted and not for_host else plan.id,
            name=plan.name,
            phase=state.phase,
            counts=bool(board.drops) and state.phase != "cancelled",
        )
        return Played(tournament, scores)
