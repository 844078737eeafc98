"""What a reader needs to know of each agent besides its score: what it was, its time, and its troubles."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

from msgspec import Struct

from arena.agents.llm import Usage
from arena.eval.provenance import Provenance
from arena.eval.trials import Trial, TrialResult


class AgentRecord(Struct, frozen=True, kw_only=True):
    """Over an agent's finished episodes.

    `made_by` has several entries if the run was resumed on other versions. `modes` counts a model's episodes
    by how it gave its actions. `seconds` is the mean wall time. `flagged` counts the episodes that
    `warnings` are about, and `failed` those of them that the agent did not end itself.
    """

    agent: str
    episodes: int
    made_by: list[Provenance]
    modes: dict[str, int]
    dates: list[str]
    seconds: float | None
    flagged: int
    failed: int
    warnings: list[str]


def agent_records(results: Sequence[TrialResult], made_by: Mapping[Trial, Provenance]) -> list[AgentRecord]:
    by_agent: dict[str, list[TrialResult]] = {}
    for result in results:
        by_agent.setdefault(result.trial.agent, []).append(result)
    return [_record(agent, its_results, made_by) for agent, its_results in by_agent.items()]


def _record(agent: str, results: Sequence[TrialResult], made_by: Mapping[Trial, Provenance]) -> AgentRecord:
    provenances: list[Provenance] = []
    for result in results:
        if result.trial in made_by and made_by[result.trial] not in provenances:
            provenances.append(made_by[result.trial])
    times = [result.seconds for result in results if result.seconds is not None]
    return AgentRecord(
        agent=agent,
        episodes=len(results),
        made_by=provenances,
        modes=dict(Counter(result.mode for result in results if result.mode)),
        dates=sorted({result.date for result in results if result.date}),
        seconds=fmean(times) if times else None,
        flagged=sum(bool(result.warnings()) for result in results),
        failed=sum(bool(result.failure) for result in results),
        warnings=_warnings(results),
    )


def _warnings(results: Sequence[TrialResult]) -> list[str]:
    warnings = sum((result.usage for result in results if result.usage), Usage()).warnings()
    if failed := [result for result in results if result.failure]:
        first = failed[0]
        warnings.append(
            f"{len(failed)} of {len(results)} episodes failed, and their tables were graded as they stood. "
            f"The first was {first.trial.task}, seed {first.trial.seed}: {first.failure}"
        )
    return warnings
