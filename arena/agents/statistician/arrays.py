"""Joins and rankings on arrays of small whole numbers."""

import numpy as np

from arena.agents.evidence.fields import Floats
from arena.table.column import Indexes

_HALF = 32


def paired(one: Indexes, other: Indexes) -> Indexes:
    """One number for each pair, which sorts as the pair does."""
    return (one << _HALF) | other


def unpaired(pairs: Indexes) -> tuple[Indexes, Indexes]:
    return pairs >> _HALF, pairs & ((1 << _HALF) - 1)


def combined(*keys: Indexes) -> Indexes:
    """A code for each combination of keys, and 0 where any of them is 0."""
    codes = keys[0]
    for key in keys[1:]:
        places = np.unique(paired(codes, key), return_inverse=True)[1]
        codes = np.where((codes > 0) & (key > 0), places + 1, 0)
    return codes


def totals(groups: Indexes, amounts: Floats, size: int = 0) -> Floats:
    return np.bincount(groups, amounts, size).astype(np.float64)


def joined(left: Indexes, right: Indexes) -> tuple[Indexes, Indexes]:
    """Every pair of a place in `left` and a place in `right` that hold the same number."""
    order = np.argsort(right, kind="stable")
    sizes = np.bincount(right, minlength=left.max(initial=0) + 1)
    starts, matches = (np.cumsum(sizes) - sizes)[left], sizes[left]
    places = np.repeat(np.arange(len(left)), matches)
    offsets = np.arange(len(places)) - (np.cumsum(matches) - matches)[places]
    return places, order[starts[places] + offsets]


def ranks(groups: Indexes, scores: Floats) -> Indexes:
    """Each item's rank within its group: 0 for the highest score, and the earlier item first in a tie."""
    order = np.lexsort((-scores, groups))
    ranked = np.empty(len(order), np.intp)
    ranked[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranked


class Tally:
    """Amounts, added up by key."""

    def __init__(self, keys: Indexes, amounts: Floats) -> None:
        self.keys, places = np.unique(keys, return_inverse=True)
        self.amounts = totals(places, amounts)

    def of(self, keys: Indexes) -> Floats:
        if not len(self.keys):
            return np.zeros(len(keys))
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.amounts[places], 0.0)
