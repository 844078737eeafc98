"""Trying operations on the agent's own copy of the tables, and fitting them into the steps that are left."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec
from msgspec import Struct

from arena.table.operations import Change, aim, edit
from arena.table.table import Table, Tables, apply
from arena.wire import operations as op
from arena.wire.brief import Brief
from arena.wire.cells import Cell, identity
from arena.wire.errors import BadAction

T = TypeVar("T")

# Well inside the largest frame that a server takes.
_ACTION_BYTES = 200_000
# A score gains from any change that is more likely right than wrong.
_LIKELY = 0.51


class Move(Struct, frozen=True):
    """An operation, and how many cells and rows it changes."""

    operation: op.Edit
    worth: int


class Rehearsal:
    """`whole` is false if the copy holds only the rows that there were steps to read.

    A stage applies what it is `least_confidence` sure of, and counts the `typos` that it finds in each table.
    """

    def __init__(
        self, brief: Brief, tables: Tables, *, whole: bool, least_confidence: float = _LIKELY
    ) -> None:
        self.least_confidence = least_confidence
        self.typos: Counter[str] = Counter()
        self.brief = brief
        self.whole = whole
        self.tables = tables
        self._start = tables
        self._moves: list[Move] = []

    def preview(self, operation: op.Edit) -> Change:
        """What an operation would change: nothing, if it would be refused."""
        try:
            return edit(aim(self.tables, self.brief, operation), operation)
        except BadAction:
            return Change()

    def take(self, operation: op.Edit) -> None:
        """Apply an operation to the copy, and plan it if it changes anything."""
        change = self.preview(operation)
        if change.effects:
            self.tables = apply(self.tables, change.effects)
            self._moves.append(Move(operation, change.changed + change.dropped))

    def set_cells(self, table: str, cells: Iterable[tuple[int, str, Cell]]) -> None:
        for batch in batches(cells):
            self.take(op.SetCells(table=table, cells=batch))

    def drop_rows(self, table: str, rows: Iterable[int]) -> None:
        for batch in batches(rows):
            self.take(op.DropRows(table=table, rows=batch))

    def plan(self, steps: int) -> list[op.Edit]:
        """The operations taken, if they fit into `steps`.

        If they do not, and the copy is whole, their outcome is written out directly,
        which takes fewer. What still does not fit is left out, the least valuable first.
        """
        moves = self._moves
        if len(moves) > steps and self.whole:
            direct = (_differences(self._start[name], table) for name, table in self.tables.items())
            moves = sorted((move for each in direct for move in each), key=lambda move: -move.worth)
        best = sorted(range(len(moves)), key=lambda at: -moves[at].worth)[:steps]
        return [moves[at].operation for at in sorted(best)]


def batches(items: Iterable[T]) -> Iterator[tuple[T, ...]]:
    """The items in runs that each fit into one action."""
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(msgspec.json.encode(item)) + 1
        if size >= _ACTION_BYTES:
            yield tuple(batch)
            batch, size = [], 0
    if batch:
        yield tuple(batch)


def _differences(before: Table, after: Table) -> Iterator[Move]:
    for rows in batches(before.select(~after.remaining()).tolist()):
        yield Move(op.DropRows(table=after.name, rows=rows), len(rows))
    for cells in batches(_changed_cells(before, after)):
        yield Move(op.SetCells(table=after.name, cells=cells), len(cells))


def _changed_cells(before: Table, after: Table) -> Iterator[tuple[int, str, Cell]]:
    for name, column in before.columns.items():
        for row, old, new in zip(
            after.rows.tolist(), column.cells(after.rows), after.cells(name), strict=True
        ):
            if identity(old) != identity(new):
                yield row, name, new
