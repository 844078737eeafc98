"""Practice episodes on a server."""

import asyncio
import secrets
from collections.abc import Hashable
from functools import partial
from weakref import WeakValueDictionary

from msgspec import Struct
from msgspec.structs import replace

from arena.drops.deal import deal
from arena.drops.drop import Drop
from arena.drops.tasks.spec import Task
from arena.episode.reset import Terms, fork_point, new_label, settle_terms
from arena.episode.state import Episode, Identity
from arena.server.limits.limiter import Limiter
from arena.server.limits.threads import LIGHT_CELLS, run_cpu_bound
from arena.server.play.catalogue import ServedCatalogue
from arena.server.play.live_episode import Seat, no_episode, replayed
from arena.server.runtime import metrics
from arena.server.runtime.cache import Cache, Sightings
from arena.server.settings import flag_of
from arena.store import keys
from arena.store.logs import Header, Logs, Verdict
from arena.wire.errors import ArenaError
from arena.wire.frames import Reset
from arena.wire.records import Entry

_DIFFICULTIES = ("easy", "medium", "hard")
# Dealing a cell is about as much work as so many steps on it.
_DEALING = 4


class Practice:
    def __init__(
        self,
        logs: Logs,
        catalogue: ServedCatalogue,
        drops: Cache[Drop],
        default_task: str,
        limiter: Limiter,
    ) -> None:
        self._limiter = limiter
        self.logs = logs
        self._catalogue = catalogue
        self._drops = drops
        self._asked = Sightings()
        self._in_play: WeakValueDictionary[Hashable, Drop] = WeakValueDictionary()
        self._default_task = default_task

    async def settle(self, reset: Reset) -> Terms:
        """The terms that a reset asks for, if the caller may practise on them."""
        self._limiter.admit_to_practice()
        name = reset.task or reset.task_id or reset.task_name
        await self._catalogue.catch_up(name or self._default_task)
        task = name and self.task_named(name, "analyst")
        terms = settle_terms(replace(reset, task=task), self._catalogue, self._default_task)
        rows, most = _rows(self._catalogue.get(terms.task), terms), self._limiter.limits.practice_rows
        if rows > most:
            raise ArenaError(
                f"A practice drop may have {most:,} rows here ({flag_of('practice_rows')}), not {rows:,}. "
                "Ask for fewer `rows`."
            )
        return terms

    def task_named(self, name: str, family: str) -> str:
        """`easy`, `medium` and `hard` stand for a family's tasks, unless a host's own has the name."""
        if name in _DIFFICULTIES and all(task.id != name for task in self._catalogue.newest()):
            return f"{family}_{name}"
        return name

    async def begin(self, reset: Reset) -> Seat:
        return await self.begin_on(await self.settle(reset))

    async def begin_on(self, terms: Terms) -> Seat:
        self._limiter.charge_address().begin_episode()
        drop = await self.deal(terms)
        key = f"p.{secrets.token_hex(16)}"
        await self.logs.begin_practice(keys.practice_log(key), Header(terms, drop.fingerprint))
        metrics.EPISODES.inc()
        return self._seat(key, terms, terms.begin(drop))

    async def resume(self, key: str) -> Seat:
        terms, drop, entries = await self._load(key)
        return self._seat(key, terms, await replayed(terms.begin(drop), entries))

    async def fork(self, key: str, at: int | None, label: str | None) -> Seat:
        """A new episode that has taken the first `at` steps of another. The other is left as it is."""
        self._limiter.admit_to_practice()
        terms, _, entries = await self._load(key)
        entries = entries[: fork_point(at, len(entries))]
        seat = await self.begin_on(replace(terms, label=new_label(label)))
        log = keys.practice_log(seat.identity.key)
        for number, entry in enumerate(entries, 1):
            await self.logs.append_practice(log, number, entry)
        return replace(seat, episode=await replayed(seat.episode, entries))

    async def _load(self, key: str) -> tuple[Terms, Drop, list[Entry]]:
        log = keys.practice_log(key)
        header, entries = await self.logs.header(log), await self.logs.entries(log)
        if header is None or entries is None:
            raise no_episode()
        drop = await self.deal(header.terms)
        if drop.fingerprint != header.fingerprint:
            raise ArenaError(
                f"Task {header.terms.task} was edited after this episode was dealt, so it cannot go on.",
                "NO_EPISODE",
            )
        return header.terms, drop, entries

    def _seat(self, key: str, terms: Terms, episode: Episode) -> Seat:
        return Seat(_Ledger(self, keys.practice_log(key)), Identity(terms.label, key), episode)

    async def deal(self, terms: Terms) -> Drop:
        await self._catalogue.catch_up(terms.task)
        task = self._catalogue.get(terms.task)
        if task.private:
            raise ArenaError(f"Task {task.id} is private: it is played in tournaments only.", "UNAUTHORIZED")
        key = (terms.task, terms.seed, terms.rows)
        # However few rows of a fixed table are wanted, they are chosen from all of it.
        rows = len(task.pair.dirty.rows) if task.pair else _rows(task, terms)
        work = _DEALING * rows * sum(len(table.columns) for table in task.tables)
        if work > LIGHT_CELLS:
            return await self._drops.get(key, partial(run_cpu_bound, work, partial(_dealt, task, terms)))
        # Trainers use most seeds once. Keeping those drops would drive out the others, and slow every step.
        if self._asked.is_new(key):
            return await self._deal_small(key, task, terms)
        return await self._drops.get(key, partial(self._deal_small, key, task, terms))

    async def _deal_small(self, key: Hashable, task: Task, terms: Terms) -> Drop:
        async with self._limiter.dealing:
            # The turn is kept across one pass of the loop, so that a crowd of resets cannot fill that pass.
            await asyncio.sleep(0)
            if (drop := self._in_play.get(key)) is None:
                drop = self._in_play[key] = _dealt(task, terms)
            return drop


def _rows(task: Task, terms: Terms) -> int:
    return terms.rows or task.info().rows


def _dealt(task: Task, terms: Terms) -> Drop:
    return deal(task, int(terms.seed, 16), terms.rows)


class _Ledger(Struct, frozen=True):
    practice: Practice
    log: str

    async def append(self, episode: Episode, entry: Entry) -> Verdict:
        return await self.practice.logs.append_practice(self.log, episode.step_count, entry)

    async def refresh(self, seat: Seat) -> Seat:
        entries = await self.practice.logs.entries(self.log, seat.episode.step_count)
        if entries is None:
            return await self.practice.resume(seat.identity.key)
        return replace(seat, episode=await replayed(seat.episode, entries))
