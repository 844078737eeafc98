"""A whole evaluation: plan the trials, run them, sum them up."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path

from arena.agents import load_agent
from arena.client.playing import Agent
from arena.drops.catalogue import Catalogue
from arena.eval.summary import Evaluation, summarise
from arena.eval.trials import TrialResult, plan_trials, run_trial

# Is told each result, how many trials are done, and how many there are.
OnResult = Callable[[TrialResult, int, int], object]


def evaluate(
    agents: Iterable[str] | Mapping[str, Agent],
    tasks: Iterable[str],
    seeds: int,
    *,
    folders: Iterable[str | PathLike[str]] = (),
    on_result: OnResult | None = None,
) -> Evaluation:
    """Play every agent on the same drops, in process. `agents` are names to load, or agents by name."""
    catalogue = Catalogue(map(Path, folders))
    players = agents if isinstance(agents, Mapping) else {name: load_agent(name) for name in agents}
    trials = plan_trials(players, tasks, seeds, catalogue)
    results: list[TrialResult] = []
    for trial in trials:
        results.append(run_trial(trial, players[trial.agent], catalogue))
        if on_result is not None:
            on_result(results[-1], len(results), len(trials))
    return summarise(results)
