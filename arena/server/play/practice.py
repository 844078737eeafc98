"""Practice episodes: dealing, resuming and forking them, and storing their steps."""

import asyncio
import hmac
import secrets
from collections.abc import Hashable
from functools import partial
from weakref import WeakValueDictionary

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.drops.deal import deal
from arena.drops.drop import Drop
from arena.drops.random_stream import JSON_SAFE_BITS
from arena.drops.tasks.catalogue import DEFAULT_TASK
from arena.drops.tasks.spec import Task
from arena.episode.reset import Fork, New, PracticeTerms, fork_point, new_label, resolve_terms
from arena.episode.state import Identity
from arena.server.limits.actions import dealing_cost
from arena.server.limits.caller import RequestContext
from arena.server.limits.limiter import Limiter
from arena.server.limits.log_reads import LogRead, Replayed, read_log
from arena.server.limits.storage import KEY_BYTES, StorageBudgets, is_exempt
from arena.server.limits.threads import LIGHT_CELLS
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

_NO_STEPS = LogRead()


class Draw(Struct, frozen=True):
    """A new episode's key, and its seed if the reset names none."""

    key: str
    seed: int


class PracticeLog(Struct, frozen=True):
    """The `StepLog` of a practice episode, whose key in Redis is `name`."""

    practice: "Practice"
    name: str

    async def append(
        self, caller: RequestContext, live: LiveEpisode, entry: bytes, session: SessionUse | None
    ) -> Verdict:
        budgets, episode = self.practice.budgets, live.episode
        if not is_exempt(len(entry), episode.done):
            await budgets.reserve(caller.address, self.name, live.stored, len(entry))
        verdict = await self.practice.logs.append_practice(self.name, episode.step_count, entry, session)
        if verdict == "stored" and episode.done:
            budgets.note_finished(caller.address, self.name, live.stored)
        return verdict

    async def catch_up(self, caller: RequestContext, live: LiveEpisode) -> LiveEpisode:
        read = await read_log(caller, self.practice.logs, self.name, live.episode.step_count)
        if read is None:
            return await self.practice.resume(caller, live.identity.key)
        if not read.entries:
            return live
        return await LiveEpisode.of(caller, self, live.identity, await read.replay_on(caller, live.replayed))

    async def claim(self, caller: RequestContext, live: LiveEpisode) -> LiveEpisode:
        """Anyone with the key may play at any time."""
        return live


class Practice:
    def __init__(
        self,
        settings: Settings,
        limiter: Limiter,
        logs: Logs,
        budgets: StorageBudgets,
        catalogue: ServedCatalogue,
        drops: Cache[Drop],
    ) -> None:
        self.logs = logs
        self.budgets = budgets
        self._settings = settings
        self._limiter = limiter
        self._catalogue = catalogue
        self._drops = drops
        self._asked = Sightings()
        self._in_play: WeakValueDictionary[Hashable, Drop] = WeakValueDictionary()

    async def resolve(self, caller: RequestContext, new: New) -> PracticeTerms:
        """Return the terms that `new` asks for. Raises `ArenaError` if the caller may not have them."""
        self._admit(caller)
        await caller.take_first_turn()
        default_task = self._settings.default_task or DEFAULT_TASK
        await self._catalogue.catch_up(new.task or default_task)
        terms = resolve_terms(new, self._catalogue, default_task)
        rows = terms.rows or self._catalogue.get(terms.task).info().rows
        most = self._settings.limits.practice_rows
        if rows > most:
            raise ArenaError(
                f"A practice drop may have {most:,} rows here ({flag_of('practice_rows')}), not {rows:,}. "
                "Ask for fewer `rows`."
            )
        return terms

    async def open_new(self, caller: RequestContext, new: New) -> LiveEpisode:
        """Store the episode that `new` asks for, or return the one that its `request_id` has begun."""
        terms = await self.resolve(caller, new)
        draw = await self.draw(caller, new)
        if new.seed is None:
            terms = replace(terms, seed=f"{draw.seed:032x}")
        return await self.begin(caller, terms, draw.key)

    async def draw(self, caller: RequestContext, asked: New | Fork) -> Draw:
        """Random, but the same for the same request from the same address if it has a `request_id`."""
        drawn = secrets.token_bytes(32)
        if asked.request_id is not None:
            request = msgspec.json.encode([caller.address, asked])
            drawn = hmac.digest(await self.logs.request_secret(), request, "sha256")
        return Draw(f"p.{drawn[:16].hex()}", int.from_bytes(drawn[16:]) % 2**JSON_SAFE_BITS)

    async def begin(
        self, caller: RequestContext, terms: PracticeTerms, key: str, steps: LogRead = _NO_STEPS
    ) -> LiveEpisode:
        """Store an episode on terms from `resolve`, starting with `steps`. If `key` has one, resume that."""
        self._limiter.charge_address(caller).begin_episode()
        drop, name = await self.deal(caller, terms), keys.practice_log(key)
        await self.budgets.reserve(caller.address, name, steps.size, KEY_BYTES + steps.size)
        if not await self.logs.create_practice(name, Header(terms, drop.fingerprint), steps.stored):
            return await self.resume(caller, key)
        metrics.EPISODES.inc()
        return await self._rebuild(caller, key, terms, drop, steps)

    async def resume(self, caller: RequestContext, key: str) -> LiveEpisode:
        """Rebuild an episode from its log. Raises `ArenaError` with `NO_EPISODE` if that cannot be done."""
        self._limiter.charge_address(caller)
        terms, drop, steps = await self._load(caller, key)
        return await self._rebuild(caller, key, terms, drop, steps)

    async def fork(self, caller: RequestContext, fork: Fork) -> LiveEpisode:
        """Store a new episode that has taken the first steps of another. The other is left as it is."""
        self._admit(caller)
        terms, _, steps = await self._load(caller, fork.key)
        kept = steps.first(fork_point(fork.at, len(steps.entries)))
        draw = await self.draw(caller, fork)
        return await self.begin(caller, replace(terms, label=new_label(fork.label)), draw.key, kept)

    async def deal(self, caller: RequestContext, terms: PracticeTerms) -> Drop:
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
        if dealing_cost(task, terms.rows) > LIGHT_CELLS:
            return await caller.unless_left(
                self._drops.get(key, partial(self._deal_large, caller, task, terms))
            )
        # Trainers use most seeds once. Keeping those drops would drive out the others, and slow every step.
        if self._asked.is_new(key):
            return await self._deal_small(key, task, terms)
        return await self._drops.get(key, partial(self._deal_small, key, task, terms))

    async def _deal_large(self, caller: RequestContext, task: Task, terms: PracticeTerms) -> Drop:
        return await self._limiter.pool.run(caller, partial(deal, task, int(terms.seed, 16), terms.rows))

    async def _deal_small(self, key: Hashable, task: Task, terms: PracticeTerms) -> Drop:
        async with self._limiter.dealing:
            # Yield while holding the semaphore, so only a few drops are dealt per event-loop iteration.
            await asyncio.sleep(0)
            drop = self._in_play.get(key)
            if drop is None:
                drop = self._in_play[key] = deal(task, int(terms.seed, 16), terms.rows)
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

    async def _load(self, caller: RequestContext, key: str) -> tuple[PracticeTerms, Drop, LogRead]:
        steps = await read_log(caller, self.logs, keys.practice_log(key))
        if steps is None:
            raise no_episode()
        header = msgspec.json.decode(steps.header, type=Header)
        drop = await self.deal(caller, header.terms)
        if drop.fingerprint != header.fingerprint:
            raise ArenaError(
                f"Task {header.terms.task} was edited after this episode was dealt, so it cannot go on.",
                "NO_EPISODE",
            )
        return header.terms, drop, steps

    async def _rebuild(
        self, caller: RequestContext, key: str, terms: PracticeTerms, drop: Drop, steps: LogRead
    ) -> LiveEpisode:
        replayed = await steps.replay_on(caller, Replayed(terms.begin(drop)))
        log = PracticeLog(self, keys.practice_log(key))
        return await LiveEpisode.of(caller, log, Identity(terms.label, key), replayed)
