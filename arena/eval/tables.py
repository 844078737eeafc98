"""An evaluation in words and tables, for a terminal and for the report alike."""

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec import Struct

from arena.eval.agent_records import AgentRecord
from arena.eval.summary import Evaluation
from arena.table.files.grid import counted, listed
from arena.wire.observation import CHECKS_ONLY


class Listing(Struct, frozen=True):
    title: str
    header: list[str]
    rows: list[list[str]]


def caveats(evaluation: Evaluation) -> list[str]:
    """What a reader must know before trusting a score. One with a program's output has several lines."""
    notes = [*_missing_scores(evaluation), *_part_of_suite(evaluation)]
    for record in evaluation.agents:
        notes += [f"{record.agent}: {warning}" for warning in (*record.warnings, *_doubts(record))]
    for task in dict.fromkeys(row.task for row in evaluation.episodes if row.checks_only):
        notes.append(f"{task} is {CHECKS_ONLY}. Valid nonsense can pass checks.")
    return notes


def _missing_scores(evaluation: Evaluation) -> Iterator[str]:
    episodes = evaluation.episodes
    failed = Counter(row.agent for row in episodes if row.error)
    reasons = {row.agent: row.error for row in episodes if row.error}
    planned = Counter(row.agent for row in episodes)
    unit = "episodes" if any(row.repeat for row in episodes) else "drops"
    for agent, count in failed.items():
        unranked = ", and is not ranked" if count == planned[agent] else ""
        yield f"{agent} has no score on {count} of {planned[agent]} {unit}{unranked}. {reasons[agent]}"
    drops = len({(row.task, row.seed) for row in episodes})
    if len(evaluation.drops) < drops:
        yield f"The ranking covers {len(evaluation.drops)} of {drops} drops: those that all in it finished."


def _part_of_suite(evaluation: Evaluation) -> Iterator[str]:
    if (suite := evaluation.conditions.suite) is None:
        return
    played = {(row.task, row.seed) for row in evaluation.episodes}
    # A fixed table has only seed 0, so the task with the most seeds speaks for the run.
    seeds = max(Counter(task for task, _ in played).values())
    tasks = len({task for task, _ in played})
    if seeds < suite.seeds or tasks < len(suite.tasks):
        yield (
            f"This is only part of {suite.name}: {seeds} of its {suite.seeds} seeds, on {tasks} of its "
            f"{len(suite.tasks)} tasks. Do not cite it as a score on the suite."
        )


def _doubts(record: AgentRecord) -> Iterator[str]:
    if "text" in record.modes and any(each.settings.get("mode") == "auto" for each in record.made_by):
        yield f"{record.modes['text']} of {record.episodes} episodes fell back from tools to text commands."
    if not all(each.covers_imports for each in record.made_by):
        yield (
            "Some results were played by release 1.0.0, which did not record what an agent imports. "
            "If the agent has changed since, they are not its results: play them again in a new folder."
        )
    elif any(each.versions != record.made_by[0].versions for each in record.made_by):
        yield "Its results were played on more than one set of versions."


def method(evaluation: Evaluation) -> str:
    """What was played and how it was summed up, in sentences that can stand under a table."""
    conditions = evaluation.conditions.in_words()
    played = ", ".join(dict.fromkeys(row.task for row in evaluation.episodes))
    if evaluation.conditions.suite:
        played = f"{conditions['suite']} ({played}; {conditions['time']}, except for models)"
    releases = {each.versions.get("arena", "") for record in evaluation.agents for each in record.made_by}
    sentences = [
        f"Clean Arena {' and '.join(sorted(releases))}. Every agent played the same "
        f"{counted(len(evaluation.drops), 'drop')} of {played}, with {conditions['seeds']} "
        f"(digest of the drops: {evaluation.drops_digest}).",
        "A score is the share of a drop's errors that was removed, less the damage done, from 0 to 1.",
    ]
    if ceilings(evaluation):
        sentences.append(
            "An expert task weighs its errors by their cost, and its ceiling is the score of someone who is "
            "told how the drop was spoilt and repairs all that left evidence."
        )
    if most := max((row.repeat for row in evaluation.episodes), default=0):
        sentences.append(f"A drop was played up to {most + 1} times, and its scores were averaged first.")
    sentences.append(
        "Means are over drops, with Student's 95% intervals, or a binomial bound where all scores are equal."
    )
    return " ".join(sentences)


def cost_per_episode(evaluation: Evaluation) -> dict[str, float]:
    return {row.agent: row.cost / row.episodes for row in evaluation.spending if row.cost is not None}


def scored_by(evaluation: Evaluation) -> str:
    """To follow the heading of scores that are means over all the tasks."""
    kinds = {row.checks_only for row in evaluation.by_task}
    return "" if True not in kinds else " (checks alone)" if len(kinds) == 1 else " (partly checks alone)"


def differences(evaluation: Evaluation) -> Listing:
    rows = [
        [
            f"{row.agent} − {row.other}",
            f"{row.mean:+.3f}",
            "{:+.3f} to {:+.3f}".format(*row.interval),
            f"{row.wins}–{row.losses}",
            "<0.001" if row.p_value < 0.001 else f"{row.p_value:.3f}",
        ]
        for row in evaluation.differences
    ]
    header = ["Pair", "Difference", "95% interval", "Won–lost", "p"]
    return Listing(f"Paired differences{scored_by(evaluation)}", header, rows)


def tasks(evaluation: Evaluation) -> Listing:
    known = ceilings(evaluation)
    rows = []
    for row in evaluation.by_task:
        score = f"{row.score:.3f} (checks alone)" if row.checks_only else f"{row.score:.3f}"
        rows.append([row.task, row.agent, score, "{:.3f} to {:.3f}".format(*row.interval)])
        if known:
            rows[-1].append(known.get(row.task, "–"))
    header = ["Task", "Agent", "Score", "95% interval"]
    return Listing("Means by task", [*header, "Ceiling"] if known else header, rows)


def repairs(evaluation: Evaluation) -> Listing:
    rows = []
    for row in evaluation.by_task:
        if not row.checks_only:
            figures = (row.error_drop, row.precision, row.recall, row.f1)
            rows.append([row.task, row.agent, *(f"{figure:.3f}" for figure in figures)])
    return Listing("Repairs by task", ["Task", "Agent", "Err. drop", "Prec.", "Recall", "F1"], rows)


def ceilings(evaluation: Evaluation) -> dict[str, str]:
    """For each expert task, the mean score that its evidence allows."""
    return {row.task: f"{row.ceiling:.3f}" for row in evaluation.by_task if row.ceiling is not None}


def sizes(evaluation: Evaluation) -> Listing:
    rows = {}
    for row in evaluation.by_task:
        if row.rows is not None:
            rows[row.task] = [row.task, str(row.drops), f"{row.rows:,}", str(row.max_steps)]
    return Listing("Tasks", ["Task", "Drops", "Mean rows", "Step budget"], list(rows.values()))


def faults(evaluation: Evaluation) -> Listing:
    agents = [row.name for row in evaluation.standings]
    rows = []
    for family, first in next(iter(evaluation.by_fault.values()), {}).items():
        recalls = [evaluation.by_fault[agent].get(family) for agent in agents]
        rows.append([family, str(first.dealt), *(f"{each.recall if each else 0:.2f}" for each in recalls)])
    return Listing("Recall by fault family", ["Family", "Dealt", *agents], rows)


def tokens(evaluation: Evaluation) -> Listing:
    rows = []
    for row in evaluation.spending:
        least = "≥ " if row.usage.uncounted else ""
        costs = ["–", "–"] if row.cost is None else [f"{row.cost:,.4f}", f"{row.cost / row.episodes:,.4f}"]
        counts = [f"{least}{count:,}" for count in (row.usage.input_tokens, row.usage.output_tokens)]
        rows.append([row.agent, str(row.episodes), f"{row.usage.calls:,}", *counts, *costs])
    return Listing(
        "Tokens and cost", ["Agent", "Episodes", "Calls", "In", "Out", "Cost", "Per episode"], rows
    )


def times(evaluation: Evaluation) -> Listing:
    rows = []
    for record in evaluation.agents:
        seconds = "–" if record.seconds is None else f"{record.seconds:,.2f}"
        modes = ", ".join(f"{mode} ({count})" for mode, count in record.modes.items())
        rows.append([record.agent, str(record.episodes), seconds, modes or "–", str(record.flagged)])
    return Listing("Time and mode", ["Agent", "Episodes", "Seconds each", "Mode", "With a warning"], rows)


def settings(evaluation: Evaluation) -> Listing:
    prices = {row.agent: row.price for row in evaluation.spending if row.price}
    rows = []
    for record in evaluation.agents:
        dates = " to ".join(dict.fromkeys(record.dates[:1] + record.dates[-1:]))
        for each in record.made_by:
            shown = dict(each.settings)
            if record.agent in prices:
                shown["price"] = "{:g} in and {:g} out".format(*prices[record.agent])
            rows.append([record.agent, *map(_listed, (shown, each.sources, each.versions)), dates or "–"])
    return Listing("Settings", ["Agent", "Settings", "Source files", "Versions", "Played"], rows)


def _listed(values: Mapping[str, str]) -> str:
    return listed([f"{name} {value}" for name, value in values.items()], 20) or "–"
