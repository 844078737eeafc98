"""What a cleaning gives: the table, and each change to it."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from arena.cleaning.recipes import Recipe
from arena.drops.text_values import text_in
from arena.table.files import Grid
from arena.table.files.stored import commonest_kind, stored_as
from arena.table.table import Table
from arena.wire.cells import Cell

CHANGE_COLUMNS = ("row", "change", "column", "before", "after")


class Cleaned(Struct, frozen=True, kw_only=True):
    """`changes` has `CHANGE_COLUMNS`, and counts the input's rows from 1. `notes` says what was not done."""

    columns: list[str]
    rows: list[list[Cell]]
    changes: list[list[Cell]]
    cells_changed: int
    rows_dropped: int
    recipe: Recipe
    notes: list[str]

    @classmethod
    def of(cls, grid: Grid, table: Table, recipe: Recipe, notes: Sequence[str]) -> Self:
        """A cell whose text is what it was is the very cell that was read, with its stored type."""
        source = grid.stored or grid.rows
        kinds = [commonest_kind(cells) for cells in zip(*source, strict=True)]
        kept = dict(zip(table.rows.tolist(), zip(*map(table.cells, grid.columns), strict=True), strict=True))
        rows: list[list[Cell]] = []
        changes: list[list[Cell]] = []
        for at, before in enumerate(grid.rows):
            if at not in kept:
                cells = zip(grid.columns, before, strict=True)
                changes += ([at + 1, "row_dropped", name, old, None] for name, old in cells)
                continue
            rows.append(list(source[at]))
            for place, (old, new) in enumerate(zip(before, map(text_in, kept[at]), strict=True)):
                if old != new:
                    rows[-1][place] = new and stored_as(kinds[place], new)
                    changes.append([at + 1, "changed", grid.columns[place], old, new])
        return cls(
            columns=grid.columns,
            rows=rows,
            changes=changes,
            cells_changed=sum(change[1] == "changed" for change in changes),
            rows_dropped=len(grid.rows) - len(rows),
            recipe=recipe,
            notes=list(notes),
        )
