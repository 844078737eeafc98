"""Practice episodes: dealing, resuming and forking them, and storing their steps."""

import asyncio
import secrets
from collections.abc import Hashable, Sequence
from functools import partial
from weakref import WeakValueDictionary

from msgspec import Struct
from msgspec.structs import replace

from arena.drops.deal import deal
from arena.drops.drop import Drop
from arena.drops.tasks.catalogue import DEFAULT_TASK
from arena.drops.tasks.spec import Task
from arena.episode.reset import Fork, New, Terms, fork_point, new_label, resolve_terms
from arena.episode.state import Identity
from arena.server.limits.caller import RequestContext
from arena.server.limits.limiter import Limiter
from arena.server.limits.threads import HEAVY, LIGHT_CELLS, replay_entries, run_cpu_bound
from arena.server.play.catalogue import ServedCatalogue
from arena.server.play.live_episode import LiveEpisode, no_episode
from arena.server.runtime import metrics
from arena.server.runtime.cache import Cache, Sightings
from arena.server.settings import Settings, flag_of
from arena.server.tokens import matches
from arena.store import keys
from arena.store.logs import Header, Logs, Verdict
from arena.store.sessions import SessionUse
from arena.wire.errors import ArenaError
from arena.wire.records import Entry

# Dealing a cell is about as much work as so many steps on it.
_DEALING = 4


class PracticeLog(Struct, frozen=True):
    """The `StepLog` of a practice episode, whose key in Redis is `name`."""

    practice: "Practice"
    name: str

    async def append(
        self, caller: RequestContext, live: LiveEpisode, entry: Entry, session: SessionUse | None
    ) -> Verdict:
        return await self.practice.logs.append_practice(self.name, live.episode.step_count, entry, session)

    async def catch_up(self, caller: RequestContext, live: LiveEpisode) -> LiveEpisode:
        entries = await self.practice.logs.entries(self.name, live.episode.step_count)
        if entries is None:
            return await self.practice.resume(caller, live.identity.key)
        if not entries:
            return live
        episode = await replay_entries(caller, live.episode, entries)
        return await LiveEpisode.of(caller, self, live.identity, episode)

    async def claim(self, caller: RequestContext, live: LiveEpisode) -> LiveEpisode:
        """Anyone with the key may play at any time."""
        return live


class Practice:
    def __init__(
        self, settings: Settings, limiter: Limiter, logs: Logs, catalogue: ServedCatalogue, drops: Cache[Drop]
    ) -> None:
        self.logs = logs
        self._settings = settings
        self._limiter = limiter
        self._catalogue = catalogue
        self._drops = drops
        self._asked = Sightings()
        self._in_play: WeakValueDictionary[Hashable, Drop] = WeakValueDictionary()

    async def resolve(self, caller: RequestContext, new: New) -> Terms:
        """Return the terms that `new` asks for. Raises `ArenaError` if the caller may not have them."""
        self._admit(caller)
        default_task = self._settings.default_task or DEFAULT_TASK
        await self._catalogue.catch_up(new.task or default_task)
        terms = resolve_terms(new, self._catalogue, default_task)
        rows = _rows(self._catalogue.get(terms.task), terms)
        most = self._settings.limits.practice_rows
        if rows > most:
            raise ArenaError(
                f"A practice drop may have {most:,} rows here ({flag_of('practice_rows')}), not {rows:,}. "
                "Ask for fewer `rows`."
            )
        return terms

    async def begin(self, caller: RequestContext, terms: Terms, entries: Sequence[Entry] = ()) -> LiveEpisode:
        """Store a new episode on terms from `resolve`. It starts with the steps in `entries`."""
        self._limiter.charge_address(caller).begin_episode()
        drop = await self.deal(caller, terms)
        key = f"p.{secrets.token_hex(16)}"
        await self.logs.create_practice(keys.practice_log(key), Header(terms, drop.fingerprint), entries)
        metrics.EPISODES.inc()
        return await self._rebuild(caller, key, terms, drop, entries)

    async def resume(self, caller: RequestContext, key: str) -> LiveEpisode:
        """Rebuild an episode from its log. Raises `ArenaError` with `NO_EPISODE` if that cannot be done."""
        self._limiter.charge_address(caller)
        terms, drop, entries = await self._load(caller, key)
        return await self._rebuild(caller, key, terms, drop, entries)

    async def fork(self, caller: RequestContext, fork: Fork) -> LiveEpisode:
        """Store a new episode that has taken the first steps of another. The other is left as it is."""
        self._admit(caller)
        terms, _, entries = await self._load(caller, fork.key)
        kept = entries[: fork_point(fork.at, len(entries))]
        return await self.begin(caller, replace(terms, label=new_label(fork.label)), kept)

    async def deal(self, caller: RequestContext, terms: Terms) -> Drop:
        """Return the drop for some terms, shared with other episodes on it where that is worth while."""
        await self._catalogue.catch_up(terms.task)
        task = self._catalogue.get(terms.task)
        if task.private:
            raise ArenaError(
                f"Task {task.id} is private: it is played in tournaments only. "
                "To open a task to practice, its host imports it with `--public`.",
                "UNAUTHORIZED",
            )
        key = (terms.task, terms.seed, terms.rows)
        # However few rows of a fixed table are wanted, they are chosen from all of it.
        rows = len(task.pair.dirty.rows) if task.pair else _rows(task, terms)
        work = _DEALING * rows * sum(len(table.columns) for table in task.tables)
        if task.sources:
            # However few its rows, an expert task runs SQL, which may have to wait for its turn.
            work = max(work, HEAVY)
        if work > LIGHT_CELLS:
            return await self._drops.get(
                key, partial(run_cpu_bound, caller, work, partial(_dealt, task, terms))
            )
        # Trainers use most seeds once. Keeping those drops would drive out the others, and slow every step.
        if self._asked.is_new(key):
            return await self._deal_small(key, task, terms)
        return await self._drops.get(key, partial(self._deal_small, key, task, terms))

    async def _deal_small(self, key: Hashable, task: Task, terms: Terms) -> Drop:
        async with self._limiter.dealing:
            # Yield while holding the semaphore, so only a few drops are dealt per event-loop iteration.
            await asyncio.sleep(0)
            drop = self._in_play.get(key)
            if drop is None:
                drop = self._in_play[key] = _dealt(task, terms)
            return drop

    def _admit(self, caller: RequestContext) -> None:
        """Charge for a new drop, and check the practice token. Resuming needs only the episode's key."""
        self._limiter.charge_address(caller)
        expected = self._settings.practice_token_hash
        if expected is None:
            return
        for token in (caller.bearer, caller.practice_token):
            if matches(token, expected) or matches(token, self._settings.host_token_hash):
                return
        raise ArenaError(
            "Practice on this server needs its practice token. Send it as `practice_token` in the "
            "reset, or as `Authorization: Bearer`; our client reads ARENA_PRACTICE_TOKEN.",
            "UNAUTHORIZED",
        )

    async def _load(self, caller: RequestContext, key: str) -> tuple[Terms, Drop, list[Entry]]:
        stored = await self.logs.read_practice(keys.practice_log(key))
        if stored is None:
            raise no_episode()
        header, entries = stored
        drop = await self.deal(caller, header.terms)
        if drop.fingerprint != header.fingerprint:
            raise ArenaError(
                f"Task {header.terms.task} was edited after this episode was dealt, so it cannot go on.",
                "NO_EPISODE",
            )
        return header.terms, drop, entries

    async def _rebuild(
        self, caller: RequestContext, key: str, terms: Terms, drop: Drop, entries: Sequence[Entry]
    ) -> LiveEpisode:
        episode = await replay_entries(caller, terms.begin(drop), entries)
        log = PracticeLog(self, keys.practice_log(key))
        return await LiveEpisode.of(caller, log, Identity(terms.label, key), episode)


def _rows(task: Task, terms: Terms) -> int:
    return terms.rows or task.info().rows


def _dealt(task: Task, terms: Terms) -> Drop:
    return deal(task, int(terms.seed, 16), terms.rows)
