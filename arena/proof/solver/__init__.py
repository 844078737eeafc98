"""Deriving a drop's clean tables, and playing that through the real step."""

from collections.abc import Iterator, Mapping, Sequence

from arena.drops.column_rules import Rule
from arena.drops.drop import Drop
from arena.episode.profiles import NATIVE
from arena.episode.state import begin
from arena.episode.step import step
from arena.proof.solver.cells import read_cells
from arena.proof.solver.derived import derive_cells
from arena.proof.solver.records import apply_policies, mend_signs, merge_records
from arena.proof.solver.table import Row, WorkingTable
from arena.wire.brief import Brief
from arena.wire.cells import by_value
from arena.wire.errors import ArenaError
from arena.wire.observation import Action, Result

Rows = Mapping[str, Mapping[int, Row]]


def derive(brief: Brief, dirty: Rows, rules: Mapping[str, Sequence[Rule]]) -> Rows:
    """The rows that should remain, as far as the brief and the rows tell.

    `rules` spare it the reading of the brief's sentences: it uses only those that the brief really has.
    """
    solved: dict[str, WorkingTable] = {}
    for name in (table.name for table in brief.tables):
        table = WorkingTable(name, brief, rules[name], dirty[name])
        read_cells(table, solved)
        mend_signs(table)
        merge_records(table)
        derive_cells(table, solved)
        apply_policies(table, solved)
        solved[name] = table
    return {name: table.as_graded() for name, table in solved.items()}


class Playthrough:
    """An episode in which every row is read, and every repair made, by an action that uses a step."""

    def __init__(self, drop: Drop) -> None:
        self.episode = begin(drop, NATIVE, "checks")

    def read(self) -> Rows:
        return {table.name: dict(self._pages(table.name)) for table in self.episode.drop.brief.tables}

    def repair(self, dirty: Rows, clean: Rows) -> None:
        for table, rows in clean.items():
            cells = [
                [row_id, column, cell]
                for row_id, row in rows.items()
                for column, cell in row.items()
                if by_value(cell) != by_value(dirty[table][row_id][column])
            ]
            if cells:
                self._take({"op": "set_cells", "table": table, "cells": cells})
            if surplus := [row_id for row_id in dirty[table] if row_id not in rows]:
                self._take({"op": "drop_rows", "table": table, "rows": surplus})
        if not self.episode.done:
            self._take({"op": "submit"})

    def _pages(self, table: str) -> Iterator[tuple[int, Row]]:
        offset: int | None = 0
        while offset is not None:
            page = self._take({"op": "view", "table": table, "offset": offset})
            for row_id, *cells in page.rows or ():
                assert isinstance(row_id, int)
                yield row_id, dict(zip(page.columns or (), cells, strict=True))
            offset = page.next_offset

    def _take(self, action: Action) -> Result:
        if self.episode.done:
            raise ArenaError(f"Reading and repairing take more than `max_steps`, {self.episode.step_count}.")
        self.episode, outcome = step(self.episode, action)
        if not outcome.result.ok:
            raise ArenaError(f"{action['op']} was refused: {outcome.result.message}")
        return outcome.result
