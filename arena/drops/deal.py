"""Dealing: from a task and a seed to a drop."""

from collections.abc import Container, Sequence, Set

from msgspec import Struct
from msgspec.structs import replace

from arena.checks.report import Checklist
from arena.drops.briefs import brief_of, layout_of
from arena.drops.column_rules import Rule
from arena.drops.drop import Drop
from arena.drops.expert.habits import Habit
from arena.drops.expert.observing import observe, unevenness
from arena.drops.expert.world import make_world
from arena.drops.generate.draft import Draft
from arena.drops.generate.faults import AnyFault
from arena.drops.generate.faults.by_source import inflict_habits
from arena.drops.generate.faults.rows import Conflicts
from arena.drops.random_stream import Stream
from arena.drops.tasks import real_rows
from arena.drops.tasks.expert_spec import MAX_EXPERT_ROWS
from arena.drops.tasks.loader import variant_of
from arena.drops.tasks.spec import MAX_ROWS, Pair, TableSpec, Task
from arena.drops.text_values import text_in, value_in
from arena.wire.cells import Cell
from arena.wire.errors import ArenaError
from arena.wire.records import ColumnRecord, TableRecord

_ATTEMPTS = 20
# Habits are dealt to fit the limits, so a second attempt is rare, and each may take seconds.
_EXPERT_ATTEMPTS = 5


class UnevenDrop(ArenaError):
    """No attempt at an expert drop kept each family and each habit within its share of the cost."""


class DropWithRules(Struct, frozen=True):
    """A generated drop, with each table's full rules."""

    drop: Drop
    rules: dict[str, tuple[Rule, ...]]


def deal(task: Task, seed: int, rows: int | None = None) -> Drop:
    """The drop for a seed. `rows` counts duplicates too, but for those added to a clean table's rows."""
    return deal_together(task, [(seed, rows)])[0]


def deal_together(task: Task, wanted: Sequence[tuple[int, int | None]]) -> list[Drop]:
    """A drop for each `(seed, rows)`, none of which gives away the answers of another."""
    if any(rows is not None and not 1 <= rows <= MAX_ROWS for _, rows in wanted):
        raise ArenaError(f"`rows` must be from 1 to {MAX_ROWS:,}.")
    if task.sources and not task.is_fixed:
        return [_deal_expert(task, seed, rows or task.rows, None)[0] for seed, rows in wanted]
    if not task.is_fixed:
        return [_deal_faults(task, seed, rows, None)[0] for seed, rows in wanted]
    shares = zip((seed for seed, _ in wanted), share_rows(task, wanted), strict=True)
    return [deal_share(task, seed, share) for seed, share in shares]


def deal_share(task: Task, seed: int, share: Sequence[int]) -> Drop:
    """The drop that shows these of a fixed table's `records`, and no others."""
    if task.sources:
        # A host's sparse table often needs more attempts, and a tournament must not fail on one seed.
        return _deal_expert(task, seed, len(share), share, _ATTEMPTS)[0]
    if task.deals_faults:
        return _deal_faults(task, seed, len(share), share)[0]
    return _real_drop(task, seed, share)


def deal_with_rules(task: Task, seed: int, rows: int | None = None) -> DropWithRules:
    """Deal a task that `deals_faults`, and is no expert task."""
    share = share_rows(task, [(seed, rows)])[0] if task.is_fixed else None
    drop, variant = _deal_faults(task, seed, rows if share is None else len(share), share)
    return DropWithRules(drop, {table.name: table.full_rules() for table in variant.tables})


def deal_with_habits(task: Task, seed: int, rows: int | None = None) -> tuple[Drop, list[Habit]]:
    """Deal an expert task. Raises `UnevenDrop` after fewer attempts than `deal` makes on a host's table."""
    share = share_rows(task, [(seed, rows)])[0] if task.is_fixed else None
    return _deal_expert(task, seed, (rows or task.rows) if share is None else len(share), share)


def share_rows(
    task: Task, wanted: Sequence[tuple[int, int | None]], excluded: Set[int] = frozenset()
) -> list[list[int]]:
    """Which of a fixed table's `records` each `(seed, rows)` takes. Raises `ArenaError` if they run out."""
    sizes, total = [rows for _, rows in wanted], task.info().rows
    if task.sources and sum(size or task.rows for size in sizes) <= total - len(excluded):
        sizes = [size or task.rows for size in sizes]
    wrong: Container[int] = real_rows.wrong_rows(task.pair) if task.pair else range(total)
    if task.checks_only and sizes != [None]:
        whole = _real_drop(task, 0, range(total))
        wrong = {row for check in whole.checklist.checks for row in check.failing(whole.tables).tolist()}
    order = Stream(task.id, task.version, wanted[0][0]).shuffled(range(total))
    return real_rows.share_out(task.id, [row for row in order if row not in excluded], wrong, sizes)


def _real_drop(task: Task, seed: int, share: Sequence[int]) -> Drop:
    table = task.tables[0]
    assert table.sheet is not None
    return _drop(
        task, seed, [real_rows.record(table.name, table.pair or Pair(table.sheet, table.sheet), share)]
    )


def _deal_faults(task: Task, seed: int, rows: int | None, share: Sequence[int] | None) -> tuple[Drop, Task]:
    """Deal again and again, until the drop has errors and no family has too many."""
    task = variant_of(task, Stream(task.id, task.version, seed, "variants"))
    rows, flaw = rows or task.rows, ""
    for attempt in range(_ATTEMPTS):
        stream = Stream(task.id, task.version, seed, attempt)
        made: dict[str, list[Cell]] = {}
        tables = [
            _table(task, table, rows, stream.fork(table.name), made)
            if share is None
            else _seeded_table(task, table, share, stream.fork(table.name))
            for table in task.tables
        ]
        drop = _drop(task, seed, tables)
        if not drop.has_errors():
            flaw = f"puts no errors into {rows} rows"
        elif task.max_family_share < 1 and drop.largest_family_share() > task.max_family_share:
            flaw = f"has one fault family make over {task.max_family_share:.0%} of the errors in {rows} rows"
        else:
            return drop, task
    raise ArenaError(f"Task {task.id} {flaw}. Give it more rows, or more faults.")


def _deal_expert(
    task: Task, seed: int, rows: int, share: Sequence[int] | None, attempts: int = _EXPERT_ATTEMPTS
) -> tuple[Drop, list[Habit]]:
    """Deal again and again, until no family and no habit makes too much of the cost."""
    if rows > MAX_EXPERT_ROWS:
        raise ArenaError(f"For an expert task, `rows` must be from 1 to {MAX_EXPERT_ROWS:,}.")
    task = variant_of(task, Stream(task.id, task.version, seed, "variants"))
    for attempt in range(attempts):
        stream = Stream(task.id, task.version, seed, attempt)
        tables, habits = observe(task, make_world(task, rows, share, stream), stream.fork("observe"))
        drop = _drop(task, seed, tables)
        flaw = unevenness(drop, habits)
        if flaw is None:
            return drop, habits
    raise UnevenDrop(
        f"Task {task.id} {flaw} in {rows} rows. Give it more rows, or `packs` with changes of more families, "
        'such as "builtin".'
    )


def _table(
    task: Task, table: TableSpec, rows: int, stream: Stream, made: dict[str, list[Cell]]
) -> TableRecord:
    """Deal one table, and add its true columns to `made` for the tables after it."""
    dealt = max(1, int(rows * table.scale + 0.5))
    faults = table.faults
    real = dealt - sum(fault.rows_added(dealt) for fault in faults)
    if real < 1:
        # Too few rows to hold both a real one and the added ones.
        real, faults = dealt, tuple(fault for fault in faults if not fault.rows_added(dealt))
    clean = table.generate(real, stream, made)
    draft = Draft(table.name, table.full_rules(), task.locale, clean)
    record = _spoil(draft, table, faults, dealt, stream)
    if table is task.tables[-1]:
        return record
    kept = draft.kept()
    for column in table.columns:
        cells = draft.truth.get(column.name, clean[column.name])
        made[f"{table.name}.{column.name}"] = list(map(cells.__getitem__, kept))
    return record


def _seeded_table(task: Task, table: TableSpec, share: Sequence[int], stream: Stream) -> TableRecord:
    """Faults in some rows of a clean table. They act on values, and what is dealt is text again."""
    assert table.clean is not None
    rules, rows = table.full_rules(), [table.clean.rows[row] for row in share]
    clean = {rule.name: [value_in(row[at], rule) for row in rows] for at, rule in enumerate(rules)}
    record = _spoil(Draft(table.name, rules, task.locale, clean), table, table.faults, len(rows), stream)
    columns = [
        ColumnRecord(column.name, list(map(text_in, column.dirty)), list(map(text_in, column.truth)))
        for column in record.columns
    ]
    return replace(record, columns=columns)


def _spoil(
    draft: Draft, table: TableSpec, faults: Sequence[AnyFault], rows: int, stream: Stream
) -> TableRecord:
    # A habit goes by the source of each row, so it waits for the rows that other sources add.
    for index, fault in enumerate(faults):
        if type(fault) is Conflicts:
            fault.inflict(draft, stream.fork("fault", index), rows)
    inflict_habits(draft)
    for index, fault in enumerate(faults):
        if type(fault) is not Conflicts:
            fault.inflict(draft, stream.fork("fault", index), rows)
    record = draft.finish(stream.fork("order"))
    if table.shuffle_columns:
        record = replace(record, columns=stream.fork("columns").shuffled(record.columns))
    return record


def _drop(task: Task, seed: int, records: list[TableRecord]) -> Drop:
    layout = tuple(layout_of(task, *each) for each in zip(task.shown_tables, records, strict=True))
    if (checklist := task.checklists.get(layout)) is None:
        task.checklists.clear()
        checklist = task.checklists[layout] = Checklist(brief_of(task, layout))
    return Drop(
        task.id,
        task.version,
        seed,
        task.max_steps,
        checklist.brief,
        records,
        checks_only=task.checks_only,
        checklist=checklist,
    )
