"""Finding the runs of a column whose cells sit one row too high or too low."""

from collections.abc import Sequence

import numpy as np

from arena.table.column import Indexes
from benchmarks.specialist.arrays import Floats
from benchmarks.specialist.cells import Cells
from benchmarks.specialist.readings import PLAIN, Changed
from benchmarks.specialist.scopes import Conditions, best_period
from benchmarks.specialist.sources import NOBODY

# In natural logarithms: what a shift must gain, and the most that one row counts for or against it.
_LEAST_GAIN = 11
_MOST_FOR_A_ROW = 4


class ShiftSearch:
    """Weighs each cell as its own row's against its being the next row's."""

    def __init__(self, cells: Cells, beliefs: Floats, staying: Floats, changes: Sequence[Changed]) -> None:
        """`cells` are as dealt, and `staying` has the probability of each in its own row.

        A shifted cell may have slipped too, or gone through one of the `changes`.
        """
        self._cells = cells
        self._frequencies = cells.frequencies()
        self._staying = np.maximum(staying, 0.1 * self._frequencies)
        self._best, self._sureness = beliefs.argmax(axis=1), beliefs.max(axis=1)
        self._chances = 0.3 * cells.slips()
        for change in changes:
            shown_as = change.shown_as(cells)
            values = np.flatnonzero(shown_as != NOBODY)
            chances = 0.8 if change is PLAIN else 0.1 / np.bincount(shown_as[values])[shown_as[values]]
            self._chances[shown_as[values], values] += chances

    def dealt_in(self, sources: Sequence[Indexes], conditions: Conditions) -> Indexes:
        """For each row, the row in which its cell was dealt, or `NOBODY`. Each source is in order of time."""
        found = np.arange(len(self._best))
        for source in sources:
            rows = source[~self._cells.is_empty[source]]
            while len(run := self._best_run(rows, conditions.among(rows))):
                found[run[1:]] = run[:-1]
                found[run[0]] = NOBODY
                rows = rows[~np.isin(rows, run)]
        return found

    def _best_run(self, rows: Indexes, conditions: Conditions) -> Indexes:
        """Rows of which each shows the value of the next; none if no run gains enough."""
        if len(rows) < 2:
            return rows[:0]
        masks = np.concatenate([conditions.masks, conditions.masks[:, ::-1]])
        lines, places = np.nonzero(masks)
        # All conditions, forward and then backward, end to end. No run may span two of them.
        ordered = np.where(lines < len(conditions.masks), rows[places], rows[::-1][places])
        gains = self._gains(ordered[:-1], ordered[1:], masks.mean(axis=1)[lines[1:]])
        gains[lines[:-1] != lines[1:]] = -1e4
        period = best_period(gains)
        if period.start == period.stop:
            return rows[:0]
        log_prior = conditions.log_priors[lines[period.start] % len(conditions.masks)]
        if gains[period].sum() + log_prior < _LEAST_GAIN:
            return rows[:0]
        return ordered[period.start : period.stop + 1]

    def _gains(self, rows: Indexes, owners: Indexes, shares: Floats) -> Floats:
        """Rows that meet a narrow condition, which `shares` of all do, more often match by chance."""
        sureness, frequencies = self._sureness[owners], self._frequencies[rows]
        moving = sureness * self._chances[self._cells.codes[rows], self._best[owners]]
        moving += (1.08 - sureness) * frequencies
        gains: Floats = np.log(moving / self._staying[rows] * np.where(frequencies > 0.02, shares, 1))
        return np.clip(gains, -_MOST_FOR_A_ROW, _MOST_FOR_A_ROW)
