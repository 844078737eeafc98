"""A whole evaluation: plan the trials, run those that are not yet kept, sum them up."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, nullcontext
from os import PathLike
from pathlib import Path

import msgspec

from arena.agents import load_agent
from arena.agents.llm import provider_of
from arena.client.loops import Agent
from arena.eval.checkpoint import SUMMARY, open_journal
from arena.eval.costs import Prices, prices_by_agent
from arena.eval.latex import latex_table
from arena.eval.provenance import Provenance, provenance_of
from arena.eval.report import html_report
from arena.eval.running import Runner
from arena.eval.suites import choose_drops
from arena.eval.summary import Evaluation, summarise
from arena.eval.trials import Trial, TrialResult, Unscored, plan_suite
from arena.folders.agent import command_of
from arena.wire.errors import ArenaError

# Is told how many trials are done and how many there are: once at the start, and then after each.
OnProgress = Callable[[int, int], object]


def evaluate(
    agents: Iterable[str] | Mapping[str, Agent | str],
    tasks: Iterable[str] = (),
    seeds: int | None = None,
    *,
    suite: str | PathLike[str] | None = None,
    key: str | None = None,
    repeats: int = 1,
    folders: Iterable[str | PathLike[str]] = (),
    jobs: int = 1,
    out: str | PathLike[str] | None = None,
    prices: Prices | None = None,
    on_progress: OnProgress = lambda done, total: None,
) -> Evaluation:
    """Play every agent `repeats` times on the same drops, `jobs` at a time, and return the standings.

    `agents` are names to load, or a mapping from the names to show to agents or to names to load. The drops
    are those of a `suite`, or the first `seeds` of `tasks`; a `key` makes their seeds secret. `out` gets the
    results, the transcripts and the report, and what it holds already is not played again.

    Raises `ArenaError` for a bad argument, or if `out` holds a result that this run would not give. A
    provider's failure is not raised: it leaves the evaluation short of `final`.
    """
    if jobs < 1:
        raise ArenaError("An evaluation needs at least one job.")
    chosen, conditions = choose_drops(suite, list(tasks), seeds, key)
    players, loaded_as = _load(agents)
    prices = prices_by_agent(prices or {}, _paying(players))
    runner = Runner(players, loaded_as, [*map(Path, folders)], key=key, seconds=chosen.seconds)
    trials = plan_suite(players, chosen, runner.catalogue, repeats)
    current = {
        name: provenance_of(agent, name, loaded_as.get(name), chosen.seconds)
        for name, agent in players.items()
    }
    with nullcontext() if out is None else open_journal(Path(out), current, conditions) as journal:
        outcomes: dict[Trial, TrialResult | Unscored] = {}
        made_by: dict[Trial, Provenance] = {trial: current[trial.agent] for trial in trials}
        for line in journal.kept(trials, runner.fingerprint_of) if journal else []:
            outcomes[line.result.trial], made_by[line.result.trial] = line.result, line.provenance
        on_progress(len(outcomes), len(trials))
        with closing(runner.run([trial for trial in trials if trial not in outcomes], jobs)) as transcripts:
            for transcript in transcripts:
                if journal:
                    journal.add(transcript)
                outcomes[transcript.outcome.trial] = transcript.outcome
                on_progress(len(outcomes), len(trials))
        evaluation = summarise([outcomes[trial] for trial in trials], prices, conditions, made_by)
        if journal:
            journal.write(
                {
                    SUMMARY: msgspec.json.encode(evaluation),
                    "report.html": html_report(evaluation, "evaluation", journal.transcript).encode(),
                    "table.tex": latex_table(evaluation).encode(),
                }
            )
    return evaluation


def _load(agents: Iterable[str] | Mapping[str, Agent | str]) -> tuple[dict[str, Agent], dict[str, str]]:
    """By the name to show: every agent, and what `load_agent` was given for those that it loaded."""
    given = agents if isinstance(agents, Mapping) else {name: name for name in agents}
    players = {name: load_agent(each) if isinstance(each, str) else each for name, each in given.items()}
    return players, {name: each for name, each in given.items() if isinstance(each, str)}


def _paying(players: Mapping[str, Agent]) -> dict[str, str | None]:
    """The agents that may use tokens, each with its model if we know it."""
    models: dict[str, str | None] = {}
    for name, agent in players.items():
        if provider := provider_of(agent):
            models[name] = provider.settings.model
        elif command_of(agent):
            models[name] = None
    return models
