"""What one step did to each cell and row of a table, by the comparison that grades it."""

from collections.abc import Collection
from functools import reduce

import numpy as np

from arena.drops.truth import LOST, SURPLUS, Truth
from arena.table.column import Mask
from arena.table.table import Table
from arena.wire.replays import CellVerdict, RowVerdict


class Verdicts:
    """Masks over row ids. Of duplicates, only the copy that is graded after the step has its cells judged."""

    def __init__(self, truth: Truth, before: Table, after: Table, worked_on: Collection[str]) -> None:
        best_before, best_after = truth.survivors(before).best, truth.survivors(after).best
        self._origin, self._best = truth.origin, best_after
        present = best_after != LOST
        graded = after.marking(best_after[present])
        self.cells: dict[str, dict[CellVerdict, Mask]] = {}
        for name, column in after.columns.items():
            was_wrong = truth.wrong(name, before.columns[name]) & graded
            is_wrong = truth.wrong(name, column) & graded
            self.cells[name] = {
                "repaired": was_wrong & ~is_wrong,
                "broken": ~was_wrong & is_wrong,
                "missed" if name in worked_on else "wrong": was_wrong & is_wrong,
            }
        was_here, is_here = before.remaining(), after.remaining()
        missing = (truth.origin != SURPLUS) & ~np.append(present, True)[truth.origin]
        lost_now = after.marking(best_before[~present & (best_before != LOST)])
        self.rows: dict[RowVerdict, Mask] = {
            "kept": was_here & graded,
            "extra": was_here & is_here & ~graded,
            "restored": ~was_here & is_here,
            "dropped_wrongly": lost_now,
            "dropped_rightly": was_here & ~is_here & ~lost_now,
            "lost": ~was_here & missing,
            "gone": ~was_here & ~is_here & ~missing,
        }

    def graded_copy(self, row: int) -> int | None:
        """The row that is graded in place of an `extra` one. None if `row` is no copy of a real record."""
        if not self.rows["extra"][row] or self._origin[row] == SURPLUS:
            return None
        return int(self._best[self._origin[row]])

    def count(self, verdict: CellVerdict | RowVerdict) -> int:
        return sum(int(np.count_nonzero(mask)) for mask in self._masks({verdict}))

    def rows_with(self, verdicts: Collection[CellVerdict | RowVerdict]) -> Mask:
        return reduce(np.logical_or, self._masks(verdicts), np.zeros_like(self.rows["kept"]))

    def _masks(self, verdicts: Collection[str]) -> list[Mask]:
        in_cells = [mask for each in self.cells.values() for name, mask in each.items() if name in verdicts]
        return in_cells + [mask for name, mask in self.rows.items() if name in verdicts]
