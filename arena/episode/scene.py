"""Tables with the referee's verdicts on them, for a replay or for the review of a practice episode."""

from collections.abc import Collection, Mapping
from typing import cast

import numpy as np

from arena.drops.drop import Drop
from arena.episode.state import Episode
from arena.referee.verdicts import Verdicts
from arena.table.column import Column
from arena.table.paging import page_start, table_named
from arena.table.table import Tables
from arena.wire.cells import Cell
from arena.wire.errors import ArenaError
from arena.wire.replays import (
    CellVerdict,
    Counts,
    ErrorsLeft,
    Mark,
    Review,
    ReviewQuery,
    RowVerdict,
    Scene,
    SceneQuery,
    SceneRow,
)

_MOST_CELLS_A_PAGE = 5_000
_LONGEST_TEXT = 300
_COUNTED = cast(tuple[CellVerdict | RowVerdict, ...], Counts.__struct_fields__)
_ERRORS: tuple[CellVerdict | RowVerdict, ...] = (
    "broken",
    "missed",
    "wrong",
    "extra",
    "dropped_wrongly",
    "lost",
)


class Comparison:
    """A drop's tables before and after some steps. `worked_on` has the columns that those were aimed at."""

    def __init__(
        self, drop: Drop, before: Tables, after: Tables, worked_on: Mapping[str, Collection[str]]
    ) -> None:
        self.worked_on = worked_on
        self._drop = drop
        self._before = before
        self._after = after

    def counts(self, table: str) -> Counts:
        verdicts = self._judge(table)
        return Counts(*(verdicts.count(verdict) for verdict in _COUNTED))

    def errors_left(self, table: str) -> ErrorsLeft:
        count = self._judge(table).count
        return ErrorsLeft(count("missed"), count("broken"), count("extra"), count("dropped_wrongly"))

    def scene(self, query: SceneQuery | ReviewQuery, usual_table: str | None) -> Scene:
        """The page that `query` asks for. Raises `ArenaError` if it names no table of the drop."""
        table = table_named(self._after, query.table or usual_table)
        verdicts = self._judge(table.name)
        if query.rows == "all":
            rows = np.arange(table.dealt)
        else:
            rows = np.flatnonzero(verdicts.rows_with(_COUNTED if query.rows == "step" else _ERRORS))
        limit = min(query.limit, max(1, _MOST_CELLS_A_PAGE // len(table.columns)))
        offset = page_start(query.offset, limit, len(rows))
        return Scene(
            table=table.name,
            columns=list(table.columns),
            offset=offset,
            total=len(rows),
            rows=[self._row(table.name, verdicts, row) for row in rows[offset : offset + limit].tolist()],
        )

    def _judge(self, table: str) -> Verdicts:
        worked_on = self.worked_on.get(table, ())
        return Verdicts(self._drop.truths[table], self._before[table], self._after[table], worked_on)

    def _row(self, table: str, verdicts: Verdicts, row: int) -> SceneRow:
        before, after, truth = self._before[table], self._after[table], self._drop.truths[table]
        marks = {
            name: Mark(verdict, _cell(before.columns[name], row), _cell(truth.columns[name], row))
            for name, masks in verdicts.cells.items()
            for verdict, mask in masks.items()
            if mask[row]
        }
        verdict = next(verdict for verdict, mask in verdicts.rows.items() if mask[row])
        cells = [_cell(column, row) for column in after.columns.values()]
        return SceneRow(row, verdict, cells, marks, verdicts.graded_copy(row))


def review_of(episode: Episode, query: ReviewQuery) -> Review:
    """What a whole episode repaired, broke and missed.

    It holds the truth, so the caller must see to it that the episode is one of practice on a public task.
    Raises `ArenaError` if the episode is still in play, or its task has no truth.
    """
    if not episode.done:
        raise ArenaError("The right values are shown once the episode is over. Submit first.", "CONFLICT")
    if episode.drop.checks_only:
        raise ArenaError("This task has no truth, so there are no right values to show.", "CONFLICT")
    tables = episode.position.tables
    comparison = Comparison(episode.drop, episode.drop.tables, tables, every_column(tables))
    errors_left = {name: comparison.errors_left(name) for name in tables}
    first_with_errors = next((name for name, left in errors_left.items() if left != ErrorsLeft()), None)
    return Review(errors_left, comparison.scene(query, first_with_errors))


def every_column(tables: Tables) -> dict[str, set[str]]:
    return {name: set(table.columns) for name, table in tables.items()}


def cut_short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def _cell(column: Column, row: int) -> Cell:
    cell: Cell = column.values[column.codes[row]]
    return cut_short(cell) if isinstance(cell, str) else cell
