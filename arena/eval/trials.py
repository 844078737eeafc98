"""Trials: one agent on one drop. Each stands alone, so they may be run in any order, or kept and reused."""

from collections.abc import Iterable

from msgspec import Struct, convert

from arena.client.playing import Agent
from arena.drops.catalogue import Catalogue
from arena.local import Local
from arena.wire.errors import ArenaError
from arena.wire.observation import Grade


class Trial(Struct, frozen=True):
    """`task` is `id@version`."""

    agent: str
    task: str
    seed: int


class TrialResult(Struct, frozen=True, kw_only=True):
    trial: Trial
    fingerprint: str
    steps: int
    grade: Grade


def plan_trials(agents: Iterable[str], tasks: Iterable[str], seeds: int, catalogue: Catalogue) -> list[Trial]:
    """Every agent on seeds 0 to `seeds` - 1 of every task. What is named twice is played once.

    A fixed table is one drop whatever the seed. It is played once, as repeats would pass for more evidence.
    """
    names = list(dict.fromkeys(agents))
    chosen = {task.key: task for task in map(catalogue.get, tasks)}
    if not names or not chosen or seeds < 1:
        raise ArenaError("An evaluation needs at least one agent, one task and one seed.")
    return [
        Trial(agent, key, seed)
        for key, task in chosen.items()
        for seed in range(1 if task.pair else seeds)
        for agent in names
    ]


def run_trial(trial: Trial, agent: Agent, catalogue: Catalogue) -> TrialResult:
    """Play with a tournament's feedback. An exception of the agent's is passed on, and never scored."""
    seen = Local(catalogue).play(agent, trial.task, seed=trial.seed, feedback="checks").observation
    return TrialResult(
        trial=trial,
        fingerprint=seen["fingerprint"],
        steps=seen["step_count"],
        grade=convert(seen["grade"], Grade),
    )
