"""A whole evaluation: plan the trials, run those that are not yet kept, sum them up."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, nullcontext
from os import PathLike
from pathlib import Path

import msgspec

from arena.agents import load_agent
from arena.agents.llm import provider_of
from arena.client.loops import Agent
from arena.eval.checkpoint import open_journal, settings_of
from arena.eval.costs import Prices, prices_by_agent
from arena.eval.report import html_report
from arena.eval.running import Runner
from arena.eval.summary import Evaluation, summarise
from arena.eval.trials import Trial, TrialResult, Unscored, plan_trials
from arena.wire.errors import ArenaError

# Is told how many trials are done and how many there are: once at the start, and then after each.
OnProgress = Callable[[int, int], object]


def evaluate(
    agents: Iterable[str] | Mapping[str, Agent],
    tasks: Iterable[str],
    seeds: int,
    *,
    folders: Iterable[str | PathLike[str]] = (),
    jobs: int = 1,
    out: str | PathLike[str] | None = None,
    prices: Prices | None = None,
    on_progress: OnProgress = lambda done, total: None,
) -> Evaluation:
    """Play every agent on the same drops, `jobs` at a time. `agents` are names to load, or agents by name.

    `out` gets the results, the transcripts and the report, and what it holds already is not played again. A
    provider's failure is not raised: it leaves the evaluation short of `final`.
    """
    if jobs < 1:
        raise ArenaError("An evaluation needs at least one job.")
    players = agents if isinstance(agents, Mapping) else {name: load_agent(name) for name in agents}
    prices = prices_by_agent(prices or {}, [name for name, agent in players.items() if provider_of(agent)])
    runner = Runner(players, [*map(Path, folders)], by_name=players is not agents)
    trials = plan_trials(players, tasks, seeds, runner.catalogue)
    settings = {name: settings_of(agent) for name, agent in players.items()}
    with nullcontext() if out is None else open_journal(Path(out), settings) as journal:
        kept = journal.kept(trials, runner.catalogue) if journal else []
        outcomes: dict[Trial, TrialResult | Unscored] = {result.trial: result for result in kept}
        on_progress(len(outcomes), len(trials))
        with closing(runner.run([trial for trial in trials if trial not in outcomes], jobs)) as transcripts:
            for transcript in transcripts:
                if journal:
                    journal.add(transcript)
                outcomes[transcript.outcome.trial] = transcript.outcome
                on_progress(len(outcomes), len(trials))
        evaluation = summarise([outcomes[trial] for trial in trials], prices)
        if journal:
            journal.write("evaluation.json", msgspec.json.encode(evaluation))
            journal.write("report.html", html_report(evaluation, settings, journal.transcript).encode())
    return evaluation
