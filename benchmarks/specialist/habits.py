"""Choosing, for each source, the habits that best explain a column."""

from collections.abc import Mapping, Sequence

import numpy as np

from arena.table.column import Indexes
from benchmarks.specialist.arrays import Floats
from benchmarks.specialist.readings import Way
from benchmarks.specialist.scopes import Conditions, best_gains, chances_in_scope

# In natural logarithms: what a habit must gain, and the most that one row counts for or against it.
_LEAST_GAIN = 9
_MOST_FOR, _MOST_AGAINST = 6, 5
_MOST_HABITS = 8


def find_habits(
    likelihoods: Mapping[Way, Floats], sources: Sequence[Indexes], conditions: Conditions
) -> dict[Way, Floats]:
    """For each way that is in use, every row's probability of having been made that way.

    `likelihoods` has each cell's probability under each way, the plain one first. `sources` has each
    source's rows in order of time.
    """
    matrix = np.array(list(likelihoods.values()))
    weights = np.zeros_like(matrix)
    for rows in sources:
        weights[:, rows] = _weights(matrix[:, rows], conditions.among(rows))
    return {key: each for key, each in zip(likelihoods, weights, strict=True) if each.any()}


def _weights(likelihoods: Floats, conditions: Conditions) -> Floats:
    """Lay habits over one source's rows, the most telling first, while any gains enough."""
    weights = np.zeros_like(likelihoods)
    weights[0] = 1
    for _ in range(_MOST_HABITS):
        ratios = likelihoods / (weights * likelihoods).sum(axis=0)
        gains = np.clip(np.log(ratios), -_MOST_AGAINST, _MOST_FOR).astype(np.float32)
        hopeful = np.flatnonzero(np.maximum(gains - 0.3, 0).sum(axis=1) > _LEAST_GAIN)
        scores = best_gains(gains[hopeful, None] * conditions.masks) + conditions.log_priors
        if scores.max(initial=0) < _LEAST_GAIN:
            break
        way = hopeful[scores.max(axis=1).argmax()]
        chances = np.minimum(chances_in_scope(gains[way], conditions), 0.995)
        weights *= 1 - chances
        weights[way] += chances
    return weights
