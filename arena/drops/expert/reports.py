"""One table as its sources report it, while faults are being dealt into it."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.checks.equality import differing, is_numeric, normal_form
from arena.drops.expert.sources import NOBODY, Entries, Source, timestamps
from arena.drops.expert.world import Columns
from arena.drops.tasks.spec import ColumnSpec, TableSpec
from arena.drops.truth import COST_OF_A_GAP
from arena.table.column import Column, Indexes, Mask, encode
from arena.table.values.numbers import round_half_away
from arena.wire.cells import MAX_CELL_LENGTH, Cell
from arena.wire.records import ColumnRecord, FaultRecord

Cells = NDArray[np.object_]


class Edit(Struct, frozen=True):
    """New cells for some rows of a column. `reversible` marks those from which the old can be worked out."""

    column: "ReportedColumn"
    rows: Indexes
    cells: Cells
    wrong: Mask
    reversible: Mask


class ReportedColumn:
    """For each row: its `truth`, the cell that is `shown`, and what has happened to it.

    A cell is `readable` while its truth can be worked out from it alone, given the habits. `edit_numbers`
    has the last edit of each cell, as a place in `families`.
    """

    def __init__(self, spec: ColumnSpec, truth: Cells) -> None:
        self.spec = spec
        self.truth = truth
        self.shown = truth.copy()
        self.wrong = np.zeros(len(truth), np.bool_)
        self.filled = is_filled(truth)
        self.readable = np.ones(len(truth), np.bool_)
        self.edit_numbers = np.full(len(truth), NOBODY)
        self.families: list[str] = []

    def faults(self) -> list[FaultRecord]:
        found = []
        for family in dict.fromkeys(self.families):
            numbers = [number for number, each in enumerate(self.families) if each == family]
            rows = np.flatnonzero(self.wrong & np.isin(self.edit_numbers, numbers))
            if len(rows):
                found.append(FaultRecord(family, self.spec.name, rows.tolist()))
        return found


class Reports:
    """`world` has the table's true columns, hidden ones too, with one cell for each record."""

    def __init__(self, spec: TableSpec, world: Columns, sources: list[Source], entries: Entries) -> None:
        self.spec = spec
        self.world = world
        self.sources = sources
        self.entries = entries
        self.size = len(entries.record)
        self.copies = np.bincount(entries.record)
        self.entered = as_array(timestamps(entries.entered))
        self.columns = {
            column.name: ReportedColumn(column, as_array(tidied(world[column.name], column))[entries.record])
            for column in spec.columns
            if not column.hidden
        }
        series = spec.observing.series
        # Rows that can show each other to be wrong: a record's copies, or all that was measured at one time.
        self.peers = self.ranks(series.along) if series else entries.record
        # The order in which a habit meets the rows.
        self.in_time_order = np.lexsort((entries.entered, self.peers if series else entries.entered))
        self._copying_rows = np.flatnonzero(entries.original != NOBODY)

    def ranks(self, name: str) -> Indexes:
        """For each row, the place of its record's true value among the column's, in ascending order."""
        values, codes = encode(self.world[name])
        order = sorted(range(len(values)), key=lambda at: sort_key(values[at]))
        return np.argsort(order)[codes][self.entries.record]

    def groups(self, names: Sequence[str]) -> Indexes:
        """For each record, a number that it shares with those that have its true values in some columns."""
        keys = list(zip(*(self.world[name] for name in names), strict=True))
        return encode(keys or [()] * len(self.copies))[1]

    def edit(
        self, column: ReportedColumn, rows: Indexes, cells: Sequence[Cell], reversible: Mask | None = None
    ) -> Edit:
        """What writing `cells` would do, to `rows` and to the rows that copy them. Nothing is changed yet."""
        new = as_array(tidied(cells, column.spec))
        changed = np.flatnonzero(new != column.shown[rows])
        place = np.full(self.size, NOBODY)
        place[rows[changed]] = changed
        copying = self._copying_rows
        originals = self.entries.original[copying]
        copying = copying[(place[originals] != NOBODY) & (place[copying] == NOBODY)]
        originals = self.entries.original[copying]
        in_step = column.shown[copying] == column.shown[originals]
        places = np.concatenate([changed, place[originals[in_step]]])
        edited = np.concatenate([rows[changed], copying[in_step]])
        wrong = differ(column.spec, new[places].tolist(), column.truth[edited].tolist())
        if reversible is None:
            reversible = np.zeros(len(rows), np.bool_)
        return Edit(column, edited, new[places], wrong, reversible[places])

    def apply(self, edit: Edit, family: str) -> None:
        column, rows = edit.column, edit.rows
        column.shown[rows] = edit.cells
        column.wrong[rows] = edit.wrong
        column.filled[rows] = is_filled(edit.cells)
        column.readable[rows] = ~edit.wrong | (column.readable[rows] & edit.reversible)
        column.edit_numbers[rows] = len(column.families)
        column.families.append(family)

    def cost_of(self, edit: Edit) -> float:
        """What the edited cells will cost."""
        return self._cost(edit.rows[edit.wrong], is_filled(edit.cells[edit.wrong]))

    def cost_in(self, column: ReportedColumn) -> float:
        return self._cost(np.flatnonzero(column.wrong), column.filled[column.wrong])

    def _cost(self, wrong_rows: Indexes, filled: Mask) -> float:
        costs = np.where(filled, 1, COST_OF_A_GAP) / self.copies[self.entries.record[wrong_rows]]
        return math.fsum(costs.tolist())

    def records(self, source_column: str, entered_column: str) -> list[ColumnRecord]:
        names: list[Cell] = [self.sources[number].name for number in self.entries.source.tolist()]
        entered = self.entered.tolist()
        graded = [ColumnRecord(name, c.shown.tolist(), c.truth.tolist()) for name, c in self.columns.items()]
        return [
            *graded,
            ColumnRecord(source_column, names, names),
            ColumnRecord(entered_column, entered, entered),
        ]


def as_array(cells: Sequence[Cell]) -> Cells:
    return np.array(cells, object)


def is_filled(cells: Cells) -> Mask:
    return np.fromiter((cell is not None for cell in cells), np.bool_, len(cells))


def differ(spec: ColumnSpec, cells: Sequence[Cell], others: Sequence[Cell]) -> Mask:
    return differing(spec, Column.of(cells), Column.of(others))


def sort_key(cell: Cell) -> tuple[bool, float | str]:
    return (True, cell) if isinstance(cell, str) else (False, -math.inf if cell is None else cell)


def tidied(cells: Sequence[Cell], spec: ColumnSpec) -> list[Cell]:
    """Cells as the column holds them, so that neither a type nor a stray decimal marks a wrong one."""
    column = Column.of(cells)
    return Column.of([_tidy(cell, spec) for cell in column.values], column.codes).cells()


def _tidy(cell: Cell, spec: ColumnSpec) -> Cell:
    cell = normal_form(cell, spec)
    if isinstance(cell, str):
        return cell[:MAX_CELL_LENGTH]
    if cell is None or not is_numeric(spec):
        return cell
    if spec.type == "integer":
        return int(round_half_away(cell, 0))
    return float(f"{cell:.15g}") + 0.0
