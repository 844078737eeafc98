"""`arena eval`: compare agents on the same drops."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, Typer

from arena.cli.agent_runs import interrupting_on_signals
from arena.cli.evaluation_options import (
    Key,
    PriceFlags,
    Seeds,
    SuiteName,
    Tasks,
    print_evaluation,
    read_prices,
    say_caveats,
)
from arena.cli.options import AGENT_HELP, Json, TaskFolders
from arena.cli.output import print_json, say, showing_agent_faults
from arena.wire.errors import ArenaError

if TYPE_CHECKING:
    from arena.eval import Evaluation

app = Typer()


@app.command("eval")
def evaluate(
    agent: Annotated[list[str], Option(metavar="NAME", help=f"{AGENT_HELP} May be repeated.")],
    name: Annotated[
        list[str] | None, Option("--name", metavar="NAME", help="What to call each --agent, in their order.")
    ] = None,
    task: Tasks = None,
    suite: SuiteName = None,
    seeds: Seeds = None,
    key: Key = None,
    repeats: Annotated[int, Option(min=1, max=1000, metavar="N", help="Play each drop N times.")] = 1,
    jobs: Annotated[int, Option(min=1, max=256, metavar="N", help="Play N episodes at once.")] = 4,
    out: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Keep the results, transcripts and an HTML report here, and resume."),
    ] = None,
    price: PriceFlags = None,
    tasks: TaskFolders = None,
    as_json: Json = False,
) -> None:
    """Rank agents and models on the same drops, with paired intervals, recall by fault family and cost."""
    from arena import eval as evaluations

    agents, prices = _named(agent, name), read_prices(price)
    again = (
        f"Run the same command again to resume from {out}." if out else "With --out, a run can be resumed."
    )
    try:
        # What an agent prints must not get into the result.
        with (
            redirect_stdout(sys.stderr),
            showing_agent_faults(),
            interrupting_on_signals(),
            _progress() as show,
        ):
            evaluation = evaluations.evaluate(
                agents,
                task or (),
                seeds,
                suite=suite,
                key=key,
                repeats=repeats,
                folders=tasks or (),
                jobs=jobs,
                out=out,
                prices=prices,
                on_progress=show,
            )
    except KeyboardInterrupt:
        say(f"Interrupted. {again}")
        raise Exit(130) from None
    (print_json if as_json else print_evaluation)(evaluation)
    for task_name in _fixed_tables(evaluation, seeds):
        say(f"{task_name} is one fixed table, the same for every seed, so it counts as one drop.")
    say_caveats(evaluation)
    if out:
        say(f"The report is {out / 'report.html'}")
    if not evaluation.final:
        raise ArenaError(f"A provider failed, so the evaluation is incomplete. {again}")
    for record in evaluation.agents:
        if record.failed == record.episodes:
            raise ArenaError(f"{record.agent} failed on every drop.")


def _named(agents: list[str], names: list[str] | None) -> dict[str, str]:
    if names and not len(set(names)) == len(names) == len(agents):
        raise ArenaError(f"Give each of the {len(agents)} agents a --name of its own, or give none.")
    return dict(zip(names or agents, agents, strict=True))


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


def _fixed_tables(evaluation: "Evaluation", seeds: int | None) -> list[str]:
    """The tasks that had one drop, though more were asked for."""
    suite = evaluation.conditions.suite
    if seeds == 1 or (suite and suite.seeds == 1):
        return []
    drops = Counter(task for task, _ in dict.fromkeys((row.task, row.seed) for row in evaluation.episodes))
    return [task for task, count in drops.items() if count == 1]
