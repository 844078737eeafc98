"""Dealing a new tournament, with its place in its series and the records that it takes from there."""

import asyncio
from collections.abc import Set
from functools import partial

import msgspec

from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.spec import Task
from arena.server.limits.actions import dealing_cost
from arena.server.limits.pool import ProcessPool
from arena.store.series import SeriesStore
from arena.tournament.plan import Plan, Slot, draw_up, records_in
from arena.tournament.rounds import settle_rounds
from arena.tournament.series import add_tournament
from arena.wire.hosting import TournamentSpec

# About 50 ms of dealing. Less is done in a thread.
_POOLED_COST = 200_000


class _ChosenTasks(Catalogue):
    """Only the tasks that a tournament names, so that no others are sent to a pool process."""

    def __init__(self, tasks: dict[str, Task]) -> None:
        self._tasks = tasks

    def get(self, name: str) -> Task:
        return self._tasks[name]


async def deal_tournament(
    spec: TournamentSpec, catalogue: Catalogue, series: SeriesStore, pool: ProcessPool, now: float
) -> tuple[Plan, dict[Slot, bytes]]:
    """Return a plan and its encoded drops, still to be stored. Raises `ArenaError` for a bad setting."""
    rounds = settle_rounds(spec, catalogue)
    tasks = _ChosenTasks({each.task: catalogue.get(each.task) for each in (*spec.rounds, *rounds)})
    cost = sum(each.drops * dealing_cost(tasks.get(each.task), each.rows) for each in rounds)
    run = partial(pool.run, None) if cost > _POOLED_COST else asyncio.to_thread
    while True:
        used = set() if spec.series is None else await series.records_dealt(spec.series)
        plan, drops, records = await run(partial(_draw_up_encoded, spec, tasks, now, used))
        if spec.series is None or await _reserve(series, spec.series, plan.id, records, spec.drop_worst):
            return plan, drops


def _draw_up_encoded(
    spec: TournamentSpec, catalogue: Catalogue, now: float, used: Set[str]
) -> tuple[Plan, dict[Slot, bytes], set[str]]:
    plan, drops = draw_up(spec, catalogue, now, used)
    encoded = {slot: msgspec.json.encode(record) for slot, record in drops.items()}
    return plan, encoded, records_in(drops.values())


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
