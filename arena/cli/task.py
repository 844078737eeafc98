"""`arena task ...`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from arena.cli.options import Json, TaskFolders
from arena.cli.output import print_json, print_table
from arena.cli.reading import reads_files
from arena.table.files import ReadOptions
from arena.wire.errors import ArenaError
from arena.wire.hosting import TaskList

app = Typer(name="task", help="List and make tasks.", no_args_is_help=True)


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
