"""What the file of an expert task must get right beyond the types of its keys."""

from collections.abc import Iterator

from msgspec import UNSET

from arena.drops.generate.worlds import evaluate_on
from arena.drops.tasks.expert_spec import MAX_EXPERT_ROWS
from arena.drops.tasks.packs import pack_problems
from arena.drops.tasks.spec import ColumnSpec, TableSpec, Task
from arena.wire.errors import ArenaError, unknown

Problems = Iterator[tuple[str, str]]

_EXPERT_KEYS = ("kinds", "evidence", "untold", "withheld")
_UNUSED_KEYS = ("habits", "trust", "units", "null_marks", "in_words", "if_invalid", "if_missing", "composed")


def expert_problems(task: Task) -> Problems:
    """Each mistake, as the key that it is at and what is wrong there."""
    if not task.sources:
        yield from _stray_keys(task)
        return
    if task.scoring != 2:
        yield "scoring", "A task with `sources` needs `scoring = 2`."
    if not task.packs:
        yield "packs", 'A task with `sources` needs a pack. The built-in one is `packs = ["builtin"]`.'
    elif not task.private and any(pack.private for pack in task.packs):
        yield "private", "A task with a private pack is private."
    for index, pack in enumerate(task.packs or ()):
        if pack.private:
            yield from ((f"packs[{index}].{key}", reason) for key, reason in pack_problems(pack))
    if task.rows > MAX_EXPERT_ROWS:
        yield "rows", f"An expert task has at most {MAX_EXPERT_ROWS:,} rows."
    if all(table.is_hidden for table in task.tables):
        yield "tables", "Every column of every table is hidden."
    added = (task.sources.source_column, task.sources.entered_column)
    if added[0] == added[1]:
        yield "sources", "`source_column` and `entered_column` must differ."
    for index, table in enumerate(task.tables):
        for key, reason in _table_problems(table, added):
            yield f"tables[{index}].{key}", reason


def _stray_keys(task: Task) -> Problems:
    reason = "Only an expert task, which has `[sources]`, takes this key."
    if task.packs is not UNSET:
        yield "packs", reason
    for index, table in enumerate(task.tables):
        if table.observed is not UNSET:
            yield f"tables[{index}].observed", reason
        for place, column in enumerate(table.columns):
            at = f"tables[{index}].columns[{place}]"
            yield from ((f"{at}.{key}", reason) for key in _EXPERT_KEYS if getattr(column, key))
            if column.tolerance is not None and task.scoring != 2:
                yield f"{at}.tolerance", "A tolerance needs `scoring = 2`."


def _table_problems(table: TableSpec, added: tuple[str, str]) -> Problems:
    if table.faults or table.pair or table.dirty:
        yield "faults", "An expert task takes its faults from its sources: no `faults`, `pair` or `dirty`."
    names = [column.name for column in table.columns]
    shown = [rule.name for rule in table.rules()]
    observing = table.observing
    wanted_shown = [name for event in observing.events for name in event.before]
    wanted = [name for event in observing.events for name in (*event.before.values(), event.per)]
    if observing.series:
        wanted_shown += [observing.series.along, *observing.series.within]
    yield from (("observed", unknown("column", name, shown)) for name in wanted_shown if name not in shown)
    for name in (*wanted, observing.entered_after):
        if name is not None and name not in names:
            yield "observed", unknown("column", name, names)
    for index, column in enumerate(table.columns):
        if column.name in added:
            yield f"columns[{index}].name", "The dealer adds a column of that name. Rename it in `[sources]`."
        for key, reason in _column_problems(column, names):
            yield f"columns[{index}].{key}", reason


def _column_problems(column: ColumnSpec, names: list[str]) -> Problems:
    yield from (
        (key, "An expert task has no use for this key.") for key in _UNUSED_KEYS if getattr(column, key)
    )
    for expression in column.evidence:
        try:
            evaluate_on(expression, {name: [None] for name in names}, 1)
        except ArenaError as error:
            yield "evidence", error.message
