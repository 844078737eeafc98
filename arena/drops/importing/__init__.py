"""Making a task from a real table: a dirty one with its truth, a clean one, or a dirty one alone."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import tomli_w
from msgspec.structs import asdict

from arena.drops.generate.faults import AnyFault
from arena.drops.importing.choose_faults import seeded_table
from arena.drops.importing.rules_from_majority import majority_rule
from arena.drops.importing.rules_from_truth import infer_rule
from arena.drops.tasks.loader import BUILT_IN_PACK
from arena.drops.tasks.spec import MAX_ROWS, TASK_ID, Pair, Sheet, TableSpec, Task, column_specs
from arena.drops.tasks.validation import problems
from arena.table.files.saving import save_files
from arena.wire.brief import ColumnRule
from arena.wire.errors import ArenaError, quoted
from arena.wire.records import FORMAT

_FLOOR = 0.9
_BYTES_A_STEP = 200_000


def aligned(sheet: Sheet, model: Sheet, name: str, model_name: str) -> Sheet:
    """`sheet` with the columns of `model`, matched by name and else by position. Rows match by position."""
    for what, count, wanted in (
        ("rows", len(sheet.rows), len(model.rows)),
        ("columns", len(sheet.columns), len(model.columns)),
    ):
        if count != wanted:
            raise ArenaError(f"{name} has {count} {what} and {model_name} has {wanted}: they must be equal.")
    free = list(range(len(sheet.columns)))
    places: dict[str, int] = {}
    for key in (str, _loosely, lambda _: ""):
        for column in model.columns:
            match = next((at for at in free if key(sheet.columns[at]) == key(column)), None)
            if column not in places and match is not None:
                places[column] = match
                free.remove(match)
    return Sheet(model.columns, [[row[places[column]] for column in model.columns] for row in sheet.rows])


def task_from_pair(task_id: str, pair: Pair, *, private: bool = True) -> Task:
    require_usable(task_id, pair.dirty)
    truth = pair.truth.by_column()
    rules = [infer_rule(name, truth[name], cells) for name, cells in pair.dirty.by_column().items()]
    table = TableSpec(name=task_id, columns=column_specs(rules), floor=_FLOOR, pair=pair)
    return _task(table, "A real table with real errors. Repair the wrong cells, and keep every row.", private)


def task_from_clean(task_id: str, sheet: Sheet, *, private: bool = True) -> Task:
    """A task whose truth is the table, and whose faults each seed deals anew."""
    require_usable(task_id, sheet)
    table = seeded_table(task_id, sheet, _FLOOR)
    if not table.faults:
        raise ArenaError("No rule holds throughout this table, so no fault in it could be repaired.")
    return _task(
        table, "A real table with faults dealt into it. Repair them, and keep every record.", private
    )


def task_from_dirty(
    task_id: str, sheet: Sheet, rules: Sequence[ColumnRule] | None = None, *, private: bool = False
) -> Task:
    """A task with no truth. Without `rules`, it has those that most of each column's values keep."""
    require_usable(task_id, sheet)
    if rules is None:
        rules = [majority_rule(name, cells) for name, cells in sheet.by_column().items()]
    table = TableSpec(name=task_id, columns=column_specs(rules), floor=_FLOOR, dirty=sheet)
    return _task(table, "A real table. Repair the cells that are wrong, and keep every record.", private)


def save_task(task: Task, folder: Path, pack_files: Sequence[Path] = ()) -> Path:
    """Write an imported task with its sheets, and with copies of the files of its own packs.

    A file that holds something else is never overwritten.
    """
    table = task.tables[0]
    assert table.sheet is not None
    sides = asdict(table.pair) if table.pair else {"clean" if table.clean else "dirty": table.sheet}
    names = {side: f"{task.id}.{side}.json" for side in sides}
    entry = {"name": table.name, "floor": table.floor, **({"pair": names} if table.pair else names)}
    if table.clean:
        entry |= {"unique": table.unique, "faults": list(map(_fault_entry, table.faults))}
    document = {
        "format": FORMAT,
        **{key: getattr(task, key) for key in ("id", "version", "description", "private", "max_steps")},
        "tables": [entry | {"columns": msgspec.to_builtins(table.rules())}],
    }
    packs = {f"{task.id}-{number}": file for number, file in enumerate(pack_files, 1)}
    if task.sources:
        document |= _expert_keys(task, entry, list(packs))
    path = folder / f"{task.id}.toml"
    # The task file goes last, so that an interrupted import leaves no task without its data.
    files = {folder / name: _sheet_json(sides[side]) for side, name in names.items()}
    try:
        files |= {folder / "packs" / f"{name}.toml": file.read_bytes() for name, file in packs.items()}
        files[path] = tomli_w.dumps(document).encode()
        for file, content in files.items():
            if file.exists() and file.read_bytes() != content:
                raise ArenaError(
                    f"{file} exists and holds something else. Choose another --id or --out, or remove it."
                )
    except OSError as error:
        raise ArenaError(f"Cannot write the task to {folder}: {error.strerror}.") from None
    save_files(files)
    return path


def _expert_keys(task: Task, entry: Mapping[str, object], own_packs: list[str]) -> dict[str, object]:
    table = task.tables[0]
    entry = {key: value for key, value in entry.items() if key != "faults"}
    return {
        **{key: getattr(task, key) for key in ("difficulty", "rows", "scoring")},
        "packs": [BUILT_IN_PACK, *own_packs],
        "sources": msgspec.to_builtins(task.sources),
        "tables": [entry | msgspec.to_builtins({"observed": table.observing, "columns": table.columns})],
    }


def require_usable(task_id: str, sheet: Sheet) -> None:
    """Raises `ArenaError` for an id, a size or column names that no task can have."""
    if not re.match(TASK_ID, task_id):
        raise ArenaError(
            f"A task id is up to 64 letters, digits, `_` and `-`, so {quoted(task_id)} cannot be one."
        )
    if not 1 <= len(sheet.rows) <= MAX_ROWS:
        raise ArenaError(f"A task has from 1 to {MAX_ROWS:,} rows, and this table has {len(sheet.rows):,}.")
    if not all(sheet.columns):
        raise ArenaError("Every column needs a name.")
    if repeated := [name for name, count in Counter(sheet.columns).items() if count > 1]:
        raise ArenaError(f"Two columns are named {repeated[0]!r}.")


def _task(table: TableSpec, description: str, private: bool) -> Task:
    assert table.sheet is not None
    # Room to read the table and to take several steps on every column.
    pages = max(len(table.sheet.rows) // 500, len(msgspec.json.encode(table.sheet)) // _BYTES_A_STEP)
    steps = min(10_000, 20 + 5 * len(table.columns) + pages)
    task = Task(id=table.name, description=description, private=private, max_steps=steps, tables=(table,))
    for _, reason in problems(task):
        raise ArenaError(reason)
    return task


def _fault_entry(fault: AnyFault) -> dict[str, object]:
    defaults = {field.name: field.default for field in msgspec.structs.fields(fault)}
    return {key: value for key, value in msgspec.to_builtins(fault).items() if value != defaults.get(key)}


def _loosely(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name


def _sheet_json(sheet: Sheet) -> bytes:
    """One row a line, so that a correction is easy to make and to see in a diff."""
    rows = b",\n".join(map(msgspec.json.encode, sheet.rows))
    return b'{"columns":%b,"rows":[\n%b\n]}\n' % (msgspec.json.encode(sheet.columns), rows)
