"""Shared sessions: one seed, an episode of their own for all who join, and one scoreboard."""

import asyncio
from collections import Counter

from msgspec.structs import asdict, replace

from arena.drops.random_stream import write_seed
from arena.episode.reset import New, PracticeTerms
from arena.server.limits.caller import RequestContext
from arena.server.limits.storage import KEY_BYTES
from arena.server.limits.threads import run_cpu_bound
from arena.server.play.grading import grade, why_ungraded
from arena.server.play.live_episode import LiveEpisode
from arena.server.play.practice import Practice
from arena.server.play.sessions import SessionRef, Sessions, new_shared_id
from arena.store import keys
from arena.store.sessions import Member, SessionStore
from arena.wire.errors import ArenaError
from arena.wire.http import Attempt, SharedSession, SharedSpec


class SharedSessions:
    def __init__(self, store: SessionStore, practice: Practice, sessions: Sessions) -> None:
        self._store = store
        self._practice = practice
        self._sessions = sessions

    async def create(self, caller: RequestContext, spec: SharedSpec) -> SharedSession:
        terms = await self._practice.resolve(caller, New(**asdict(spec)))
        # Dealt now, so that terms that cannot be played are refused to the one who chose them.
        await self._practice.deal(caller, terms)
        session_id = new_shared_id()
        await self._practice.budgets.reserve(caller.address, keys.shared_seed(session_id), 0, KEY_BYTES)
        await self._store.share(session_id, terms)
        return _describe(session_id, terms, [])

    async def join(self, caller: RequestContext, session_id: str, agent: str | None, new: New) -> LiveEpisode:
        """Begin a new attempt. Earlier ones, under any name, keep their episodes and their rows."""
        terms, _ = await self._store.shared(session_id)
        terms = await self._agree(caller, terms, new)
        key = (await self._practice.draw(caller, new)).key
        live = await self._practice.begin(caller, terms, key)
        member = Member(agent or f"agent-{keys.secret_hash(key)[:6]}", key)
        await self._store.join(session_id, member)
        return live

    async def describe(self, caller: RequestContext, session_id: str) -> SharedSession:
        terms, members = await self._store.shared(session_id)
        await caller.take_turn(len(members))
        tries: Counter[str] = Counter()
        rows = []
        for member in members:
            tries[member.agent] += 1
            rows.append(self._attempt(caller, member, tries[member.agent]))
        return _describe(session_id, terms, _ranked([row for row in await asyncio.gather(*rows) if row]))

    async def _agree(self, caller: RequestContext, terms: PracticeTerms, new: New) -> PracticeTerms:
        """A reset may repeat the session's terms, but not ask for others."""
        asked = await self._practice.resolve(caller, new)
        for field in SharedSpec.__struct_fields__:
            if getattr(new, field) is not None and getattr(asked, field) != getattr(terms, field):
                raise ArenaError(
                    f"This shared session, on {terms.task}, has another `{field}`. Leave that out.",
                    "CONFLICT",
                )
        return replace(terms, label=asked.label)

    async def _attempt(self, caller: RequestContext, member: Member, number: int) -> Attempt | None:
        """None once the episode has expired."""
        try:
            live = await self._sessions.current(caller, SessionRef(episode_key=member.episode_key))
        except ArenaError as error:
            if error.code == "NO_EPISODE":
                return None
            raise
        episode = live.episode
        return Attempt(
            rank=None,
            agent=member.agent,
            attempt=number,
            score=None if why_ungraded(live) else (await grade(caller, live)).score,
            check_score=await run_cpu_bound(caller, episode.drop.size, lambda: episode.position.check_score),
            step_count=episode.step_count,
            done=episode.done,
        )


def _ranked(attempts: list[Attempt]) -> list[Attempt]:
    scores = sorted((each.score for each in attempts if each.score is not None), reverse=True)
    ranked = [
        each if each.score is None else replace(each, rank=scores.index(each.score) + 1) for each in attempts
    ]
    return sorted(ranked, key=lambda each: each.rank or len(ranked) + 1)


def _describe(session_id: str, terms: PracticeTerms, scoreboard: list[Attempt]) -> SharedSession:
    return SharedSession(
        session_id=session_id,
        task=terms.task.partition("@")[0],
        seed=write_seed(int(terms.seed, 16)),
        profile=terms.profile,
        scoreboard=scoreboard,
    )
