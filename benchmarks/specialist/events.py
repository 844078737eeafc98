"""Values that change once while the sources are at work: a move, a marriage, a new job."""

from collections.abc import Iterator, Sequence

import numpy as np

from arena.table.column import Indexes, Mask
from benchmarks.specialist.arrays import Floats, from_logs, normalised
from benchmarks.specialist.sources import EVENT_DAYS


class Timelines:
    """Each group's rows, in the order in which their sources looked. A `share` of groups have an event."""

    def __init__(self, groups: Indexes, looked_on: Floats, share: float) -> None:
        self._groups = groups
        self._passed = np.clip(looked_on / EVENT_DAYS, 0, 1)
        self._order = np.lexsort((looked_on, groups))
        self._share = share

    def stale_rows(self, columns: Sequence[tuple[Floats, Floats]]) -> Mask:
        """The rows that most likely came before an event. A column is its log likelihoods and prior."""
        stale = np.zeros(len(self._groups), np.bool_)
        for rows in self._batches():
            scores = np.log(self._split_priors(rows))
            for logs, prior in columns:
                for side in _sides(logs[rows]):
                    scores += np.log(from_logs(side) @ prior) + side.max(axis=-1)
            stale[rows] = np.arange(rows.shape[1]) < scores[:, :-1].argmax(axis=1)[:, None]
        return stale

    def beliefs(self, logs: Floats, old_priors: Floats, new_priors: Floats) -> tuple[Floats, Floats]:
        """Beliefs about each group's latest value, and about the value that each row's source saw."""
        latest, seen = np.zeros(new_priors.shape, np.float32), np.zeros_like(logs)
        for rows in self._batches():
            groups = self._groups[rows[:, 0]]
            before, after = _sides(logs[rows])
            old: Floats = from_logs(before) * old_priors[groups, None]
            new: Floats = from_logs(after) * new_priors[groups, None]
            scores: Floats = np.log(self._split_priors(rows)) + before.max(axis=-1) + after.max(axis=-1)
            scores += np.log(old.sum(axis=-1)) + np.log(new.sum(axis=-1))
            splits: Floats = normalised(from_logs(scores))[..., None].astype(np.float32)
            old, new = normalised(old) * splits, normalised(new) * splits
            latest[groups] = new.sum(axis=1)
            seen[rows] = new.cumsum(axis=1)[:, :-1] + old[:, ::-1].cumsum(axis=1)[:, -2::-1]
        return latest, seen

    def _batches(self) -> Iterator[Indexes]:
        """For each size of group, a matrix with the rows of one group in each line."""
        sizes = np.bincount(self._groups)[self._groups[self._order]]
        for size in np.unique(sizes):
            yield self._order[sizes == size].reshape(-1, size)

    def _split_priors(self, rows: Indexes) -> Floats:
        """The probability that none, one, ... or all of each group's rows came before an event."""
        priors: Floats = self._share * (np.diff(self._passed[rows], prepend=0, append=1, axis=1) + 0.01)
        priors[:, 0] += 1 - self._share
        return priors


def _sides(logs: Floats) -> tuple[Floats, Floats]:
    """For each place at which a group's rows can be split, the sums of the rows before it and after it."""
    before = np.cumulative_sum(logs, axis=1, include_initial=True)
    return before, before[:, -1:] - before
