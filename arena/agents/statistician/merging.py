"""Turning the rows of each record into one."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from arena.agents.evidence.fields import ENOUGH_ROWS
from arena.agents.rules.planner import Rehearsal
from arena.agents.statistician.arrays import ranks
from arena.checks.equality import differing
from arena.table.column import Column, Indexes
from arena.wire.brief import TableBrief
from arena.wire.cells import Cell

_UNMERGED = 0.95


def awaits_merging(rehearsal: Rehearsal, brief: TableBrief) -> bool:
    """Whether a table has sources, and enough rows to learn from.

    Rows are dropped last, so a table that has lost many was merged before the episode was resumed.
    """
    table = rehearsal.tables[brief.name]
    return bool(brief.observed) and len(table) >= max(ENOUGH_ROWS, _UNMERGED * table.dealt)


def keep_one_row_each(
    rehearsal: Rehearsal, brief: TableBrief, records: Indexes, decided: Mapping[str, Sequence[Cell]]
) -> None:
    """Keep the row that needs the fewest edits. Pass each row's record, and by column each record's value."""
    table = rehearsal.tables[brief.name]
    differs = []
    for name, values in decided.items():
        rule = replace(brief.rule(name), tolerance=None)
        differs.append(differing(rule, Column.of(table.cells(name)), Column.of(values, records)))
    kept = ranks(records, -np.array(differs, np.float64).sum(axis=0)) == 0
    cells = []
    for (name, values), edited in zip(decided.items(), differs, strict=True):
        for row in np.flatnonzero(kept & edited).tolist():
            cells.append((int(table.rows[row]), name, values[records[row]]))
    rehearsal.set_cells(table.name, cells)
    rehearsal.drop_rows(table.name, table.rows[~kept].tolist())
