"""Array types, and sums of probabilities over groups of rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from arena.table.column import Indexes

Floats = NDArray[np.floating[Any]]

# Smaller likelihoods would make subnormal products, which are slow.
_LEAST_LOG = -55


def normalised(weights: Floats) -> Floats:
    """Scaled so that the last axis sums to 1."""
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares


def from_logs(logs: Floats) -> Floats:
    """Likelihoods from their logarithms, scaled so that the largest along the last axis is 1."""
    likelihoods: Floats = np.exp(np.maximum(logs - logs.max(axis=-1, keepdims=True), _LEAST_LOG))
    return likelihoods


def sum_by(groups: Indexes, rows: Floats) -> Floats:
    """The sum of each group's rows. Groups are numbered from 0."""
    members = csr_array((np.ones(len(groups), rows.dtype), (groups, np.arange(len(groups)))))
    sums: Floats = members @ rows
    return sums


def sum_of_others(groups: Indexes, rows: Floats) -> Floats:
    """For each row, the sum of the other rows of its group."""
    return sum_by(groups, rows)[groups] - rows


def renumbered(labels: NDArray[np.integer[Any]]) -> Indexes:
    return np.unique(labels, return_inverse=True)[1]


def parents(groups: Indexes, larger_groups: Indexes) -> Indexes:
    """For each group, the larger group that its rows are in."""
    found = np.zeros(groups.max() + 1, np.intp)
    found[groups] = larger_groups
    return found


def pairs_within(groups: Indexes) -> tuple[Indexes, Indexes]:
    """Every pair of members of one group, the lower number first."""
    members = csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)))
    one, other = (members @ members.T).nonzero()
    return one[one < other].astype(np.intp), other[one < other].astype(np.intp)
