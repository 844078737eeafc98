"""A logged episode, gone through again with the truth in hand."""

from collections.abc import Sequence
from itertools import accumulate
from typing import cast

import msgspec
import numpy as np

from arena.episode.state import Episode
from arena.episode.step import replay
from arena.referee.verdicts import Verdicts
from arena.table.column import Column
from arena.table.paging import page_start, table_named
from arena.wire.cells import Cell
from arena.wire.effects import RowsDropped
from arena.wire.errors import ArenaError
from arena.wire.records import Entry
from arena.wire.replays import (
    CellVerdict,
    Counts,
    Mark,
    Replay,
    ReplayStep,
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


class Playback:
    def __init__(self, entrant: str, dealt: Episode, entries: Sequence[Entry]) -> None:
        self._drop = dealt.drop
        self._episodes = list(accumulate(entries, replay, initial=dealt))
        self.replay = Replay(
            entrant=entrant,
            task=self._drop.task,
            tables=list(self._drop.tables),
            steps=[self._summary(step) for step in range(len(self._episodes))],
            grade=self._episodes[-1].position.grade,
        )
        rows = sum(map(len, self._drop.tables.values()))
        # About how many cells it keeps in memory: a step shares all but the columns that it changed.
        self.size = self._drop.size + rows * sum(len(entry.effects) for entry in entries) + 20 * len(entries)

    def scene(self, query: SceneQuery) -> Scene:
        step, last = query.step, len(self._episodes) - 1
        if step > last:
            raise ArenaError(f"The steps of this episode are numbered from 0 to {last}.", "NOT_FOUND")
        table = table_named(
            self._episodes[step].position.tables, query.table or next(iter(self._worked_on(step)), None)
        )
        verdicts = self._judge(step, table.name)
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
            rows=[
                self._row(step, table.name, verdicts, row) for row in rows[offset : offset + limit].tolist()
            ],
        )

    def _summary(self, step: int) -> ReplayStep:
        position, entry = self._episodes[step].position, self._episodes[step].last
        judged = [self._judge(step, table) for table in self._worked_on(step)]
        return ReplayStep(
            action=_cut(msgspec.json.encode(entry.action).decode()) if entry else "",
            ok=entry is None or entry.result.ok,
            message=_cut(entry.result.message) if entry else "Dealt.",
            counts=Counts(*(sum(each.count(verdict) for each in judged) for verdict in _COUNTED)),
            errors=position.errors,
            score=max(0.0, position.error_drop),
            check_score=position.check_score,
        )

    def _worked_on(self, step: int) -> dict[str, set[str]]:
        """The tables that a step changed or was aimed at, with their columns. The last is aimed at all."""
        entry, tables = self._episodes[step].last, self._episodes[step].position.tables
        if entry is None:
            return {}
        if entry.done:
            return {name: set(table.columns) for name, table in tables.items()}
        before = self._episodes[step - 1].position.tables
        worked_on: dict[str, set[str]] = {name: set() for name in tables if tables[name] is not before[name]}
        for effect in entry.effects:
            if not isinstance(effect, RowsDropped):
                worked_on[effect.table].add(effect.column)
        column, named = entry.action.get("column"), entry.action.get("table")
        if entry.result.changed is not None and not entry.effects and isinstance(column, str):
            return {
                n: {column} for n, table in tables.items() if column in table.columns and named in (n, None)
            }
        return worked_on

    def _judge(self, step: int, table: str) -> Verdicts:
        before, after = (self._episodes[each].position.tables[table] for each in (max(0, step - 1), step))
        return Verdicts(self._drop.truths[table], before, after, self._worked_on(step).get(table, ()))

    def _row(self, step: int, table: str, verdicts: Verdicts, row: int) -> SceneRow:
        before, after = (self._episodes[each].position.tables[table] for each in (max(0, step - 1), step))
        truth = self._drop.truths[table]
        marks = {
            name: Mark(verdict, _cell(before.columns[name], row), _cell(truth.columns[name], row))
            for name, masks in verdicts.cells.items()
            for verdict, mask in masks.items()
            if mask[row]
        }
        verdict = next(verdict for verdict, mask in verdicts.rows.items() if mask[row])
        return SceneRow(row, verdict, [_cell(column, row) for column in after.columns.values()], marks)


def _cell(column: Column, row: int) -> Cell:
    cell: Cell = column.values[column.codes[row]]
    return _cut(cell) if isinstance(cell, str) else cell


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
