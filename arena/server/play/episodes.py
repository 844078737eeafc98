"""The episode service. `/ws`, HTTP and MCP open and step episodes only through it."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

from arena.episode import replies
from arena.episode.reset import Enter, Fork, New, ResetKind, Resume
from arena.episode.step import step
from arena.server.limits.actions import action_cost, check_action
from arena.server.limits.caller import RequestContext
from arena.server.limits.limiter import Limiter
from arena.server.limits.threads import LIGHT_CELLS, run_cpu_bound
from arena.server.play.live_episode import Answer, LiveEpisode
from arena.server.play.practice import Practice
from arena.server.play.tournament import TournamentPlay, is_tournament_key
from arena.server.runtime import metrics
from arena.store.sessions import SessionUse
from arena.wire.errors import ArenaError
from arena.wire.observation import Action
from arena.wire.records import Entry

Stepped = tuple[LiveEpisode, Answer]

_STEP_SECONDS = {role: metrics.STEPS.labels(role) for role in ("practice", "entrant")}


class Episodes:
    """Every method charges `caller`, and raises `ArenaError` for whatever the caller is refused."""

    def __init__(self, limiter: Limiter, practice: Practice, tournaments: TournamentPlay) -> None:
        self._limiter = limiter
        self._practice = practice
        self._tournaments = tournaments

    async def open(self, caller: RequestContext, asked: ResetKind) -> LiveEpisode:
        """Return the episode that a parsed reset asks for. `opening_reply` then gives the answer."""
        match asked:
            case New():
                live = await self._practice.begin(caller, await self._practice.resolve(caller, asked))
            case Fork():
                live = await self._practice.fork(caller, asked)
            case Enter():
                with self._limiter.charging_secret(caller, asked.token):
                    live = await self._tournaments.enter(caller, asked)
            case Resume() if is_tournament_key(asked.key):
                with self._limiter.charging_secret(caller, asked.key):
                    live = await self._tournaments.resume(caller, asked.key)
            case Resume():
                live = await self._practice.resume(caller, asked.key)
        self._limiter.charge_player(caller, live.identity)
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
        async with self._queue(caller, live):
            try:
                after, entry, answer = await run_cpu_bound(caller, 0, partial(self._apply, live, action))
            except ArenaError:
                if is_current:
                    raise
                return None
            if entry is None:
                is_confirmed = is_current
            else:
                is_confirmed = await live.log.append(caller, after, entry, session) in ("stored", "completed")
        if not is_confirmed:
            return None
        _STEP_SECONDS[quota.role].observe(time.perf_counter() - caller.began_at)
        return after, answer

    async def catch_up(self, caller: RequestContext, live: LiveEpisode) -> LiveEpisode:
        """Return the episode with every step that was taken in it, on any worker or connection."""
        self._limiter.charge_player(caller, live.identity)
        caller.cost = max(caller.cost, live.footprint.cost)
        return await live.log.catch_up(caller, live)

    def _apply(self, live: LiveEpisode, action: Action) -> tuple[LiveEpisode, Entry | None, Answer]:
        """The pure part of a step, which may run in a thread. A repeat has no entry."""
        check_action(action, live.episode.step_count, live.footprint, self._limiter.limits)
        episode, outcome = step(live.episode, action)
        after = LiveEpisode(live.log, live.identity, episode, live.footprint.moved_to(episode.position))
        return after, outcome.entry, replies.step_reply(episode, live.identity, outcome)

    def _queue(self, caller: RequestContext, live: LiveEpisode) -> AbstractAsyncContextManager[None]:
        """Light practice queues. Entrants do not, and heavy work waits for its caller's threads instead."""
        if live.identity.place is None and caller.cost <= LIGHT_CELLS:
            return self._limiter.steps
        return nullcontext()


def is_for_tournament(asked: ResetKind) -> bool:
    return isinstance(asked, Enter) or (isinstance(asked, Resume) and is_tournament_key(asked.key))
