"""`arena task ...`."""

from pathlib import Path
from typing import Annotated

from msgspec import UNSET
from typer import Argument, Exit, Option, Typer

from arena.cli.input_files import reads_files
from arena.cli.options import Json, TaskFolders
from arena.cli.output import print_json, print_table, say
from arena.cli.tournament.client import Host, hosts
from arena.table.files import ReadOptions
from arena.wire.hosting import TaskList
from arena.wire.observation import CHECKS_ONLY

app = Typer(name="task", help="List, make and check tasks.", no_args_is_help=True)

_MOST_SHOWN = 20


@app.command("list")
def list_tasks(tasks: TaskFolders = None, as_json: Json = False) -> None:
    """List the tasks on offer."""
    from arena.drops.tasks.catalogue import Catalogue

    infos = [task.info() for task in Catalogue(tasks or ()).newest()]
    if as_json:
        print_json(TaskList(infos))
        return
    rows = [[f"{i.id}@{i.version}", i.difficulty, i.profile, str(i.rows), str(i.max_steps)] for i in infos]
    print_table("Tasks", ["Task", "Difficulty", "Profile", "Rows", "Steps"], rows)
    for info in infos:
        if info.checks_only:
            print(f"{info.id} is for practice only, {CHECKS_ONLY}.")


@app.command("check")
def check_task(
    task: Annotated[str, Argument(metavar="ID", help="The task, as id or id@version.")],
    seeds: Annotated[int, Option(min=1, max=1_000_000, metavar="N", help="Check seeds 0 to N-1.")] = 20,
    rows: Annotated[
        int | None, Option(min=1, max=1_000_000, metavar="N", help="Deal this many rows.")
    ] = None,
    tasks: TaskFolders = None,
    as_json: Json = False,
) -> None:
    """Prove that a task is deterministic, and solvable from what an agent sees. Exits 1 if it is not.

    For an expert task: give its ceiling, and look for leaks of the truth through order, ids and frequency.
    """
    from arena.proof.check_task import prove_task

    proof = prove_task(task, seeds, tasks or (), rows)
    if as_json:
        print_json(proof)
    elif proof.passed and proof.checks_only:
        print(f"{proof.task} passes on seeds 0 to {seeds - 1}: deterministic, and {CHECKS_ONLY}.")
    elif proof.passed and proof.ceiling is not UNSET:
        print(f"{proof.task} passes on seeds 0 to {seeds - 1}: deterministic, and no leak was found.")
        print(
            f"Its ceiling is {proof.ceiling:.3f}, in at most {proof.most_steps} of {proof.max_steps} steps."
        )
    elif proof.passed:
        solved = (
            f"All {proof.errors_dealt:,} errors follow from their evidence, "
            f"in at most {proof.most_steps} of {proof.max_steps} steps."
        )
        print(f"{proof.task} passes on seeds 0 to {seeds - 1}: deterministic, and its truth scores 1.")
        print(
            solved if proof.solvability_checked else "An imported pair is exempt from the solvability proof."
        )
    else:
        for failure in proof.failures[:_MOST_SHOWN]:
            say(str(failure))
        more = f" The first {_MOST_SHOWN} are above." if proof.failure_count > _MOST_SHOWN else ""
        print(f"{proof.task} fails on seeds 0 to {seeds - 1}. Failures: {proof.failure_count:,}.{more}")
    if not proof.passed:
        raise Exit(1)


@app.command("import")
@reads_files
def import_task(
    file: Annotated[Path, Argument(help="A clean table; or a dirty one, with --truth or --no-truth.")],
    task_id: Annotated[str, Option("--id", metavar="ID", help="The new task's id.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to write it; give this to --tasks.")],
    truth: Annotated[Path | None, Option(metavar="CLEAN", help="The same rows as they should be.")] = None,
    no_truth: Annotated[
        bool, Option("--no-truth", help="Nobody knows the right values: practice only, scored by checks.")
    ] = False,
    public: Annotated[
        bool, Option("--public", help="Let anyone practise it, and so learn its truth.")
    ] = False,
    expert: Annotated[
        bool, Option("--expert", help="Hide the clean table behind sources that copy, lag and have habits.")
    ] = False,
    pack: Annotated[
        list[Path] | None, Option(metavar="FILE", help="With --expert: a pack of your own changes.")
    ] = None,
    *,
    options: ReadOptions,
) -> None:
    """Make a task from your own table. A clean one gets seeded faults dealt into it."""
    from arena.cli.aligned_files import read_aligned
    from arena.drops.importing import save_task
    from arena.drops.importing.from_files import import_sheets
    from arena.drops.tasks.loader import load_pack

    sheets = read_aligned([file] if truth is None else [file, truth], options)
    packs = list(map(load_pack, pack or ()))
    task, summary = import_sheets(
        task_id, str(file), sheets, say, no_truth=no_truth, public=public, expert=expert, packs=packs
    )
    print(f"Wrote {save_task(task, out, pack or ())}: {summary}.")
    if no_truth:
        print(f"It is for practice only, {CHECKS_ONLY}. A server that has it shows its rows to any player.")


@app.command()
@hosts
def upload(
    task: Annotated[str, Argument(metavar="ID", help="A task in one of the --tasks folders.")],
    tasks: TaskFolders = None,
    *,
    host: Host,
) -> None:
    """Give a task to a running server. Every worker then has it, for good."""
    from arena.drops.tasks.catalogue import Catalogue

    info = host.upload(Catalogue(tasks or ()).get(task))
    print(f"The server has {info.id}@{info.version}, {'private' if info.private else 'public'}.")
