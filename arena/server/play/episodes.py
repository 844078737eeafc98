"""The episode service. `/ws`, HTTP and MCP open and step episodes only through it."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

from arena.episode import replies
from arena.episode.reset import Enter, Fork, New, ResetKind, Resume
from arena.episode.step import RunSql, step
from arena.server.limits.actions import action_cost, check_action
from arena.server.limits.caller import RequestContext
from arena.server.limits.limiter import Limiter
from arena.server.limits.storage import check_episode, is_exempt
from arena.server.limits.threads import LIGHT_CELLS, run_cpu_bound
from arena.server.play.live_episode import Answer, LiveEpisode
from arena.server.play.pooled_sql import SqlNeeded, ask_for_sql, run_in_pool
from arena.server.play.practice import Practice
from arena.server.play.tournament import TournamentPlay, is_tournament_key
from arena.server.runtime import metrics
from arena.store.logs import encode_entry
from arena.store.sessions import SessionUse
from arena.wire.errors import ArenaError
from arena.wire.observation import Action

Stepped = tuple[LiveEpisode, Answer]
_Applied = tuple[LiveEpisode, bytes | None, Answer]

# Opening a small episode is about as much work as so many steps.
_STEPS_A_RESET = 4
# Refusals that reading the log again would not change.
_TRUE_OF_ANY_COPY = ("UNAVAILABLE", "NO_OPEN_DROP")
_STEP_SECONDS = {role: metrics.STEPS.labels(role) for role in ("practice", "entrant")}


class Episodes:
    """Every method charges `caller`, and raises `ArenaError` for whatever the caller is refused."""

    def __init__(self, limiter: Limiter, practice: Practice, tournaments: TournamentPlay) -> None:
        self._limiter = limiter
        self._practice = practice
        self._tournaments = tournaments

    async def open(self, caller: RequestContext, asked: ResetKind) -> LiveEpisode:
        """Return the episode that a parsed reset asks for. `opening_reply` then gives the answer."""
        if not is_for_tournament(asked):
            self._limiter.charge_address(caller)
            await caller.take_turn(_STEPS_A_RESET)
        match asked:
            case New():
                live = await self._practice.open_new(caller, asked)
            case Fork():
                live = await self._practice.fork(caller, asked)
            case Enter():
                async with self._limiter.charging_secret(caller, asked.token):
                    live = await self._tournaments.enter(caller, asked)
            case Resume() if is_tournament_key(asked.key):
                async with self._limiter.charging_secret(caller, asked.key):
                    live = await self._tournaments.resume(caller, asked.key)
            case Resume():
                live = await self._practice.resume(caller, asked.key)
        self._limiter.charge_player(caller, live.identity)
        if is_for_tournament(asked):
            # Only now is it known whose quota this is.
            await caller.take_turn(_STEPS_A_RESET)
        return live

    async def opening_reply(self, caller: RequestContext, live: LiveEpisode) -> Answer:
        """Return the brief and the first observation. In a tournament, this ousts any older connection."""
        async with self._queue(caller, live):
            # Yield while holding the semaphore, or it would be free again before anyone else asked.
            await asyncio.sleep(0)
            live = await live.log.claim(caller, live)
            reply = partial(replies.opening_reply, live.episode, live.identity)
            return await run_cpu_bound(caller, live.episode.drop.size, reply)

    async def step(
        self,
        caller: RequestContext,
        live: LiveEpisode,
        action: Action,
        session: SessionUse | None = None,
        *,
        is_current: bool = False,
    ) -> Stepped:
        """Take a step, and return the episode after it with the answer. Redis has the step by then.

        Pass `is_current` if `live` has just been read from Redis.
        """
        while True:
            stepped = await self.try_step(caller, live, action, session, is_current=is_current)
            if stepped is not None:
                return stepped
            live = await self.catch_up(caller, live)
            is_current = True

    async def try_step(
        self,
        caller: RequestContext,
        live: LiveEpisode,
        action: Action,
        session: SessionUse | None = None,
        *,
        is_current: bool = False,
    ) -> Stepped | None:
        """Make one attempt at `step`. None means that nothing was stored, and `live` may be out of date.

        A refusal or a repeat writes nothing, so it is believed only if `is_current`.
        """
        quota = self._limiter.charge_player(caller, live.identity)
        caller.cost = action_cost(action, caller.size, live.footprint)
        if caller.cost <= LIGHT_CELLS:
            quota.note_playing()
            # A caller's only socket never waits: its one step at a time is its fair turn.
            if session is None and caller.connection_id is not None and quota.has_one_socket:
                caller.has_had_turn = True
            else:
                await caller.take_turn()
        async with self._queue(caller, live):
            try:
                began = time.perf_counter()
                after, entry, answer = await self._work_out(caller, live, action)
                if caller.cost <= LIGHT_CELLS:
                    quota.note_light_step(time.perf_counter() - began)
                is_confirmed = is_current
                if entry is not None:
                    verdict = await live.log.append(caller, after, entry, session)
                    is_confirmed = verdict in ("stored", "completed")
            except ArenaError as error:
                if is_current or error.code in _TRUE_OF_ANY_COPY:
                    raise
                return None
        if not is_confirmed:
            return None
        _STEP_SECONDS[quota.role].observe(time.perf_counter() - caller.began_at)
        return after, answer

    async def catch_up(self, caller: RequestContext, live: LiveEpisode) -> LiveEpisode:
        """Return the episode with every step that was taken in it, on any worker or connection."""
        self._limiter.charge_player(caller, live.identity)
        await caller.take_first_turn()
        caller.cost = max(caller.cost, live.footprint.cost)
        return await live.log.catch_up(caller, live)

    async def _work_out(self, caller: RequestContext, live: LiveEpisode, action: Action) -> _Applied:
        try:
            return await run_cpu_bound(caller, 0, partial(self._apply, live, action, ask_for_sql))
        except SqlNeeded as needed:
            job = needed.job
        run_sql = await run_in_pool(caller, self._limiter.pool, job)
        return await run_cpu_bound(caller, 0, partial(self._apply, live, action, run_sql))

    def _apply(self, live: LiveEpisode, action: Action, run_sql: RunSql) -> _Applied:
        """The pure part of a step, which may run in a thread. A repeat has no entry."""
        check_action(action, live.episode.step_count, live.footprint, self._limiter.limits)
        episode, outcome = step(live.episode, action, run_sql)
        entry, stored = None, live.stored
        if outcome.entry is not None:
            entry = encode_entry(outcome.entry)
            stored += len(entry)
            if not is_exempt(len(entry), episode.done):
                check_episode(stored, episode.drop.size, self._limiter.limits)
        after = LiveEpisode(
            live.log, live.identity, episode, live.footprint.moved_to(episode.position), stored
        )
        return after, entry, replies.step_reply(episode, live.identity, outcome)

    def _queue(self, caller: RequestContext, live: LiveEpisode) -> AbstractAsyncContextManager[None]:
        """Light practice queues. Entrants do not, and heavy work waits for its caller's threads instead."""
        if live.identity.place is None and caller.cost <= LIGHT_CELLS:
            return self._limiter.steps
        return nullcontext()


def is_for_tournament(asked: ResetKind) -> bool:
    return isinstance(asked, Enter) or (isinstance(asked, Resume) and is_tournament_key(asked.key))
