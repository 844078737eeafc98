"""Finding the rows on which a habit acts: a period of one source, under at most one more condition."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct

from arena.drops.expert.reports import sort_key
from arena.table.column import Indexes, Mask, encode
from arena.table.values.text import shape
from arena.wire.cells import Cell, as_text
from benchmarks.specialist.arrays import Floats

_BOUNDS = 10
_SHAPES = 4
# A period often runs from a source's first row to its last.
_LOG_WEIGHT_OF_AN_END = 2.5


class Conditions(Struct, frozen=True):
    """For each condition, which rows meet it and the logarithm of its prior. The first takes every row."""

    masks: Mask
    log_priors: Floats

    def among(self, rows: Indexes) -> "Conditions":
        return Conditions(self.masks[:, rows], self.log_priors)


def conditions_on(values: Sequence[Cell], categories: Sequence[Indexes]) -> Conditions:
    """No condition, each category, ranges of the `values`, and their commonest shapes."""
    masks, priors = [np.ones(len(values), np.bool_)], [1.0]
    for codes in categories:
        for code, count in Counter(codes.tolist()).most_common(12):
            masks.append(codes == code)
            priors.append(0.3 * count / len(codes))
    distinct, codes = encode(values)
    ranks = np.argsort(sorted(range(len(distinct)), key=lambda at: sort_key(distinct[at])))[codes]
    filled = np.array([value is not None for value in distinct])[codes]
    for bound in np.unique(np.quantile(ranks[filled], np.arange(1, _BOUNDS) / _BOUNDS)):
        masks += [ranks >= bound, (ranks <= bound) & filled]
        priors += [0.15 / _BOUNDS] * 2
    shapes = encode(list(map(_shape, distinct)))[1][codes]
    for code, count in Counter(shapes[filled].tolist()).most_common(_SHAPES):
        masks.append(shapes == code)
        priors.append(0.3 * count / len(codes))
    return Conditions(np.array(masks), np.log(priors))


@lru_cache(maxsize=20_000, typed=True)
def _shape(value: Cell) -> str:
    return shape(as_text(value))


def running_totals(gains: Floats) -> Floats:
    """Sums along the last axis, beginning with 0."""
    return np.cumulative_sum(gains, axis=-1, include_initial=True)


def best_gains(gains: Floats) -> Floats:
    """The largest sum of a run, along the last axis."""
    totals = running_totals(gains)
    best: Floats = (totals - np.minimum.accumulate(totals, axis=-1)).max(axis=-1)
    return best


def best_period(gains: Floats) -> slice:
    """The run with the largest sum."""
    totals = running_totals(gains)
    end = int((totals - np.minimum.accumulate(totals)).argmax())
    return slice(int(totals[: end + 1].argmin()), end)


def chances_in_scope(gains: Floats, conditions: Conditions) -> Floats:
    """For each row, the probability that it is in scope, over all conditions and periods.

    `gains` has each row's log likelihood ratio for the habit. A row's own is left out of its result.
    """
    totals = running_totals(gains.astype(np.float64) * conditions.masks)
    starts, ends = -totals[:, :-1], totals[:, 1:].copy()
    starts[:, 0] += _LOG_WEIGHT_OF_AN_END
    ends[:, -1] += _LOG_WEIGHT_OF_AN_END
    started = np.logaddexp.accumulate(starts, axis=1) + conditions.log_priors[:, None]
    ended = np.logaddexp.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    total = np.logaddexp.reduce(started + ends, axis=None)
    inside = (np.exp(started + ended - total) * conditions.masks).sum(axis=0)
    without_own = inside * np.exp(-gains)
    chances: Floats = without_own / (without_own + np.maximum(1 - inside, 1e-9))
    return chances
