"""From the files that a host gave to a task, for `arena task import` and the server alike."""

from collections.abc import Callable, Sequence

from arena.drops.deal import deal
from arena.drops.importing import aligned, task_from_clean, task_from_dirty, task_from_pair
from arena.drops.importing.expert import expert_task, trial_ceiling
from arena.drops.importing.rules_from_majority import signs_of_dirt
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.packs import Pack
from arena.drops.tasks.spec import Pair, Sheet, Task
from arena.table.files import Grid
from arena.table.files.grid import listed, quoted
from arena.wire.errors import ArenaError

# Is given each remark for the host.
Note = Callable[[str], None]

_MOST_SIGNS = 20


def import_sheets(
    task_id: str,
    name: str,
    sheets: Sequence[Sheet],
    note: Note,
    *,
    no_truth: bool,
    public: bool,
    expert: bool,
    packs: Sequence[Pack] = (),
) -> tuple[Task, str]:
    """The task, and its size and errors in words. `sheets` are the file `name` and, if given, its truth.

    Raises `ArenaError` if no task can be made of them.
    """
    if expert and (len(sheets) > 1 or no_truth):
        raise ArenaError("--expert takes one clean table, so it goes with neither --truth nor --no-truth.")
    if packs and not expert:
        raise ArenaError("--pack goes with --expert.")
    if len(sheets) > 1 and no_truth:
        raise ArenaError("Give --truth or --no-truth, not both.")
    if any(task.id == task_id for task in Catalogue().newest()):
        raise ArenaError(f"{task_id} is the id of a built-in task. Choose another --id.")
    if len(sheets) > 1:
        task = task_from_pair(task_id, Pair(*sheets), private=not public)
    elif no_truth:
        task = task_from_dirty(task_id, sheets[0])
    else:
        _warn_if_dirty(name, sheets[0], note)
        if expert:
            task = expert_task(task_id, sheets[0], packs, private=not public)
        else:
            task = task_from_clean(task_id, sheets[0], private=not public)
    size = f"{len(sheets[0].rows)} rows, {len(sheets[0].columns)} columns"
    return task, f"{size}, {_errors_in_words(task, note)}, {'private' if task.private else 'public'}"


def align_grids(
    names: Sequence[str], grids: Sequence[Grid], note: Note, with_empty_rows: Callable[[], Sequence[Grid]]
) -> list[Sheet]:
    """Each file with the columns of the first. Notes where it had to match columns of different names.

    Raises `ArenaError` if the rows would not line up. `with_empty_rows` reads the files again with their
    empty rows kept, to try that before advising it.
    """
    if len({tuple(grid.gaps) for grid in grids if grid.gaps}) > 1 or _differ_by_empty_rows(grids):
        message = "The files have empty rows in different places, so skipping them would misalign the rest."
        if len({len(grid.rows) for grid in with_empty_rows()}) == 1:
            message += " Add --empty-rows keep to match them row for row."
        raise ArenaError(message)
    first, *others = [Sheet(grid.columns, [list(row) for row in grid.rows]) for grid in grids]
    sheets = [first]
    for name, sheet in zip(names[1:], others, strict=True):
        if set(first.columns) < set(sheet.columns):
            extra = listed([quoted(each) for each in sheet.columns if each not in first.columns])
            note(f"{name}: skipped the columns that {names[0]} does not have: {extra}")
            places = list(map(sheet.columns.index, first.columns))
            sheet = Sheet(first.columns, [[row[at] for at in places] for row in sheet.rows])
        sheets.append(aligned(sheet, first, name, names[0]))
        if renamed := len(set(sheet.columns) - set(first.columns)):
            note(f"{name}: {renamed} headers differ from {names[0]}; matched by likeness or position")
    return sheets


def _differ_by_empty_rows(grids: Sequence[Grid]) -> bool:
    heights_with_gaps = {len(grid.rows) + len(grid.gaps) for grid in grids}
    return len(heights_with_gaps) == 1 and len({len(grid.rows) for grid in grids}) > 1


def _warn_if_dirty(name: str, sheet: Sheet, note: Note) -> None:
    signs = list(signs_of_dirt(sheet))
    for sign in signs[:_MOST_SIGNS]:
        note(f"{name}: {sign}")
    if signs:
        note(
            f"{name} may not be clean. It is taken as the truth, so an agent that mends these cells loses "
            "score. Mend them first, or import it with --truth or --no-truth."
        )


def _errors_in_words(task: Task, note: Note) -> str:
    if task.sources:
        return f"an expert task with a ceiling of {trial_ceiling(task, note):.2f}"
    drop = deal(task, 0)
    if task.checks_only:
        if not drop.report.failing:
            raise ArenaError(
                "This table keeps every rule that most of its values do, so no check would fail. "
                "If it is clean, import it without --no-truth."
            )
        return f"{drop.report.failing} of {len(drop.report.statuses)} checks failing"
    errors = round(drop.cost(drop.tables))
    if task.deals_faults:
        return f"{errors} errors on seed 0 ({', '.join(sorted(drop.errors_by_family()))})"
    return f"{errors} wrong cells"
