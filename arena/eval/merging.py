"""One evaluation from the folders of several runs, if they can be compared."""

from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.eval.checkpoint import RESULTS, SUMMARY, Line, read_lines
from arena.eval.costs import Prices, Spending, prices_by_agent
from arena.eval.summary import Evaluation, summarise
from arena.wire.errors import ArenaError, one_line


class _Entry(Struct, frozen=True):
    """One agent's results in one folder."""

    folder: Path
    agent: str
    lines: list[Line]
    price: tuple[float, float] | None

    def __str__(self) -> str:
        return f"{self.agent} in {self.folder}"


class _Summary(Struct, frozen=True):
    spending: list[Spending]


def merge(folders: Iterable[str | PathLike[str]], prices: Prices | None = None) -> Evaluation:
    """Rank the agents of every folder that `evaluate` wrote. `prices` replace those that the runs were given.

    An agent whose name is in several folders is shown once for each, with the folder's name. Raises
    `ArenaError`, with the reason, unless all of them played the same drops under the same conditions.
    """
    paths = {Path(folder).resolve(): Path(folder) for folder in folders}
    entries = [entry for path in paths.values() for entry in _entries(path)]
    if not entries:
        raise ArenaError("Name at least one folder of results.")
    for entry in entries:
        _require_one_agent(entry)
        _require_comparable(entries[0], entry)
    named = dict(zip(_names(entries), entries, strict=True))
    results, made_by, models = {}, {}, {}
    for name, entry in named.items():
        for line in entry.lines:
            trial = replace(line.result.trial, agent=name)
            results[trial], made_by[trial] = replace(line.result, trial=trial), line.provenance
            if line.result.usage:
                models[name] = line.settings.get("model")
    paid = {name: entry.price for name, entry in named.items() if entry.price}
    paid |= prices_by_agent(prices or {}, models)
    # Lines are in the order in which their episodes ended.
    trials = sorted(results, key=lambda trial: (trial.drop, trial.repeat))
    return summarise([results[trial] for trial in trials], paid, entries[0].lines[0].conditions, made_by)


def _entries(folder: Path) -> list[_Entry]:
    try:
        lines = read_lines((folder / RESULTS).read_bytes(), folder / RESULTS)
    except OSError as error:
        raise ArenaError(f"Cannot read {folder / RESULTS}: {error.strerror}. Name an --out folder.") from None
    if not lines:
        raise ArenaError(f"{folder} has no results.")
    by_agent: dict[str, list[Line]] = {}
    for line in lines:
        by_agent.setdefault(line.result.trial.agent, []).append(line)
    prices = _prices(folder)
    return [_Entry(folder, agent, its_lines, prices.get(agent)) for agent, its_lines in by_agent.items()]


def _prices(folder: Path) -> Prices:
    if not (folder / SUMMARY).exists():
        return {}
    try:
        summary = msgspec.json.decode((folder / SUMMARY).read_text("utf-8-sig"), type=_Summary)
    except (OSError, UnicodeDecodeError, msgspec.DecodeError) as error:
        raise ArenaError(f"Cannot read the prices in {folder / SUMMARY}: {one_line(error)}.") from None
    return {row.agent: row.price for row in summary.spending if row.price}


def _require_one_agent(entry: _Entry) -> None:
    """Two files of results may have been joined by hand."""
    latest = entry.lines[-1].provenance
    for line in entry.lines:
        if change := latest.change_since(line.provenance, entry.agent):
            raise ArenaError(f"{entry.folder} mixes the results of two agents: {change}.")


def _require_comparable(first: _Entry, entry: _Entry) -> None:
    refusal = f"{entry} cannot be compared with {first}"
    fingerprints = {line.result.trial.drop: line.result.fingerprint for line in first.lines}
    for line in entry.lines:
        if words := line.conditions.difference_from(first.lines[0].conditions):
            raise ArenaError(f"{refusal}: it was played with {words[0]}, and the other with {words[1]}.")
        trial = line.result.trial
        if trial.drop not in fingerprints:
            raise ArenaError(f"{refusal}: it played {trial.task}, seed {trial.seed}, and the other did not.")
        if fingerprints[trial.drop] != line.result.fingerprint:
            raise ArenaError(
                f"{refusal}: {trial.task}, seed {trial.seed} has another fingerprint, so the task or its "
                "size differed."
            )
    if missing := fingerprints.keys() - {line.result.trial.drop for line in entry.lines}:
        task, seed = min(missing)
        raise ArenaError(
            f"{refusal}: it lacks {len(missing)} of the other's {len(fingerprints)} drops, such as {task}, "
            f"seed {seed}. Resume its run to play them."
        )


def _names(entries: Sequence[_Entry]) -> list[str]:
    agents = Counter(entry.agent for entry in entries)
    names: list[str] = []
    for entry in entries:
        name = entry.agent
        if agents[name] > 1:
            name = f"{entry.agent} ({entry.folder.resolve().name})"
        while name in names:
            name = f"{name} ({entry.folder})"
        names.append(name)
    return names
