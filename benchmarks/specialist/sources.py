"""Who entered each row and when, which sources copy another, and which are behind."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from arena.table.column import Indexes, Mask, encode
from arena.wire.cells import Cell
from benchmarks.specialist.arrays import Floats, pairs_within

NOBODY = -1
# Moves, marriages and changes of job fall within these first days.
EVENT_DAYS = 219

_COPIERS = _LAGGARDS = 2
_DAYS_TO_COPY = (3.6, 95)
_LAGS = range(45, 200, 25)


class Sources:
    """For each row its `source` and its `day` of entry. `copied` has, for each source, the one it copies."""

    def __init__(self, names: Sequence[Cell], entered: Sequence[Cell], births: Sequence[Cell]) -> None:
        self.source = encode(names)[1]
        moments = np.array(entered, "datetime64[s]")
        self.day: Floats = (moments - moments.min()) / np.timedelta64(1, "D")
        order = self.day.argsort()
        self.in_time_order = [order[self.source[order] == each] for each in range(self.source.max() + 1)]
        self.lags: Floats = np.zeros(len(self.in_time_order))
        self.copied = self._find_copied(births)

    def looked_on(self) -> Floats:
        """For each row, the day on which its source saw what it reports."""
        days: Floats = self.day - self.lags[self.source]
        return days

    def may_copy(self, rows: Indexes, originals: Indexes) -> Mask:
        is_copier: Mask = self.copied[self.source[rows]] == self.source[originals]
        return is_copier & self._soon_after(rows, originals)

    def originals(self, people: Indexes) -> Indexes:
        """For each row, the row of the same person that it may have copied, or `NOBODY`."""
        rows, others = _both_ways(*pairs_within(people))
        copies = self.may_copy(rows, others)
        found = np.full(len(people), NOBODY)
        found[rows[copies]] = others[copies]
        return found

    def fit_lags(self, one: Indexes, other: Indexes, differ: Mask) -> None:
        """Learn from pairs of rows of households that moved: they `differ` if the move fell between them."""

        def fit(lags: Floats) -> float:
            passed = np.clip((self.day - lags[self.source]) / EVENT_DAYS, 0, 1)
            between = 0.02 + 0.9 * np.abs(passed[one] - passed[other])
            return float(np.log(np.where(differ, between, 1 - between)).sum())

        candidates: list[Floats] = []
        for laggards in combinations(range(len(self.lags)), _LAGGARDS):
            for days in product(_LAGS, repeat=_LAGGARDS):
                candidates.append(np.bincount(laggards, days, len(self.lags)).astype(np.float64))
        self.lags = max(candidates, key=fit)

    def _soon_after(self, rows: Indexes, originals: Indexes) -> Mask:
        days = self.day[rows] - self.day[originals]
        return (days >= _DAYS_TO_COPY[0]) & (days <= _DAYS_TO_COPY[1])

    def _find_copied(self, births: Sequence[Cell]) -> Indexes:
        """A copier's rows come soon after its original's rows with the same date of birth."""
        codes = encode(births)[1]
        rows, others = _both_ways(*pairs_within(codes))
        is_rare = np.bincount(codes)[codes[rows]] <= len(self.lags)
        excess = np.zeros((len(self.lags), len(self.lags)))
        signs = np.where(self._soon_after(rows, others), 1, -1)
        np.add.at(excess, (self.source[rows], self.source[others]), signs * is_rare)
        np.fill_diagonal(excess, -np.inf)
        copied = np.full(len(self.lags), NOBODY)
        for copier in np.argsort(-excess.max(axis=1))[:_COPIERS]:
            copied[copier] = excess[copier].argmax()
        return copied


def _both_ways(one: Indexes, other: Indexes) -> tuple[Indexes, Indexes]:
    return np.concatenate([one, other]), np.concatenate([other, one])
