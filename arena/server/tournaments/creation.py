"""Dealing a new tournament, with its place in its series and the records that it takes from there."""

import asyncio

from arena.drops.tasks.catalogue import Catalogue
from arena.store.series import SeriesStore
from arena.tournament.plan import Plan, Slot, draw_up, records_in
from arena.tournament.series import add_tournament
from arena.wire.hosting import TournamentSpec
from arena.wire.records import DropRecord


async def deal_tournament(
    spec: TournamentSpec, catalogue: Catalogue, series: SeriesStore, now: float
) -> tuple[Plan, dict[Slot, DropRecord]]:
    """Return a plan and its drops, which are still to be stored. Raises `ArenaError` for a bad setting."""
    if spec.series is None:
        return await asyncio.to_thread(draw_up, spec, catalogue, now)
    while True:
        used = await series.records_dealt(spec.series)
        plan, drops = await asyncio.to_thread(draw_up, spec, catalogue, now, used)
        if await _reserve(series, spec.series, plan.id, records_in(drops.values()), spec.drop_worst):
            return plan, drops


async def _reserve(
    store: SeriesStore, series: str, tournament: str, records: set[str], drop_worst: int | None
) -> bool:
    """False if another tournament has taken some of the records since they were dealt."""
    while True:
        seen = await store.read(series)
        if records and not records.isdisjoint(await store.records_dealt(series)):
            return False
        if await store.change(seen, add_tournament(seen, tournament, drop_worst), tournament, records):
            return True
