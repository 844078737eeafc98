"""Grades on request: of a caller's episode, and of the baseline agent's."""

import asyncio
from statistics import fmean

import msgspec

from arena.agents.rules import Rules
from arena.drops.random_stream import write_seed
from arena.episode import replies
from arena.episode.profiles import NATIVE
from arena.episode.reset import New, PracticeTerms
from arena.episode.state import Episode, Identity, begin
from arena.episode.step import step
from arena.server.limits.caller import RequestContext
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.play.live_episode import LiveEpisode
from arena.server.play.practice import Practice
from arena.server.runtime.cache import Cache
from arena.wire.errors import ArenaError
from arena.wire.http import Baseline, BaselineSpec, Graded, Metric

_BASELINE_TASKS = ("analyst_easy", "analyst_medium", "analyst_hard")


def why_ungraded(live: LiveEpisode) -> str | None:
    """A grade on request would let an agent test guesses that its rewards say nothing of."""
    if live.identity.place is not None:
        return "A tournament episode is graded in the standings, once its round has closed."
    if live.episode.feedback == "checks" and not live.episode.done:
        return "With `checks` feedback, an episode is graded once it is done."
    return None


async def grade(caller: RequestContext, live: LiveEpisode) -> Graded:
    """Grade an episode as it stands. Raises `ArenaError` if `why_ungraded` gives a reason."""
    if reason := why_ungraded(live):
        raise ArenaError(reason, "CONFLICT")
    episode = live.episode
    return await run_cpu_bound(caller, episode.drop.size, lambda: _graded(episode, episode.profile.name))


class Baselines:
    """The `rules` agent's results. It plays in a thread, one episode at a time, and stores nothing."""

    def __init__(self, practice: Practice) -> None:
        self._practice = practice
        self._played: Cache[Graded] = Cache(1000)
        self._lock = asyncio.Lock()

    async def run(self, caller: RequestContext, spec: BaselineSpec) -> Baseline:
        tasks = _BASELINE_TASKS if spec.task is None else (spec.task,)
        terms = [await self._practice.resolve(caller, New(task=task, seed=spec.seed)) for task in tasks]
        episodes = [await self._result(caller, each) for each in terms]
        scores = {episode.task: episode.score for episode in episodes}
        return Baseline(agent="rules", score=fmean(scores.values()), scores=scores, episodes=episodes)

    async def _result(self, caller: RequestContext, terms: PracticeTerms) -> Graded:
        return await self._played.get((terms.task, terms.seed), lambda: self._play(caller, terms))

    async def _play(self, caller: RequestContext, terms: PracticeTerms) -> Graded:
        async with self._lock:
            episode = begin(await self._practice.deal(caller, terms), NATIVE, "truth")
            return await run_cpu_bound(
                caller, HEAVY, lambda: _graded(_played_by_rules(episode), terms.profile)
            )


def _played_by_rules(episode: Episode) -> Episode:
    agent, identity = Rules(), Identity("baseline", "")
    reply = replies.opening_reply(episode, identity)
    while not reply.done:
        episode, outcome = step(episode, agent(msgspec.json.decode(msgspec.json.encode(reply.observation))))
        reply = replies.step_reply(episode, identity, outcome)
    return episode


def _graded(episode: Episode, profile: str) -> Graded:
    # The analyst's interface defines its score as the share of fields that are right, which takes a truth.
    metric: Metric = "accuracy" if profile == "analyst" and not episode.drop.checks_only else "score"
    return Graded(
        score=getattr(episode.position.grade, metric),
        metric=metric,
        task=episode.drop.task,
        seed=write_seed(episode.drop.seed),
        step_count=episode.step_count,
        done=episode.done,
        grade=episode.position.grade,
    )
