"""Making a task from a real dirty table and its truth."""

import re
from pathlib import Path

import msgspec
import tomli_w

from arena.drops.inference import infer_rule
from arena.drops.task import MAX_ROWS, TASK_ID, ColumnSpec, Pair, Sheet, TableSpec, Task
from arena.drops.validation import problems
from arena.wire.errors import ArenaError
from arena.wire.records import FORMAT
from arena.wire.spelling import quoted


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
    if not re.match(TASK_ID, task_id):
        raise ArenaError(
            f"A task id is up to 64 letters, digits, `_` and `-`, so {quoted(task_id)} cannot be one."
        )
    if not 1 <= len(pair.dirty.rows) <= MAX_ROWS:
        raise ArenaError(
            f"A task has from 1 to {MAX_ROWS:,} rows, and this table has {len(pair.dirty.rows):,}."
        )
    if not all(pair.dirty.columns):
        raise ArenaError("Every column needs a name.")
    rules = [
        infer_rule(name, [row[at] for row in pair.truth.rows], [row[at] for row in pair.dirty.rows])
        for at, name in enumerate(pair.dirty.columns)
    ]
    columns = tuple(ColumnSpec(**msgspec.structs.asdict(rule)) for rule in rules)
    task = Task(
        id=task_id,
        description="A real table with real errors. Repair the wrong cells, and keep every row.",
        private=private,
        # Room to read the table and to take several steps on every column.
        max_steps=min(10_000, 20 + 5 * len(columns) + len(pair.dirty.rows) // 500),
        tables=(TableSpec(name=task_id, columns=columns, floor=0.9, pair=pair),),
    )
    for _, reason in problems(task):
        raise ArenaError(reason)
    return task


def save_task(task: Task, folder: Path) -> Path:
    """Write an imported task and its two sheets. A file that holds something else is never overwritten."""
    table = task.tables[0]
    assert table.pair is not None
    names = {side: f"{task.id}.{side}.json" for side in ("dirty", "truth")}
    document = {
        "format": FORMAT,
        **{key: getattr(task, key) for key in ("id", "version", "description", "private", "max_steps")},
        "tables": [
            {
                "name": table.name,
                "floor": table.floor,
                "pair": names,
                "columns": msgspec.to_builtins(table.rules()),
            }
        ],
    }
    path = folder / f"{task.id}.toml"
    # The task file goes last, so that an interrupted import leaves no task without its data.
    files = {
        folder / names["dirty"]: _sheet_json(table.pair.dirty),
        folder / names["truth"]: _sheet_json(table.pair.truth),
        path: tomli_w.dumps(document).encode(),
    }
    try:
        for file, content in files.items():
            if file.exists() and file.read_bytes() != content:
                raise ArenaError(
                    f"{file} exists and holds something else. Choose another --id or --out, or remove it."
                )
        folder.mkdir(parents=True, exist_ok=True)
        for file, content in files.items():
            partial = file.with_name(f".{file.name}.partial")
            partial.write_bytes(content)
            partial.replace(file)
    except OSError as error:
        raise ArenaError(f"Cannot write the task to {folder}: {error.strerror}.") from None
    return path


def _loosely(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name


def _sheet_json(sheet: Sheet) -> bytes:
    """One row a line, so that a correction is easy to make and to see in a diff."""
    rows = b",\n".join(map(msgspec.json.encode, sheet.rows))
    return b'{"columns":%b,"rows":[\n%b\n]}\n' % (msgspec.json.encode(sheet.columns), rows)
