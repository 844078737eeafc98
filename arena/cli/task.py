"""`arena task ...`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import UNSET
from typer import Argument, Exit, Option, Typer

from arena.cli.input_files import reads_files
from arena.cli.options import Json, TaskFolders
from arena.cli.output import print_json, print_table, say
from arena.cli.tournament.client import Host, hosts
from arena.table.files import ReadOptions
from arena.wire.errors import ArenaError
from arena.wire.hosting import TaskList
from arena.wire.observation import CHECKS_ONLY

if TYPE_CHECKING:
    from arena.drops.tasks.spec import Sheet, Task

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
    from arena.drops import importing
    from arena.drops.importing.expert import expert_task
    from arena.drops.tasks.catalogue import Catalogue
    from arena.drops.tasks.loader import load_pack
    from arena.drops.tasks.spec import Pair

    if expert and (truth is not None or no_truth):
        raise ArenaError("--expert takes one clean table, so it goes with neither --truth nor --no-truth.")
    if pack and not expert:
        raise ArenaError("--pack goes with --expert.")
    if truth is not None and no_truth:
        raise ArenaError("Give --truth or --no-truth, not both.")
    if any(task.id == task_id for task in Catalogue().newest()):
        raise ArenaError(f"{task_id} is the id of a built-in task. Choose another --id.")
    sheets = read_aligned([file] if truth is None else [file, truth], options)
    if truth is not None:
        task = importing.task_from_pair(task_id, Pair(*sheets), private=not public)
    elif no_truth:
        task = importing.task_from_dirty(task_id, sheets[0])
    else:
        _warn_if_dirty(file, sheets[0])
        if expert:
            task = expert_task(task_id, sheets[0], list(map(load_pack, pack or ())), private=not public)
        else:
            task = importing.task_from_clean(task_id, sheets[0], private=not public)
    errors = _errors_in_words(task)
    path = importing.save_task(task, out, pack or ())
    size = f"{len(sheets[0].rows)} rows, {len(sheets[0].columns)} columns"
    print(f"Wrote {path}: {size}, {errors}, {'private' if task.private else 'public'}.")
    if no_truth:
        print(f"It is for practice only, {CHECKS_ONLY}. A server that has it shows its rows to any player.")


def _warn_if_dirty(file: Path, sheet: "Sheet") -> None:
    from arena.drops.importing.rules_from_majority import signs_of_dirt

    signs = list(signs_of_dirt(sheet))
    for sign in signs[:_MOST_SHOWN]:
        say(f"{file}: {sign}")
    if signs:
        say(
            f"{file} may not be clean. It is taken as the truth, so an agent that mends these cells loses "
            "score. Mend them first, or import it with --truth or --no-truth."
        )


def _errors_in_words(task: "Task") -> str:
    from arena.drops.deal import deal
    from arena.drops.importing.expert import trial_ceiling
    from arena.referee.grading import count_errors

    if task.sources:
        return f"an expert task with a ceiling of {trial_ceiling(task, say):.2f}"
    drop = deal(task, 0)
    if task.checks_only:
        if not drop.report.failing:
            raise ArenaError(
                "This table keeps every rule that most of its values do, so no check would fail. "
                "If it is clean, import it without --no-truth."
            )
        return f"{drop.report.failing} of {len(drop.report.statuses)} checks failing"
    errors = count_errors(drop, drop.tables)
    if task.deals_faults:
        return f"{errors} errors on seed 0 ({', '.join(sorted(drop.errors_by_family()))})"
    return f"{errors} wrong cells"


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
