"""`arena task ...`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from arena.cli.options import Json, TaskFolders
from arena.cli.output import print_json, print_table, say
from arena.cli.reading import reads_files
from arena.table.files import ReadOptions
from arena.wire.errors import ArenaError
from arena.wire.hosting import TaskList

app = Typer(name="task", help="List, make and check tasks.", no_args_is_help=True)

_MOST_SHOWN = 20


@app.command("list")
def list_tasks(tasks: TaskFolders = None, as_json: Json = False) -> None:
    """List the tasks on offer."""
    from arena.drops.catalogue import Catalogue

    infos = [task.info() for task in Catalogue(tasks or ()).newest()]
    if as_json:
        print_json(TaskList(infos))
        return
    rows = [[f"{i.id}@{i.version}", i.difficulty, i.profile, str(i.rows), str(i.max_steps)] for i in infos]
    print_table("Tasks", ["Task", "Difficulty", "Profile", "Rows", "Steps"], rows)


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
    """Prove that a task is deterministic, and solvable from what an agent sees. Exits 1 if it is not."""
    from arena.proof.tasks import prove_task

    proof = prove_task(task, seeds, tasks or (), rows)
    if as_json:
        print_json(proof)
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
    dirty: Annotated[Path, Argument(help="The dirty table.")],
    truth: Annotated[Path, Option(metavar="CLEAN", help="The same rows as they should be.")],
    task_id: Annotated[str, Option("--id", metavar="ID", help="The new task's id.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to write it; give this to --tasks.")],
    public: Annotated[
        bool, Option("--public", help="Let anyone practise it, and so learn its truth.")
    ] = False,
    *,
    options: ReadOptions,
) -> None:
    """Make a task from a real dirty table and its truth."""
    from arena.cli.sheets import read_aligned
    from arena.drops.catalogue import Catalogue
    from arena.drops.deal import deal
    from arena.drops.importing import save_task, task_from_pair
    from arena.drops.task import Pair
    from arena.referee.grading import count_errors

    if any(task.id == task_id for task in Catalogue().newest()):
        raise ArenaError(f"{task_id} is the id of a built-in task. Choose another --id.")
    pair = Pair(*read_aligned([dirty, truth], options))
    task = task_from_pair(task_id, pair, private=not public)
    drop = deal(task, 0)
    path = save_task(task, out)
    size = f"{len(pair.dirty.rows)} rows, {len(pair.dirty.columns)} columns"
    wrong = count_errors(drop, drop.tables)
    print(f"Wrote {path}: {size}, {wrong} wrong cells, {'public' if public else 'private'}.")
