"""`arena eval`: compare agents on the same drops."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, Typer

from arena.cli.options import AGENT_HELP, Json, TaskFolders
from arena.cli.output import print_json, print_standings, print_table, say, showing_agent_faults
from arena.wire.errors import ArenaError

if TYPE_CHECKING:
    from arena.eval import Evaluation

app = Typer()


@app.command("eval")
def evaluate(
    agent: Annotated[list[str], Option(metavar="NAME", help=f"{AGENT_HELP} May be repeated.")],
    task: Annotated[list[str], Option(metavar="ID", help="A task, as ID or ID@VERSION. May be repeated.")],
    seeds: Annotated[int, Option(min=1, metavar="N", help="Play seeds 0 to N-1 of each task.")] = 20,
    jobs: Annotated[int, Option(min=1, max=256, metavar="N", help="Play N episodes at once.")] = 4,
    out: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Keep the results, transcripts and an HTML report here, and resume."),
    ] = None,
    price: Annotated[
        list[str] | None,
        Option(metavar="MODEL=IN,OUT", help="A million input and output tokens' price. May be repeated."),
    ] = None,
    tasks: TaskFolders = None,
    as_json: Json = False,
) -> None:
    """Rank agents and models on the same drops, with paired intervals, recall by fault family and cost."""
    from arena import eval as evaluations
    from arena.eval.tables import caveats

    prices = dict(map(_read_price, price or ()))
    again = (
        f"Run the same command again to resume from {out}." if out else "With --out, a run can be resumed."
    )
    try:
        # What an agent prints must not get into the result.
        with redirect_stdout(sys.stderr), showing_agent_faults(), _progress() as show:
            evaluation = evaluations.evaluate(
                agent, task, seeds, folders=tasks or (), jobs=jobs, out=out, prices=prices, on_progress=show
            )
    except KeyboardInterrupt:
        say(f"Interrupted. {again}")
        raise Exit(130) from None
    (print_json if as_json else _print_evaluation)(evaluation)
    for note in (*_fixed_tables(evaluation, seeds), *caveats(evaluation)):
        say(note)
    if out:
        say(f"The report is {out / 'report.html'}")
    if not evaluation.final:
        raise ArenaError(f"A provider failed, so the evaluation is incomplete. {again}")


def _read_price(text: str) -> tuple[str, tuple[float, float]]:
    name, _, figures = text.rpartition("=")
    try:
        of_input, of_output = map(float, figures.split(","))
    except ValueError:
        name = ""
    if not name:
        raise ArenaError(f"--price {text} should look like my-model=0.15,0.60.")
    return name, (of_input, of_output)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. A log gets a line for each tenth instead."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    live = sys.stderr.isatty()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not live)
    episodes = bar.add_task("Episodes", total=None)

    def show(done: int, total: int) -> None:
        if bar.tasks[0].total is None and done:
            say(f"Resuming: {done} of {total} episodes are done.")
        elif not live and done and done * 10 // total > (done - 1) * 10 // total:
            say(f"[{'#' * (done * 10 // total):<10}] {done}/{total} episodes")
        bar.update(episodes, completed=done, total=total)

    with bar if live else nullcontext():
        yield show


def _fixed_tables(evaluation: "Evaluation", seeds: int) -> list[str]:
    drops = Counter((row.task, row.agent) for row in evaluation.episodes)
    fixed = dict.fromkeys(task for (task, _), count in drops.items() if count < seeds)
    return [
        f"{task} is one fixed table, the same for every seed, so it counts as one drop." for task in fixed
    ]


def _print_evaluation(evaluation: "Evaluation") -> None:
    from arena.eval import tables

    if evaluation.standings:
        print_standings(evaluation, tables.scored_by(evaluation))
    for table in (tables.differences, tables.tasks, tables.faults, tables.tokens):
        if (listing := table(evaluation)).rows:
            print_table(listing.title, listing.header, listing.rows)
