"""Deleting, and the work that every worker repeats so that none is left half done by one that died."""

import asyncio
import logging
from collections.abc import Callable, Sequence

from arena.server.tournaments.repository import TournamentRepository
from arena.server.tournaments.series import SeriesService
from arena.store.deletion import Deletions
from arena.tournament.moves import require_deletable
from arena.tournament.plan import Plan
from arena.tournament.series import remove_tournament
from arena.wire.errors import ArenaError

logger = logging.getLogger("arena.housekeeping")

# How long a worker may keep erased data in memory. It serves none of it meanwhile.
_TICK_S = 1.0


class Housekeeping:
    """`clear_caches` are called on every worker after anything is erased."""

    def __init__(
        self,
        deletions: Deletions,
        repository: TournamentRepository,
        series: SeriesService,
        clear_caches: Sequence[Callable[[], None]],
    ) -> None:
        self._deletions = deletions
        self._repository = repository
        self._series = series
        self._clear_caches = clear_caches
        self._erasures = 0

    async def delete(self, plan: Plan) -> None:
        """Erase a tournament. Raises `ArenaError` unless it is over or cancelled."""
        require_deletable((await self._repository.store.look(plan.id)).state)
        if plan.series is not None:
            await self._series.change(plan.series, lambda series: remove_tournament(series, plan.id))
        await self._deletions.begin(plan.id)
        await self._deletions.finish(plan.id)
        await self._forget_what_was_erased()

    async def delete_series(self, series: str) -> None:
        """Erase a series. Raises `ArenaError` if it still has a tournament."""
        remaining = await self._repository.look_at_each((await self._series.read(series)).tournaments)
        if remaining:
            ids = ", ".join(plan.id for plan, _ in remaining)
            raise ArenaError(f"Delete the tournaments of this series first: {ids}.", "CONFLICT")
        await self._series.store.delete(series)
        await self.note_erasure()

    async def note_erasure(self) -> None:
        """Have every worker empty its caches, beginning with this one."""
        await self._deletions.note_erasure()
        await self._forget_what_was_erased()

    async def run(self) -> None:
        """Until cancelled. Whatever fails is left for the next tick."""
        while True:
            await asyncio.sleep(_TICK_S)
            try:
                for tournament in await self._deletions.pending():
                    await self._deletions.finish(tournament)
                await self._forget_what_was_erased()
                await self._series.spread_unfinished_changes()
            except ArenaError as error:
                logger.debug("Housekeeping must wait: %s", error)
            except Exception:
                logger.exception("Housekeeping failed")

    async def _forget_what_was_erased(self) -> None:
        erasures = await self._deletions.erasures()
        if erasures != self._erasures:
            self._erasures = erasures
            for clear in self._clear_caches:
                clear()
