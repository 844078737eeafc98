"""The brief of a drop, from its task."""

from collections.abc import Sequence

from msgspec import UNSET, Struct

from arena.checks.words import instructions, instructions_for_version_2
from arena.drops.expert.observing import WHAT_TO_EXPECT, observed_brief
from arena.drops.tasks.spec import TableSpec, Task
from arena.wire.brief import Brief, TableBrief
from arena.wire.observation import CHECKS_ONLY
from arena.wire.records import TableRecord


class Layout(Struct, frozen=True):
    """All that a table's brief takes from one drop rather than from the task."""

    min_rows: int
    columns: tuple[str, ...]


def layout_of(task: Task, table: TableSpec, record: TableRecord) -> Layout:
    # An expert task's floor is a share of the likely number of records, so it does not tell the real one.
    rows = len(record.origin) / (task.copies(table) if task.sources else 1)
    floor = min(int(table.floor * rows), max(record.origin) + 1)
    return Layout(max(1, floor), tuple(column.name for column in record.columns))


def brief_of(task: Task, layouts: Sequence[Layout]) -> Brief:
    """`layouts` has one for each of the task's `shown_tables`."""
    tables = tuple(_table_brief(task, *each) for each in zip(task.shown_tables, layouts, strict=True))
    in_words = WHAT_TO_EXPECT if task.sources else _rules_in_words(task)
    if task.scoring == 2:
        words = instructions_for_version_2(tables, in_words)
    else:
        words = instructions(tables, task.locale, as_written=task.is_fixed, more=in_words)
    return Brief(
        description=task.description,
        instructions=words,
        compare="value" if task.scoring == 2 else "text" if task.is_fixed else "typed",
        locale=task.locale,
        tables=tables,
        scoring=2 if task.scoring == 2 else UNSET,
    )


def _rules_in_words(task: Task) -> list[str]:
    sentences = [
        sentence
        for table in task.tables
        for rule in table.full_rules()
        for sentence in rule.sentences(table.name).values()
    ]
    if task.deals_faults and (task.is_fixed or task.scoring == 2):
        first = "day" if task.locale.day_first else "month"
        sentences.append(f"A date that is not written with its year first has the {first} first.")
    if task.checks_only:
        sentences.append(f"This is practice only, {CHECKS_ONLY}.")
    return sentences


def _table_brief(task: Task, table: TableSpec, layout: Layout) -> TableBrief:
    rules = {rule.name: rule for rule in table.rules()}
    columns = tuple(rules[name] for name in layout.columns if name in rules)
    brief = TableBrief(name=table.name, min_rows=layout.min_rows, columns=columns, unique=table.unique)
    return observed_brief(brief, table, task.sources) if task.sources else brief
