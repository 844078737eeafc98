"""Reading the tables of an episode, page by page."""

import numpy as np

from arena.client.session import Observation
from arena.table.column import Column
from arena.table.table import Table, Tables
from arena.wire import operations as op
from arena.wire.cells import Cell


class Survey:
    """Starts from the previews, and spends at most `steps` views on the rest."""

    def __init__(self, opening: Observation, steps: int) -> None:
        summaries = {table["name"]: table for table in opening["tables"]}
        self._steps = steps
        self._sizes = {name: table["row_count"] for name, table in summaries.items()}
        self._columns = {
            name: [each["name"] for each in table["columns"]] for name, table in summaries.items()
        }
        self._rows: dict[str, list[list[Cell]]] = {name: [*t["preview"]] for name, t in summaries.items()}
        self._asked: str | None = None

    @property
    def unfinished(self) -> list[str]:
        """The tables that have rows still unread."""
        return [name for name, size in self._sizes.items() if len(self._rows[name]) < size]

    def next_view(self, observation: Observation) -> op.View | None:
        """Take in the answer to the last view, and give the next; None once reading is over."""
        if self._asked is not None:
            self._rows[self._asked] += observation["result"].get("rows", [])
        self._asked = self.unfinished[0] if self.unfinished and self._steps > 0 else None
        if self._asked is None:
            return None
        self._steps -= 1
        return op.View(table=self._asked, offset=len(self._rows[self._asked]))

    def tables(self) -> Tables:
        """What has been read, with the row ids of the episode."""
        return {name: _table(name, self._columns[name], rows) for name, rows in self._rows.items()}


def _table(name: str, columns: list[str], rows: list[list[Cell]]) -> Table:
    ids = np.array([row[0] for row in rows], np.intp)
    by_id = {row[0]: row for row in rows}
    # A row's id is its place in every column, so the rows that are gone leave gaps.
    gap: list[Cell] = [None] * (len(columns) + 1)
    spread = [by_id.get(row, gap) for row in range(ids.max(initial=0) + 1)]
    coded = {column: Column.of([row[at] for row in spread]) for at, column in enumerate(columns, 1)}
    return Table(name, coded, ids)
