"""What a task file must get right beyond the types of its keys."""

from collections.abc import Iterator

from arena.drops.generate.worlds import Computed
from arena.drops.random_stream import Stream
from arena.drops.tasks.ambiguous_faults import fault_problems, relation_problems
from arena.drops.tasks.expert_validation import expert_problems
from arena.drops.tasks.real_rows import wrong_rows
from arena.drops.tasks.spec import MAX_ROWS, ColumnSpec, Sheet, TableSpec, Task
from arena.table.patterns import compile_pattern
from arena.table.ranges import range_problem
from arena.wire.cells import MAX_INTEGER_BITS
from arena.wire.errors import ArenaError, unknown

Problems = Iterator[tuple[str, str]]


def problems(task: Task) -> Problems:
    """Each mistake in a task, as the key that it is at and what is wrong there."""
    earlier: list[str] = []
    for index, table in enumerate(task.tables):
        at = f"tables[{index}]"
        if table.name in (other.name for other in task.tables[:index]):
            yield f"{at}.name", f"Two tables are named {table.name!r}."
        yield from _table(task, table, at)
        yield from _fixed(task, table, at) if table.sheet else _generators(table, at, earlier)
        earlier += [f"{table.name}.{column.name}" for column in table.columns]
    yield from expert_problems(task)


def _table(task: Task, table: TableSpec, at: str) -> Problems:
    rules = {rule.name: rule for rule in table.rules()}
    if not rules and not task.sources:
        yield f"{at}.columns", "Every column is hidden."
    for index, column in enumerate(table.columns):
        if column.name in (other.name for other in table.columns[:index]):
            yield f"{at}.columns[{index}].name", f"Two columns are named {column.name!r}."
        for key, problem in _column(task, column, list(rules)):
            yield f"{at}.columns[{index}].{key}", problem
    for index, names in enumerate(table.unique):
        yield from ((f"{at}.unique[{index}]", unknown("column", n, rules)) for n in names if n not in rules)
    made = [column.name for column in table.columns]
    for index, decoy in enumerate(table.decoys):
        strays = (name for name in decoy.touches() if name not in made)
        yield from ((f"{at}.decoys[{index}]", unknown("column", name, made)) for name in strays)
    unsound = list(relation_problems(task, table)) or fault_problems(table)
    yield from ((f"{at}.{key}", problem) for key, problem in unsound)


def _column(task: Task, column: ColumnSpec, siblings: list[str]) -> Problems:
    if column.pattern is not None:
        try:
            compile_pattern(column.pattern)
        except ArenaError as error:
            yield "pattern", error.message
    if problem := range_problem(column.min, column.max):
        yield "min", f"{problem}."
    if (column.if_missing == "default") != (column.default is not None):
        yield "default", '`default` and `if_missing = "default"` go together.'
    if column.if_missing in ("mean", "median") and column.type not in ("integer", "number"):
        yield "if_missing", f"A {column.if_missing} needs a `type` of integer or number."
    if column.generate and column.generate.blank and (column.required or column.if_missing):
        yield "generate.blank", "A cell cannot be rightly null in a column with `required` or `if_missing`."
    yield from (
        ("determined_by", unknown("column", n, siblings)) for n in column.determined_by if n not in siblings
    )
    if column.references is not None:
        known = {(table.name, rule.name) for table in task.tables for rule in table.rules()}
        if column.references not in known:
            yield "references", unknown("column", ".".join(column.references), sorted(map(".".join, known)))


def _generators(table: TableSpec, at: str, earlier: list[str]) -> Problems:
    made = list(earlier)
    for index, column in enumerate(table.columns):
        key, generator = f"{at}.columns[{index}].generate", column.generator()
        if generator is None:
            yield key, f"Column {column.name!r} needs a generator."
            continue
        try:
            inputs = generator.inputs()
            if isinstance(generator, Computed):
                generator.make(1, Stream(), {name: [None] for name in made})
        except ArenaError as error:
            yield key, error.message
            continue
        for name in (*inputs, *([generator.per] if generator.per is not None else [])):
            if name not in made:
                yield key, unknown("earlier column", name, made)
            elif name in earlier and not generator.reaches_other_tables(name):
                yield (
                    key,
                    f"Only a `reference` or a `join` can draw on another table's column, such as {name!r}.",
                )
        made.append(column.name)
    if sum(fault.share for fault in table.faults if fault.rows_added(1)) > 0.75:
        yield f"{at}.faults", "Added rows may make up at most 0.75 of a table."


def _fixed(task: Task, table: TableSpec, at: str) -> Problems:
    given = [key for key in ("pair", "clean", "dirty") if getattr(table, key) is not None]
    here = f"{at}.{given[0]}"
    if len(given) > 1:
        yield here, "Give only one of `pair`, `clean` and `dirty`."
    spoilt = table.faults or any(column.habits for column in table.columns)
    if len(task.tables) > 1 or table.decoys or (spoilt and not table.clean):
        yield (
            here,
            f"A task with a `{given[0]}` has one table and no {'decoys' if table.clean else 'faults'}.",
        )
    if table.clean and not spoilt and not task.sources:
        yield f"{at}.faults", "A clean table needs a fault, or there is nothing to repair."
    sheet = table.sheet
    assert sheet is not None
    sheets = {f"{here}.dirty": sheet, f"{here}.truth": table.pair.truth} if table.pair else {here: sheet}
    for key, each in sheets.items():
        yield from ((key, problem) for problem in _sheet(each, table, len(sheet.rows)))
    if table.pair and not wrong_rows(table.pair):
        yield here, "The dirty table equals the truth, so there is nothing to repair."


def _sheet(sheet: Sheet, table: TableSpec, rows: int) -> Iterator[str]:
    names = [column.name for column in table.columns]
    if sheet.columns != names or any(column.hidden for column in table.columns):
        yield f"Expected the task to list, and hide none of, the columns {sheet.columns}."
    if not 1 <= rows <= MAX_ROWS:
        yield f"A task has from 1 to {MAX_ROWS:,} rows, and this table has {rows:,}."
    if len(sheet.rows) != rows or any(len(row) != len(names) for row in sheet.rows):
        yield f"Expected {rows} rows of {len(names)} cells."
    if any(type(cell) is int and cell.bit_length() > MAX_INTEGER_BITS for row in sheet.rows for cell in row):
        yield "An integer is too large for a cell. Write it as text."
