"""From the results of trials to standings, and to what each agent did on each task."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.structs import astuple, replace

from arena.client.dataframes import require_pandas
from arena.eval.agent_records import AgentRecord, agent_records
from arena.eval.costs import Prices, Spending, cost_of, spending
from arena.eval.provenance import Provenance
from arena.eval.suites import Conditions
from arena.eval.trials import Trial, TrialResult, Unscored
from arena.referee.ranking import head_to_head, rank
from arena.tournament.standings import EpisodeResult, rank_results
from arena.wire.hosting import Standing, Standings
from arena.wire.observation import FaultRecall, Grade
from arena.wire.records import digest

if TYPE_CHECKING:
    from pandas import DataFrame


class Breakdown(Struct, frozen=True, kw_only=True):
    """One agent on one task. The figures are means over its drops, and `by_fault` pools their counts."""

    agent: str
    task: str
    drops: int
    checks_only: bool
    score: float
    error_drop: float
    precision: float
    recall: float
    f1: float
    by_fault: dict[str, FaultRecall]
    interval: tuple[float, float] = (0, 1)
    rows: int | None = None
    max_steps: int | None = None
    ceiling: float | None = None


class Difference(Struct, frozen=True, kw_only=True):
    """`agent`'s score less `other`'s, drop by drop. Only `p_value` is corrected for all the pairs."""

    agent: str
    other: str
    mean: float
    interval: tuple[float, float]
    wins: int
    losses: int
    p_value: float


class EpisodeRow(Struct, frozen=True, kw_only=True):
    """One trial. One that its provider failed has an `error` and no figures.

    A `warning` says that a program failed, or that a model's replies were cut off or filtered.
    """

    agent: str
    task: str
    seed: int
    ranked: bool = False
    checks_only: bool | None = None
    score: float | None = None
    error_drop: float | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    check_score: float | None = None
    steps: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    error: str | None = None
    repeat: int = 0
    mode: str | None = None
    seconds: float | None = None
    warning: str | None = None
    ceiling: float | None = None


class Evaluation(Standings, frozen=True, kw_only=True):
    """A standings document with more in it. `by_fault` is each agent's, over all the tasks.

    It is `final` when no provider failed. Otherwise it covers the drops that every ranked agent finished.
    `drops_digest` stands for their fingerprints. Two evaluations are equal even if their times differ.
    """

    by_task: list[Breakdown]
    by_fault: dict[str, dict[str, FaultRecall]]
    differences: list[Difference]
    spending: list[Spending]
    episodes: list[EpisodeRow]
    agents: list[AgentRecord] = field(default_factory=list)
    conditions: Conditions = Conditions()
    drops_digest: str = ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Evaluation) and _without_times(self) == _without_times(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def to_dataframe(self) -> "DataFrame":
        """`episodes`, one to a row."""
        require_pandas()
        import pandas

        frame = pandas.DataFrame(map(astuple, self.episodes), columns=EpisodeRow.__struct_fields__)
        return frame.astype(
            dict.fromkeys((*_FIGURES, "input_tokens", "output_tokens", "cost", "seconds", "ceiling"), float)
        )


_FIGURES = ("score", "error_drop", "precision", "recall", "f1", "check_score")


def summarise(
    outcomes: Sequence[TrialResult | Unscored],
    prices: Prices | None = None,
    conditions: Conditions | None = None,
    made_by: Mapping[Trial, Provenance] | None = None,
) -> Evaluation:
    """Agents, tasks and drops keep the order in which they first appear. `prices` are by agent.

    The repeats of a drop are averaged first, so that every interval and test counts them as one drop.
    """
    scored = [outcome for outcome in outcomes if isinstance(outcome, TrialResult)]
    paired = _paired(scored)
    results = _one_for_each_drop(paired)
    by_agent: dict[str, list[Grade]] = defaultdict(list)
    by_task: dict[tuple[str, str], list[TrialResult]] = defaultdict(list)
    for result in results:
        by_agent[result.trial.agent].append(result.grade)
        by_task[result.trial.agent, result.trial.task].append(result)
    episodes = _as_episodes(list(by_agent), results)
    drops = tuple(dict.fromkeys((each.round, each.drop) for each in episodes))
    standings = rank_results(list(by_agent), drops, episodes)
    ranked = {result.trial for result in paired}
    return Evaluation(
        final=len(paired) == len(outcomes),
        standings=standings,
        drops=drops,
        check_drops=len(drops),
        by_task=list(map(_breakdown, by_task.values())),
        by_fault={agent: _pooled(grades) for agent, grades in by_agent.items()},
        differences=_differences(standings),
        spending=spending(scored, prices or {}),
        episodes=[_row(outcome, outcome.trial in ranked, prices or {}) for outcome in outcomes],
        agents=agent_records(scored, made_by or {}),
        conditions=conditions or Conditions(),
        drops_digest=digest(sorted({result.fingerprint for result in results}))[:16],
    )


def _without_times(evaluation: Evaluation) -> tuple[object, ...]:
    episodes = [replace(row, seconds=None) for row in evaluation.episodes]
    agents = [replace(row, seconds=None, dates=[]) for row in evaluation.agents]
    return astuple(replace(evaluation, episodes=episodes, agents=agents))


def _paired(scored: Sequence[TrialResult]) -> list[TrialResult]:
    """A drop that one agent lacks counts for nobody. An agent that lacks them all is left out."""
    agents = {result.trial.agent for result in scored}
    players: dict[tuple[str, int], set[str]] = defaultdict(set)
    for result in scored:
        players[result.trial.drop].add(result.trial.agent)
    return [result for result in scored if players[result.trial.drop] == agents]


def _one_for_each_drop(results: Sequence[TrialResult]) -> list[TrialResult]:
    """For each agent and drop, one result with the mean figures and the pooled faults of its repeats."""
    repeats: dict[tuple[str, tuple[str, int]], list[TrialResult]] = defaultdict(list)
    for result in results:
        repeats[result.trial.agent, result.trial.drop].append(result)
    averaged = []
    for plays in repeats.values():
        grades = [play.grade for play in plays]
        means = {name: fmean(getattr(grade, name) for grade in grades) for name in _FIGURES}
        averaged.append(replace(plays[0], grade=replace(grades[0], **means, by_fault=_pooled(grades))))
    return averaged


def _differences(standings: Sequence[Standing]) -> list[Difference]:
    pairs = head_to_head([row.scores for row in standings])
    return [
        Difference(
            agent=one.name,
            other=other.name,
            mean=float(pairs.differences[i, j]),
            interval=_paired_interval(one.scores, other.scores),
            wins=int(pairs.wins[i, j]),
            losses=int(pairs.wins[j, i]),
            p_value=float(pairs.p_values[i, j]),
        )
        for (i, one), (j, other) in combinations(enumerate(standings), 2)
    ]


def _paired_interval(scores: Sequence[float], others: Sequence[float]) -> tuple[float, float]:
    """The referee's interval of a mean, with the differences moved from [-1, 1] to [0, 1] and back."""
    low, high = rank([[(1 + a - b) / 2 for a, b in zip(scores, others, strict=True)]])[0].interval
    return 2 * low - 1, 2 * high - 1


def _row(outcome: TrialResult | Unscored, ranked: bool, prices: Prices) -> EpisodeRow:
    agent, task, seed, repeat, _ = astuple(outcome.trial)
    if isinstance(outcome, Unscored):
        return EpisodeRow(agent=agent, task=task, seed=seed, repeat=repeat, error=outcome.reason)
    figures = ("score", "check_score") if outcome.grade.checks_only else _FIGURES
    counted = outcome.usage if outcome.usage and not outcome.usage.uncounted else None
    return EpisodeRow(
        agent=agent,
        task=task,
        seed=seed,
        repeat=repeat,
        ranked=ranked,
        ceiling=outcome.grade.ceiling,
        mode=outcome.mode,
        seconds=outcome.seconds,
        warning=" ".join(outcome.warnings()) or None,
        checks_only=outcome.grade.checks_only,
        steps=outcome.steps,
        input_tokens=counted.input_tokens if counted else None,
        output_tokens=counted.output_tokens if counted else None,
        cost=cost_of(counted, prices.get(agent)),
        **{name: getattr(outcome.grade, name) for name in figures},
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


def _breakdown(results: Sequence[TrialResult]) -> Breakdown:
    grades = [result.grade for result in results]
    sizes = [result.dealt_rows for result in results if result.dealt_rows is not None]
    ceilings = [grade.ceiling for grade in grades if grade.ceiling is not None]
    return Breakdown(
        agent=results[0].trial.agent,
        task=results[0].trial.task,
        interval=rank([[grade.score for grade in grades]])[0].interval,
        rows=round(fmean(sizes)) if sizes else None,
        ceiling=fmean(ceilings) if ceilings else None,
        max_steps=results[-1].max_steps,
        drops=len(grades),
        checks_only=grades[0].checks_only,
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
        family: FaultRecall(count, repaired[family], repaired[family] / max(count, 1))
        for family, count in sorted(dealt.items())
    }
