"""An evaluation in words and tables, for a terminal and for the report alike."""

from collections import Counter

from msgspec import Struct

from arena.eval.summary import Evaluation
from arena.wire.observation import CHECKS_ONLY


class Listing(Struct, frozen=True):
    title: str
    header: list[str]
    rows: list[list[str]]


def caveats(evaluation: Evaluation) -> list[str]:
    """What a reader must know before trusting a score."""
    episodes = evaluation.episodes
    failed = Counter(row.agent for row in episodes if row.error)
    reasons = {row.agent: row.error for row in episodes if row.error}
    planned = Counter(row.agent for row in episodes)
    notes = [
        f"{agent} has no score on {count} of {planned[agent]} drops"
        f"{', and is not ranked' if count == planned[agent] else ''}. {reasons[agent]}"
        for agent, count in failed.items()
    ]
    if failed and len(evaluation.drops) < (drops := max(planned.values())):
        notes.append(
            f"The ranking covers {len(evaluation.drops)} of {drops} drops: those that all in it finished."
        )
    return notes + [
        f"{task} is {CHECKS_ONLY}. Valid nonsense can pass checks."
        for task in dict.fromkeys(row.task for row in episodes if row.checks_only)
    ]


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
    rows = []
    for row in evaluation.by_task:
        score, *rest = (
            f"{each:.3f}" for each in (row.score, row.error_drop, row.precision, row.recall, row.f1)
        )
        figures = [f"{score} (checks alone)", *["–"] * len(rest)] if row.checks_only else [score, *rest]
        rows.append([row.task, row.agent, *figures])
    return Listing("Means by task", ["Task", "Agent", "Score", "Err. drop", "Prec.", "Recall", "F1"], rows)


def faults(evaluation: Evaluation) -> Listing:
    agents = [row.name for row in evaluation.standings]
    rows = [
        [family, str(each.dealt), *(f"{evaluation.by_fault[agent][family].recall:.2f}" for agent in agents)]
        for family, each in next(iter(evaluation.by_fault.values()), {}).items()
    ]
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
