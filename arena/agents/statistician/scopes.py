"""Finding where something happens: in which source, period, category, or range of values."""

import numpy as np

from arena.agents.evidence.fields import RECURRING, Floats
from arena.table.column import Indexes, Mask

# The gain in log likelihood that a split must bring. Chance gives this much about once in 2,000 tries.
_LEAST_GAIN = 6.0
_MOST_DEPTH = 8
# A part's rate is drawn towards that of the whole as if by so many rows.
_SHRINKAGE = 2.0


def categories(codes: Indexes, most: int) -> list[Mask]:
    """A condition for each of the commonest codes."""
    counts = np.bincount(codes)
    commonest = np.argsort(-counts, kind="stable")[:most]
    return [codes == code for code in commonest if counts[code] >= RECURRING]


def thresholds(numbers: Floats, parts: int) -> list[Mask]:
    """Conditions that cut the numbers into equal parts."""
    known = np.sort(numbers[np.isfinite(numbers)])
    if not len(known):
        return []
    cuts = np.unique(known[len(known) * np.arange(1, parts) // parts])
    return [numbers < cut for cut in cuts]


def rates(happened: Floats, known: Mask, conditions: Mask, usual: float) -> Floats:
    """For every row, how often something happens in rows like it, by a decision tree.

    `happened` is from 0 to 1, and counts only where it is `known`. `conditions` has a row for each row and a
    column for each condition. `usual` is the rate to expect before any row is seen.
    """
    found = np.empty(len(known))
    parts = [(np.arange(len(known)), usual, 0)]
    while parts:
        rows, outer_rate, depth = parts.pop()
        examples = rows[known[rows]]
        rate = (happened[examples].sum() + _SHRINKAGE * outer_rate) / (len(examples) + _SHRINKAGE)
        split = _best_split(happened[examples], conditions[examples]) if depth < _MOST_DEPTH else None
        if split is None:
            found[rows] = rate
        else:
            holds = conditions[rows, split]
            parts += [(rows[holds], rate, depth + 1), (rows[~holds], rate, depth + 1)]
    return found


def _best_split(happened: Floats, conditions: Mask) -> int | None:
    size, cases = len(happened), float(happened.sum())
    if min(cases, size - cases) < 1.5:
        return None
    telling = happened > 0.01
    sizes = conditions.sum(axis=0, dtype=np.int32).astype(np.float64)
    within = np.einsum("i,ij->j", happened[telling], conditions[telling])
    fits = _log_likelihood(within, sizes) + _log_likelihood(cases - within, size - sizes)
    best = int(fits.argmax())
    gain = fits[best] - _log_likelihood(np.array([cases]), np.array([float(size)]))[0]
    return best if gain >= _LEAST_GAIN else None


def _log_likelihood(cases: Floats, sizes: Floats) -> Floats:
    rate = (cases.clip(0, sizes) + 0.05) / (sizes + 0.1)
    found: Floats = cases * np.log(rate) + (sizes - cases) * np.log1p(-rate)
    return found
