"""Grouping rows into households, and each household's rows into people."""

from collections.abc import Mapping, Sequence
from math import comb

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from arena.table.column import Indexes, Mask
from benchmarks.specialist.arrays import (
    Floats,
    from_logs,
    normalised,
    pairs_within,
    parents,
    renumbered,
    sum_by,
)
from benchmarks.specialist.sources import Sources

_PERSONAL = ("given_name", "family_name", "sex", "born", "email", "employer", "height_cm")
_SHARED = ("family_name", "house_number", "street", "postcode", "rent", "phone")
# The distance between two rows that are as likely to be of one household as not.
_FAR = 11
_ROWS_IN_A_HOUSEHOLD = 4.6
_PEOPLE_IN_A_HOUSEHOLD = 2.2


class Comparison:
    """Ratios of the probability that two records have one value in a column to that of two unrelated ones."""

    def __init__(self, likelihoods: Floats, prior: Floats) -> None:
        """Each belief is split into a share of the prior and a few peaks, so that products are sparse."""
        scaled = likelihoods / (likelihoods @ prior)[:, None]
        scaled -= scaled.min(axis=1, keepdims=True)
        rows, values = np.nonzero(scaled * prior > 5e-4)
        peaks = scaled[rows, values]
        self._peaks = csr_array((peaks * np.sqrt(prior[values]), (rows, values)), scaled.shape)
        self._mass = np.minimum(np.bincount(rows, peaks * prior[values], len(scaled)), 0.9995).astype(
            np.float32
        )

    def of_all(self) -> Floats:
        ratios: Floats = np.asarray(self._peaks @ self._peaks.T.toarray(order="C"))
        ratios += 1
        ratios -= np.outer(self._mass, self._mass)
        return ratios

    def of_pairs(self, one: Indexes, other: Indexes) -> Floats:
        shared: Floats = (self._peaks[one] * self._peaks[other]).sum(axis=1)
        ratios: Floats = 1 - self._mass[one] * self._mass[other] + shared
        return ratios


class Linker:
    """Works from the rows' likelihoods alone, so an earlier grouping cannot confirm itself."""

    def __init__(
        self,
        likelihoods: Mapping[str, Floats],
        priors: Mapping[str, Floats],
        codes: Mapping[str, Indexes],
        sources: Sources,
    ) -> None:
        """By column: each row's `likelihoods`, the `priors` of values, and the `codes` of the dealt cells."""
        self._likelihoods = likelihoods
        self._priors = priors
        self._codes = codes
        self._sources = sources
        self._rows = {name: Comparison(likelihoods[name], priors[name]) for name in likelihoods}

    def households(self) -> Indexes:
        """Cluster the rows, and then join the clusters that are one household before and after a move."""
        odds = _household_odds(self._rows) * np.float32(_ROWS_IN_A_HOUSEHOLD / len(self._sources.source))
        one, other = np.nonzero(np.triu(odds > 3e-5, 1))
        same_person, relatives = self._kinship(one, other)
        sure = odds[one, other] * same_person > 100
        odds[one, other] *= same_person + relatives
        distances = _FAR - np.log(np.clip(squareform(odds, checks=False), 1e-3, np.exp(_FAR - 1)))
        clusters = renumbered(fcluster(linkage(distances, "average"), _FAR, "distance"))
        size = clusters.max() + 1
        links = coo_array((np.ones(sure.sum()), (clusters[one[sure]], clusters[other[sure]])), (size, size))
        clusters = renumbered(connected_components(links, directed=False)[1][clusters])

        odds = _household_odds(self._pooled(clusters, _SHARED)) / (clusters.max() + 1)
        one, other = np.nonzero(np.triu(odds > 1, 1))
        return _join_best(one, other, odds[one, other] / 1.5, len(odds))[clusters]

    def _kinship(self, one: Indexes, other: Indexes) -> tuple[Floats, Floats]:
        """For pairs of rows of one household: their weights as one person, and as two."""
        ratios = {name: self._rows[name].of_all()[one, other] for name in _PERSONAL if name != "family_name"}
        email = np.minimum(ratios["email"], 300)
        same_person = 0.2 * (self._sources.source[one] != self._sources.source[other]) * email
        same_person *= ratios["given_name"] * ratios["born"] * ratios["height_cm"] * ratios["sex"]
        return same_person * (0.9 * ratios["employer"] + 0.1), 0.8 * (0.85 + 0.15 * email)

    def _pooled(self, groups: Indexes, names: Sequence[str]) -> dict[str, Comparison]:
        """Comparisons of groups of rows."""
        return {
            name: Comparison(from_logs(sum_by(groups, np.log(self._likelihoods[name]))), self._priors[name])
            for name in names
        }

    def moves(self, households: Indexes) -> tuple[Indexes, Indexes, Mask]:
        """The pairs of rows in households that moved, and whether the two have different addresses."""
        one, other = pairs_within(households)
        ratios = np.prod(
            [
                self._rows[name].of_pairs(one, other)
                for name in ("street", "house_number", "rent", "postcode")
            ],
            axis=0,
        )
        differ, agree = ratios < 0.01, ratios > 100
        moved = np.bincount(households[one], differ, households.max() + 1) > 1
        counted = moved[households[one]] & (differ | agree)
        return one[counted], other[counted], differ[counted]

    def people(self, households: Indexes, least_odds: float) -> Indexes:
        """Join the likeliest pairs of groups within each household, while their odds are high enough."""
        people = np.arange(len(households))
        copy_rows, copy_others, copy_odds = self._copy_odds(households)
        comparisons = self._rows
        for threshold in (1000, 100, 20, least_odds, least_odds):
            one, other = pairs_within(parents(people, households))
            reported = np.bincount(people, 1 << self._sources.source).astype(np.intp)
            apart = (reported[one] & reported[other]) == 0
            one, other = one[apart], other[apart]
            odds = _personal_odds({name: comparisons[name].of_pairs(one, other) for name in _PERSONAL})
            sizes, weights = np.bincount(people), _size_weights(len(self._sources.lags))
            odds *= weights[sizes[one] + sizes[other]] / weights[sizes[one]] / weights[sizes[other]]
            copies = csr_array(
                (np.log(copy_odds), (people[copy_rows], people[copy_others])), (len(sizes),) * 2
            )
            odds *= np.exp((copies + copies.T)[one, other])
            people = _join_best(one, other, odds / threshold, len(sizes))[people]
            comparisons = self._pooled(people, _PERSONAL)
        return people

    def _copy_odds(self, households: Indexes) -> tuple[Indexes, Indexes, Floats]:
        """Pairs of rows of a copier and its original, and what times and shared faults add to their odds."""
        one, other = pairs_within(households)
        rows, originals = np.concatenate([one, other]), np.concatenate([other, one])
        sources = self._sources
        of_copier = sources.copied[sources.source[rows]] == sources.source[originals]
        rows, originals = rows[of_copier], originals[of_copier]
        ratios = 3.6 * sources.may_copy(rows, originals)
        for name, codes in self._codes.items():
            likelihoods = self._likelihoods[name]
            independent = (normalised(likelihoods[originals] * self._priors[name]) * likelihoods[rows]).sum(
                axis=1
            )
            if_equal = np.clip(0.85 / independent, 0.85, 15)
            ratios *= np.where(codes[rows] == codes[originals], if_equal, 0.6)
        return rows, originals, 2 * (0.1 + ratios)


def _household_odds(columns: Mapping[str, Comparison]) -> Floats:
    """For all pairs, one household against two. The caps allow for cells that are in the wrong row."""
    address = np.maximum(columns["street"].of_all(), 0.02)
    address *= np.sqrt(np.minimum(columns["postcode"].of_all(), 30))
    address *= columns["house_number"].of_all() * columns["rent"].of_all()
    odds: Floats = (0.85 * address + 0.15) * (0.8 * columns["family_name"].of_all() + 0.2)
    odds *= np.minimum(columns["phone"].of_all(), 3000)
    return odds


def _personal_odds(ratios: Mapping[str, Floats]) -> Floats:
    """One person against two of one household, who may be twins, or a parent and a child of one name."""
    born, name = ratios["born"], ratios["given_name"]
    born = born / np.where(born > 1, 2, 1)
    email = ratios["email"] / (0.9 + 0.1 * ratios["email"])
    family = ratios["family_name"]
    same = born * name * ratios["sex"] * ratios["height_cm"] * email * (0.92 * ratios["employer"] + 0.08)
    same *= (0.97 * family + 0.03) / (0.8 * family + 0.2)
    odds: Floats = same / (0.95 + 0.025 * born + 0.028 * name * ratios["sex"])
    return odds


def _size_weights(sources: int) -> Floats:
    """For each number of rows, how many people a household has who are reported by that set of sources."""
    weights = [0.0]
    for size in range(1, sources + 1):
        chance = comb(sources - 1, size - 1) * 0.2 ** (size - 1) * 0.8 ** (sources - size)
        weights.append(_PEOPLE_IN_A_HOUSEHOLD * chance / comb(sources, size))
    return np.array(weights)


def _join_best(one: Indexes, other: Indexes, odds: Floats, groups: int) -> Indexes:
    """New numbers for the groups, once each pair with odds over 1 that is best for both has been joined."""
    best = np.ones(groups)
    np.maximum.at(best, one, odds)
    np.maximum.at(best, other, odds)
    labels, taken = np.arange(groups), set[int]()
    for pair in np.flatnonzero((odds == best[one]) & (odds == best[other])):
        if taken.isdisjoint((one[pair], other[pair])):
            taken.update((one[pair], other[pair]))
            labels[other[pair]] = one[pair]
    return renumbered(labels)
