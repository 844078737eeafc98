"""`arena eval`: compare agents on the same drops."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from arena.cli.options import AGENT_HELP, Json, TaskFolders
from arena.cli.output import print_json, print_standings, print_table, say, showing_agent_faults

if TYPE_CHECKING:
    from arena.eval import Evaluation, TrialResult

app = Typer()


@app.command("eval")
def evaluate(
    agent: Annotated[list[str], Option(metavar="NAME", help=f"{AGENT_HELP} May be repeated.")],
    task: Annotated[list[str], Option(metavar="ID", help="A task, as ID or ID@VERSION. May be repeated.")],
    seeds: Annotated[int, Option(min=1, metavar="N", help="Play seeds 0 to N-1 of each task.")] = 20,
    tasks: TaskFolders = None,
    as_json: Json = False,
) -> None:
    """Rank agents on the same drops, in this process, with their recall by fault family."""
    from arena import eval as evaluations

    # What an agent prints must not get into the result.
    with redirect_stdout(sys.stderr), showing_agent_faults():
        evaluation = evaluations.evaluate(agent, task, seeds, folders=tasks or (), on_result=_show_progress)
    for fixed in dict.fromkeys(row.task for row in evaluation.by_task if row.drops < seeds):
        say(f"{fixed} is one fixed table, the same for every seed, so it counts as one drop.")
    if as_json:
        print_json(evaluation)
        return
    print_standings(evaluation)
    _print_tasks(evaluation)
    _print_faults(evaluation)


def _show_progress(result: "TrialResult", done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[KPlayed {done} of {total}" if done < total else "\r\x1b[K", end="", file=sys.stderr)


def _print_tasks(evaluation: "Evaluation") -> None:
    rows = [
        [
            row.task,
            row.agent,
            *(f"{figure:.3f}" for figure in (row.score, row.error_drop, row.precision, row.recall, row.f1)),
        ]
        for row in evaluation.by_task
    ]
    print_table("Means by task", ["Task", "Agent", "Score", "Err. drop", "Prec.", "Recall", "F1"], rows)


def _print_faults(evaluation: "Evaluation") -> None:
    agents = list(evaluation.by_fault)
    rows = [
        [family, str(each.dealt), *(f"{evaluation.by_fault[agent][family].recall:.2f}" for agent in agents)]
        for family, each in evaluation.by_fault[agents[0]].items()
    ]
    print_table("Recall by fault family", ["Family", "Dealt", *agents], rows)
