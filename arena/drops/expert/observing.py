"""From a hidden world to the tables that an agent is dealt, and to what its brief says of them."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from arena.drops.drop import Drop
from arena.drops.expert.habits import Habit, HabitDealer
from arena.drops.expert.noise import deal_noise
from arena.drops.expert.recovery import unrecoverable
from arena.drops.expert.reports import Reports
from arena.drops.expert.sources import Source, draw_entries, draw_sources, first_day, seconds_of
from arena.drops.expert.world import TrueTable
from arena.drops.random_stream import Stream
from arena.drops.tasks.expert_spec import MOST_OF_A_FAMILY, MOST_OF_A_HABIT, Sources
from arena.drops.tasks.spec import TableSpec, Task
from arena.wire.brief import ColumnRule, Observed, TableBrief
from arena.wire.records import TableRecord

# In a smaller drop a few cells are already a large share of the cost, so the limits on shares are waived.
_FEWEST_EVEN_CELLS = 1500

WHAT_TO_EXPECT = (
    "Several sources have reported on the same records. Leave one row for each record, with its true values. "
    "It does not matter which of its rows you keep.",
    "Sources differ, column by column, in what they leave out and how often they slip. Some copy another, "
    "errors included, and some are months behind.",
    "There are dozens of systematic faults, large and small, and they overlap. Each is confined by up to "
    "three of: a source, a period, a category, and a range or shape of the value. Expect changed units, "
    "dates and formats, text that was cut or garbled, defaults, and values in the wrong row or column. "
    "Many wrong values pass every check.",
    "The truth has oddities that must be left alone: records that look alike, rare spellings, real extremes, "
    "exceptions to a pattern. Some true values are null, and some cannot be recovered.",
)


def observe(
    task: Task, world: Mapping[str, TrueTable], stream: Stream
) -> tuple[list[TableRecord], list[Habit]]:
    """The tables that an expert task deals of a world, and the habits in them."""
    spec = task.sources
    assert spec and task.packs
    sources = draw_sources(spec, stream.fork("sources"))
    start = first_day(stream.fork("start"))
    tables = [
        _reports(table, world[table.name], spec, sources, start, stream.fork(table.name))
        for table in task.shown_tables
    ]
    wanted = spec.dirt * sum(len(table.copies) * len(table.columns) for table in tables)
    habits = HabitDealer(tables, task.packs, wanted).deal(stream.fork("habits"))
    lost = unrecoverable(tables)
    records = [
        TableRecord(
            table.spec.name,
            table.records(spec.source_column, spec.entered_column),
            table.entries.record.tolist(),
            [fault for column in table.columns.values() for fault in column.faults()],
            lost[table.spec.name],
        )
        for table in tables
    ]
    return records, habits


def _reports(
    table: TableSpec, true: TrueTable, spec: Sources, sources: list[Source], start: int, stream: Stream
) -> Reports:
    after = table.observing.entered_after
    if after is None:
        begins = np.full(len(true.columns[table.columns[0].name]), start)
    else:
        begins = np.array(list(map(seconds_of, true.columns[after])))
    entries = draw_entries(sources, table.observing, begins, true.dealt_rows, stream.fork("entries"))
    reports = Reports(table, true.columns, sources, entries)
    deal_noise(reports, spec, begins, stream.fork("noise"))
    return reports


def unevenness(drop: Drop, habits: list[Habit]) -> str | None:
    """In words, why a drop should be dealt again; None if it will do."""
    cost = drop.cost(drop.tables)
    if not cost:
        return "has no errors"
    if drop.size < _FEWEST_EVEN_CELLS:
        return None
    if drop.largest_family_share() > MOST_OF_A_FAMILY:
        return f"has one fault family make over {MOST_OF_A_FAMILY:.0%} of the cost"
    if any(habit.cost > MOST_OF_A_HABIT * cost for habit in habits):
        return f"has one habit make over {MOST_OF_A_HABIT:.0%} of the cost"
    return None


def observed_brief(brief: TableBrief, table: TableSpec, spec: Sources) -> TableBrief:
    """A table's brief, with the two columns that the dealer adds."""
    observed = Observed(
        source=spec.source_column,
        entered=spec.entered_column,
        changing=tuple(dict.fromkeys(name for event in table.observing.events for name in event.before)),
        series=table.observing.series,
    )
    added = (
        ColumnRule(name=observed.source, description="Who reported the row. It is not graded."),
        ColumnRule(name=observed.entered, description="When the row was entered. It is not graded."),
    )
    return replace(brief, columns=(*brief.columns, *added), observed=observed)
