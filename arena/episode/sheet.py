"""A table as the playground shows it. Looking is not a step, and consults the checks alone."""

import numpy as np

from arena.checks.check import Check
from arena.episode.state import Episode
from arena.table import views
from arena.table.column import Indexes
from arena.table.paging import page_start, table_named
from arena.table.table import Table
from arena.wire.errors import ArenaError, unknown
from arena.wire.operations import View
from arena.wire.playground import Failure, Sheet, SheetQuery


def sheet_of(episode: Episode, query: SheetQuery) -> Sheet:
    tables = episode.position.tables
    table = table_named(tables, query.table)
    checks = [check for check in episode.drop.checklist.checks if check.table == table.name]
    failing = {check: check.failing(tables) for check in checks}
    rows = _chosen_rows(table, failing, query.failing)
    offset = page_start(query.offset, query.limit, len(rows))
    page = views.view(table, rows, View(offset=offset, limit=query.limit)).rows or []
    shown = rows[offset : offset + len(page)]
    failures = (Failure(c.id, c.columns, shown[np.isin(shown, ids)].tolist()) for c, ids in failing.items())
    return Sheet(
        step_count=episode.step_count,
        table=table.name,
        columns=list(table.columns),
        offset=offset,
        total=len(rows),
        rows=page,
        failures=[failure for failure in failures if failure.rows],
    )


def _chosen_rows(table: Table, failing: dict[Check, Indexes], wanted: bool | str) -> Indexes:
    if wanted is False:
        return table.rows
    if wanted is True:
        return np.unique(np.concatenate([table.rows[:0], *failing.values()]))
    by_id = {check.id: rows for check, rows in failing.items()}
    if wanted not in by_id:
        raise ArenaError(unknown("check", wanted, by_id))
    return by_id[wanted]
