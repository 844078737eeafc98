"""Ranks, and how far to trust them.

Scores come as one row an entrant and one column a drop, each in [0, 1]. Everyone plays the same
drops, so entrants are compared by their differences drop by drop, which cancels a drop's difficulty.
"""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.wire.errors import ArenaError

Floats = NDArray[np.float64]

ALPHA = 0.05
ROUNDING = 1e-12  # Far above the error of arithmetic on scores, far below the worth of one cell.


class Placing(Struct, frozen=True):
    """One entrant's place. Equal means share a rank and the very same `score`.

    `interval` is Student's 95% interval of the mean, clipped to [0, 1]. One drop, or none, gives
    (0, 1). Equal scores on all n drops do not prove that the next is equal too, so they give the
    exact binomial bound instead of a point: a share of up to 1 - 0.025^(1/n) of drops could score
    anything. Six perfect drops give (0.54, 1).

    `rank_range` runs from 1 + the entrants clearly better to N - the entrants clearly worse, and is then
    widened just enough that nobody's is better at either end than that of an entrant ranked as high or
    higher. A wider range can only hold the true rank more often.
    """

    rank: int
    score: float
    interval: tuple[float, float]
    rank_range: tuple[int, int]


class HeadToHead(Struct, frozen=True, eq=False):
    """Square matrices. At `[i, j]`: i's mean less j's, its p-value, and the drops on which i beat j."""

    differences: Floats
    p_values: Floats
    wins: NDArray[np.intp]


def rank(scores: Sequence[Sequence[float]]) -> list[Placing]:
    """Place every entrant; the result is in the order of `scores`."""
    table = _as_table(scores)
    means = _means(table)
    pairs = _compared(table, means)
    clear = pairs.p_values < ALPHA
    ahead = (pairs.differences < 0).sum(axis=1)
    best = 1 + (clear & (pairs.differences < 0)).sum(axis=1)
    worst = len(table) - (clear & (pairs.differences > 0)).sum(axis=1)
    level_or_behind = means <= means[:, None]
    firsts = np.where(level_or_behind, best, len(table)).min(axis=1, initial=len(table))
    lasts = np.where(level_or_behind.T, worst, 1).max(axis=1, initial=1)
    ranges = zip(firsts.tolist(), lasts.tolist(), strict=True)
    return list(map(Placing, (1 + ahead).tolist(), means.tolist(), _intervals(table, means), ranges))


def head_to_head(scores: Sequence[Sequence[float]]) -> HeadToHead:
    """Compare all pairs by two-sided paired t-tests, with Holm's correction over all of them.

    No p is taken to be below 2^(1-n), where n counts the drops on which the two differ: that is how often
    one of two equal entrants wins all n by luck. Without this floor, t mistakes such luck for consistency
    when a few drops score either nothing or nearly everything. Where all differences are the same, t is
    undefined and p is the floor.
    """
    table = _as_table(scores)
    return _compared(table, _means(table))


def _compared(table: Floats, means: Floats) -> HeadToHead:
    entrants, drops = table.shape
    differences, wins = means[:, None] - means, _wins(table)
    p_values = np.ones((entrants, entrants))
    if entrants > 1 and drops > 1:
        upper = np.triu_indices(entrants, 1)
        raw = _paired_p_values(differences[upper], _spreads_of_differences(table), drops)
        floor = np.ldexp(1.0, 1 - (wins + wins.T)[upper])
        p_values[upper] = p_values.T[upper] = _holm(np.maximum(raw, floor))
    return HeadToHead(differences, p_values, wins)


def _as_table(scores: Sequence[Sequence[float]]) -> Floats:
    lengths = {len(row) for row in scores}
    if len(lengths) > 1:
        raise ArenaError(f"Every entrant needs one score a drop, but they have {sorted(lengths)} scores.")
    table = np.array(scores, dtype=np.float64).reshape(len(scores), max(lengths, default=0))
    outside = table[~((table >= -ROUNDING) & (table <= 1 + ROUNDING))]
    if outside.size:
        raise ArenaError(f"A score lies between 0 and 1, but one is {outside[0]}.")
    table.clip(0, 1, out=table)
    return table


def _means(table: Floats) -> Floats:
    """Each row's mean, with means that differ only by rounding made identical."""
    drops = max(table.shape[1], 1)
    means = np.array([math.fsum(row) / drops for row in table.tolist()], dtype=np.float64)
    order = np.argsort(means)
    ascending = means[order]
    starts_a_tie = np.diff(ascending, prepend=-np.inf) > ROUNDING
    means[order] = ascending[starts_a_tie][starts_a_tie.cumsum() - 1]
    return means


def _wins(table: Floats) -> NDArray[np.intp]:
    by_drop, wins = table.T.copy(), np.zeros((len(table), len(table)), np.intp)
    for entrant, row in enumerate(table):
        gaps = row[:, None] - by_drop[:, entrant:]
        wins[entrant, entrant:] = (gaps > ROUNDING).sum(axis=0, dtype=np.int32)
        wins[entrant:, entrant] = (gaps < -ROUNDING).sum(axis=0, dtype=np.int32)
    return wins


def _spreads_of_differences(table: Floats) -> Floats:
    """The standard deviation of each pair's differences, in `triu_indices` order."""
    centred = table - table.mean(axis=1, keepdims=True)
    # A row at a time: a covariance matrix would be quicker, but its cancellation fakes a variance.
    gaps = (centred[entrant + 1 :] - row for entrant, row in enumerate(centred))
    squares = np.concatenate([np.einsum("ij,ij->i", gap, gap) for gap in gaps])
    spreads: Floats = np.sqrt(squares / (table.shape[1] - 1))
    return spreads


def _paired_p_values(differences: Floats, spreads: Floats, drops: int) -> Floats:
    """Student's distribution is slow to work out, so a p that is plainly below every floor is left at 0."""
    from scipy.special import stdtr

    p_values = np.where(differences == 0, 1.0, 0.0)
    varied = np.flatnonzero(spreads > ROUNDING)
    t = np.abs(differences[varied]) / spreads[varied] * math.sqrt(drops)
    ladder = np.geomspace(1, 1000, 200)
    open_ = t < ladder[2 * stdtr(drops - 1, -ladder) < 2.0**-drops].min(initial=np.inf)
    p_values[varied[open_]] = 2 * stdtr(drops - 1, -t[open_])
    return p_values


def _holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def _intervals(table: Floats, means: Floats) -> list[tuple[float, float]]:
    entrants, drops = table.shape
    if drops < 2:
        return [(0.0, 1.0)] * entrants

    from scipy.special import stdtrit

    spreads, unseen = table.std(axis=1, ddof=1), 1 - math.pow(ALPHA / 2, 1 / drops)
    margins = float(stdtrit(drops - 1, 1 - ALPHA / 2)) * spreads / math.sqrt(drops)
    lows = np.where(spreads > ROUNDING, means - margins, means - unseen * means)
    highs = np.where(spreads > ROUNDING, means + margins, means + unseen * (1 - means))
    return list(zip(lows.clip(min=0).tolist(), highs.clip(max=1).tolist(), strict=True))
