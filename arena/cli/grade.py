"""`arena grade`: the grade of a table that was cleaned elsewhere."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from unicodedata import normalize

from typer import Argument, Option

from arena.cli.input_files import reads_files
from arena.cli.options import Json
from arena.cli.output import print_json, print_table, say
from arena.table.files import ReadOptions
from arena.table.files.grid import counted, quoted

if TYPE_CHECKING:
    from arena.drops.tasks.spec import Sheet


@reads_files
def grade(
    dirty: Annotated[Path, Argument(help="The table before it was cleaned.")],
    repaired: Annotated[Path, Argument(help="The table after. Rows match by position.")],
    truth: Annotated[Path, Option(metavar="CLEAN", help="The table as it should be.")],
    as_json: Json = False,
    *,
    options: ReadOptions,
) -> None:
    """Grade a table that was cleaned elsewhere."""
    from arena.cli.aligned_files import read_aligned
    from arena.drops.deal import deal
    from arena.drops.importing import task_from_pair
    from arena.drops.tasks.spec import Pair
    from arena.referee import grading
    from arena.table.table import Table

    before, right, after = read_aligned([dirty, truth, repaired], options)
    drop = deal(task_from_pair("table", Pair(before, right)), 0)
    result = grading.grade(drop, drop.checklist.run({"table": Table.of("table", after.by_column())}))
    _show_what_broke(before, right, after)
    if as_json:
        print_json(result)
        return
    shares = ("score", "error_drop", "precision", "recall", "f1", "accuracy")
    rows = [[name, f"{getattr(result, name):.6f}"] for name in shares] + [
        ["wrong cells", str(result.cells_wrong)],
        ["changed", str(result.cells_changed)],
        ["repaired", str(result.cells_repaired)],
        ["broken", str(result.damage.cells_broken)],
    ]
    print_table("Grade", ["Measure", "Value"], rows)


def _show_what_broke(*sheets: "Sheet") -> None:
    """A tool that saves `100` as `100.0` breaks a whole column, and a bare score of 0 would not say why."""
    before, right, after = (sheet.by_column() for sheet in sheets)
    for name in before:
        cells = zip(before[name], right[name], after[name], strict=True)
        if broken := [(old, new) for old, true, new in cells if old == true != new]:
            old, new = (str(cell or "") for cell in broken[0])
            unseen = ", whose accents are stored in another way" if _look_alike(old, new) else ""
            count = counted(len(broken), "right cell")
            say(
                f"{name}: changed {count}, as {quoted(old)} to {quoted(new)}{unseen}; text must match exactly"
            )


def _look_alike(one: str, other: str) -> bool:
    return normalize("NFC", one) == normalize("NFC", other)
