"""`arena folder`: deal drops into folders, and grade them once they have been edited."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from arena.cli.evaluation_options import Key, Seeds, SuiteName, Tasks
from arena.cli.options import Json, TaskFolders
from arena.cli.output import print_json, print_table, say
from arena.table.files import printable
from arena.wire.errors import ArenaError

app = Typer(name="folder", help="Deal drops into folders of CSV files, and grade them.", no_args_is_help=True)


@app.command()
def deal(
    out: Annotated[Path, Option(metavar="FOLDER", help="A new folder, which gets one folder for each drop.")],
    task: Tasks = None,
    suite: SuiteName = None,
    seeds: Seeds = None,
    key: Key = None,
    tasks: TaskFolders = None,
) -> None:
    """Write each drop as a folder with its brief and its tables, and print the folders."""
    from arena.drops.tasks.catalogue import Catalogue
    from arena.eval.by_hand import deal_folders
    from arena.eval.suites import choose_drops

    chosen, conditions = choose_drops(suite, task or (), seeds, key)
    for folder in deal_folders(out, chosen, conditions, Catalogue(tasks or ()), key):
        print(printable(str(folder)))
    say(f"Edit the CSV files in place, then run: arena folder grade {out}")


@app.command()
def grade(
    folder: Annotated[Path, Argument(help="The --out of `arena folder deal`, or one drop's folder in it.")],
    key: Key = None,
    tasks: TaskFolders = None,
    as_json: Json = False,
) -> None:
    """Grade drop folders as they stand. They are not changed."""
    from arena.drops.tasks.catalogue import Catalogue
    from arena.eval import summarise, tables
    from arena.eval.by_hand import grade_folders

    results, conditions = grade_folders(folder, Catalogue(tasks or ()), key)
    evaluation = summarise(list(results.values()), conditions=conditions)
    if as_json:
        print_json(evaluation)
    else:
        rows = [
            [
                name,
                f"{result.grade.score:.3f}",
                f"{result.grade.error_drop:.3f}",
                "yes" if result.failure else "",
            ]
            for name, result in results.items()
        ]
        print_table(f"Drops{tables.scored_by(evaluation)}", ["Folder", "Score", "Err. drop", "Failed"], rows)
        mean = evaluation.standings[0]
        print("Mean score {:.3f}, 95% interval {:.3f} to {:.3f}.".format(mean.score, *mean.interval))
    failures = [f"{name}: {result.failure}" for name, result in results.items() if result.failure]
    for failure in failures:
        say(failure)
    if failures:
        raise ArenaError(f"{len(failures)} of {len(results)} folders could not be read, and score 0.")
