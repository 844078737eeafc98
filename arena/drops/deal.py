"""Dealing: from a task and a seed to a drop."""

from collections.abc import Sequence

from arena.checks.words import instructions
from arena.drops import pairs
from arena.drops.draft import Draft
from arena.drops.drop import Drop
from arena.drops.stream import Stream
from arena.drops.task import MAX_ROWS, TableSpec, Task
from arena.wire.brief import Brief, TableBrief
from arena.wire.cells import Cell
from arena.wire.errors import ArenaError
from arena.wire.records import TableRecord

_ATTEMPTS = 20


def deal(task: Task, seed: int, rows: int | None = None) -> Drop:
    """The drop for a seed. `rows` is how many rows are dealt, duplicates included."""
    return deal_together(task, [(seed, rows)])[0]


def deal_together(task: Task, wanted: Sequence[tuple[int, int | None]]) -> list[Drop]:
    """A drop for each `(seed, rows)`, none of which gives away the answers of another."""
    if any(rows is not None and not 1 <= rows <= MAX_ROWS for _, rows in wanted):
        raise ArenaError(f"`rows` must be from 1 to {MAX_ROWS:,}.")
    if task.pair is None:
        return [_generated(task, seed, rows or task.rows) for seed, rows in wanted]
    stream = Stream(task.id, task.version, wanted[0][0])
    shares = pairs.share_out(task.id, task.pair, [rows for _, rows in wanted], stream)
    return [
        _drop(task, seed, [pairs.record(task.tables[0].name, task.pair, share)])
        for (seed, _), share in zip(wanted, shares, strict=True)
    ]


def _generated(task: Task, seed: int, rows: int) -> Drop:
    for attempt in range(_ATTEMPTS):
        stream = Stream(task.id, task.version, seed, attempt)
        made: dict[str, list[Cell]] = {}
        drop = _drop(
            task, seed, [_table(task, table, rows, stream.fork(table.name), made) for table in task.tables]
        )
        if drop.has_errors():
            return drop
    raise ArenaError(f"Task {task.id} puts no errors into {rows} rows. Give it more rows, or more faults.")


def _table(
    task: Task, table: TableSpec, rows: int, stream: Stream, made: dict[str, list[Cell]]
) -> TableRecord:
    """Deal one table, and add its clean columns to `made` for the tables after it."""
    dealt = max(1, int(rows * table.scale + 0.5))
    faults = table.faults
    real = dealt - sum(fault.rows_added(dealt) for fault in faults)
    if real < 1:
        # Too few rows to hold both a real one and the added ones.
        real, faults = dealt, tuple(fault for fault in faults if not fault.rows_added(dealt))
    clean = dict(made)
    for column in table.columns:
        assert column.generate is not None
        clean[column.name] = column.generate.generate(real, stream.fork("column", column.name), clean)
        made[f"{table.name}.{column.name}"] = clean[column.name]
    draft = Draft(table.name, table.rules(), task.locale, clean)
    for index, fault in enumerate(faults):
        fault.inflict(draft, stream.fork("fault", index), dealt)
    return draft.finish(stream.fork("order"))


def _drop(task: Task, seed: int, records: list[TableRecord]) -> Drop:
    tables = tuple(map(_table_brief, task.tables, records))
    brief = Brief(
        description=task.description,
        instructions=instructions(tables, task.locale, as_written=task.pair is not None),
        compare="typed" if task.pair is None else "text",
        locale=task.locale,
        tables=tables,
    )
    return Drop(task.id, task.version, seed, task.max_steps, brief, records)


def _table_brief(table: TableSpec, record: TableRecord) -> TableBrief:
    floor = min(int(table.floor * len(record.origin)), max(record.origin) + 1)
    return TableBrief(name=table.name, min_rows=max(1, floor), columns=table.rules(), unique=table.unique)
