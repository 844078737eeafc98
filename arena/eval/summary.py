"""From the results of trials to standings, and to what each agent did on each task."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from arena.eval.trials import TrialResult
from arena.tournament.standings import EpisodeResult, rank_results
from arena.wire.hosting import Standings
from arena.wire.observation import FaultRecall, Grade


class Breakdown(Struct, frozen=True, kw_only=True):
    """One agent on one task. The figures are means over its drops, and `by_fault` pools their counts."""

    agent: str
    task: str
    drops: int
    score: float
    error_drop: float
    precision: float
    recall: float
    f1: float
    by_fault: dict[str, FaultRecall]


class Evaluation(Standings, frozen=True, kw_only=True):
    """A standings document with more in it. `by_fault` is each agent's, over all the tasks."""

    by_task: list[Breakdown]
    by_fault: dict[str, dict[str, FaultRecall]]


def summarise(results: Sequence[TrialResult]) -> Evaluation:
    """Agents, tasks and drops keep the order in which they first appear in `results`."""
    by_agent: dict[str, list[Grade]] = defaultdict(list)
    by_task: dict[tuple[str, str], list[Grade]] = defaultdict(list)
    for result in results:
        by_agent[result.trial.agent].append(result.grade)
        by_task[result.trial.agent, result.trial.task].append(result.grade)
    episodes = _as_episodes(list(by_agent), results)
    drops = tuple(dict.fromkeys((each.round, each.drop) for each in episodes))
    return Evaluation(
        final=True,
        standings=rank_results(list(by_agent), drops, episodes),
        drops=drops,
        check_drops=len(drops),
        by_task=[_breakdown(agent, task, grades) for (agent, task), grades in by_task.items()],
        by_fault={agent: _pooled(grades) for agent, grades in by_agent.items()},
    )


def _as_episodes(agents: list[str], results: Sequence[TrialResult]) -> list[EpisodeResult]:
    """The results as a tournament would have them, with a round for each task and a drop for each seed."""
    tasks = list(dict.fromkeys(result.trial.task for result in results))
    return [
        EpisodeResult(
            entrant=agents.index(result.trial.agent) + 1,
            round=tasks.index(result.trial.task) + 1,
            drop=result.trial.seed + 1,
            steps=result.steps,
            grade=result.grade,
        )
        for result in results
    ]


def _breakdown(agent: str, task: str, grades: Sequence[Grade]) -> Breakdown:
    return Breakdown(
        agent=agent,
        task=task,
        drops=len(grades),
        score=fmean(grade.score for grade in grades),
        error_drop=fmean(grade.error_drop for grade in grades),
        precision=fmean(grade.precision for grade in grades),
        recall=fmean(grade.recall for grade in grades),
        f1=fmean(grade.f1 for grade in grades),
        by_fault=_pooled(grades),
    )


def _pooled(grades: Sequence[Grade]) -> dict[str, FaultRecall]:
    dealt: Counter[str] = Counter()
    repaired: Counter[str] = Counter()
    for grade in grades:
        for family, recall in grade.by_fault.items():
            dealt[family] += recall.dealt
            repaired[family] += recall.repaired
    return {
        family: FaultRecall(count, repaired[family], repaired[family] / count)
        for family, count in sorted(dealt.items())
    }
