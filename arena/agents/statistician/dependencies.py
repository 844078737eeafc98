"""Columns that tell another: records that share a key tend to share a value, always or only often."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from arena.agents.evidence.fields import Floats
from arena.agents.statistician.arrays import Tally, combined, joined, paired, ranks, totals, unpaired
from arena.agents.statistician.columns import ColumnModel
from arena.agents.statistician.values import EMPTY
from arena.table.column import Indexes

_LOOSENESSES = np.array([[0.03], [0.15], [0.6], [2.5], [10.0], [40.0]])
# The gain in log likelihood, for each record, that makes a key worth using.
_LEAST_GAIN = 0.08
_MOST_KEYS = 3
_MOST_SUGGESTIONS = 3
_SUREST_KEY = 0.98
_NEARLY_UNIQUE = 0.75
_MOST_RECORDS = 5000


class Dependency(Struct, frozen=True):
    """`looseness` is how many records of a group it takes to outweigh the column as a whole."""

    key: tuple[ColumnModel, ...]
    looseness: float
    gain: float


def find_dependencies(column: ColumnModel, others: Sequence[ColumnModel]) -> list[Dependency]:
    """The keys of one or two columns that best predict a record's value from those of other records."""
    records = np.flatnonzero(column.belief.confidence > 0.5)[:_MOST_RECORDS]
    codes = column.belief.best[records]
    # Where values hardly repeat, the few that do are errors, or records that were not linked.
    if len(np.unique(codes)) >= _NEARLY_UNIQUE * len(codes):
        return []
    priors = column.prior.of(records, codes).clip(min=0.1 / (len(records) + 1))

    def measure(*key: ColumnModel) -> Dependency:
        groups = combined(*(part.belief.best[records] for part in key))
        _, places, counts = np.unique(paired(groups, codes), return_inverse=True, return_counts=True)
        peers = np.bincount(groups)[groups] - 1
        told = (groups != EMPTY) & (peers > 0)
        lifts = ((counts[places] - 1) / priors)[told]
        gains = np.log((lifts + _LOOSENESSES) / (peers[told] + _LOOSENESSES)).sum(axis=1)
        return Dependency(key, float(_LOOSENESSES[gains.argmax(), 0]), gains.max() / (len(records) + 20))

    found = sorted(map(measure, others), key=lambda each: -each.gain)[:_MOST_KEYS]
    found = [each for each in found if each.gain > _LEAST_GAIN]
    if found:
        first = found[0]
        pair = max((measure(*first.key, other) for other in others), key=lambda each: each.gain)
        if len(set(pair.key)) == 2 and pair.gain > first.gain + _LEAST_GAIN:
            found = [pair, *found[:-1]] if len(found) > 1 else [pair, first]
    return [each for each in found if each.gain > found[0].gain / 4]


class GroupClue:
    """What the other records of each group hold. Keys overlap, so their evidence is added, not multiplied."""

    def __init__(self, column: ColumnModel, dependencies: Sequence[Dependency]) -> None:
        self._groups = [_Groups(column, dependency) for dependency in dependencies]

    def suggestions(self) -> Indexes:
        return np.concatenate([groups.suggestions() for groups in self._groups])

    def factors(self, records: Indexes, codes: Indexes, priors: Floats) -> Floats:
        odds = np.sum([groups.odds(records, codes) for groups in self._groups], axis=0)
        factors: Floats = 1 + odds / priors
        return factors


class _Groups:
    def __init__(self, column: ColumnModel, dependency: Dependency) -> None:
        self._groups = combined(*(part.belief.best for part in dependency.key))
        sure = _SUREST_KEY * np.prod([part.belief.confidence for part in dependency.key], axis=0)
        sure = sure * (self._groups != EMPTY)
        self._best = column.belief.best
        self._votes = column.belief.confidence * sure
        self._tally = Tally(paired(self._groups, self._best), self._votes)
        voters = totals(self._groups, self._votes)[self._groups] - self._votes + dependency.looseness
        self._odds_a_vote = sure / (sure * dependency.looseness + (1 - sure) * voters)

    def suggestions(self) -> Indexes:
        groups, codes = unpaired(self._tally.keys)
        leading = (ranks(groups, self._tally.amounts) < _MOST_SUGGESTIONS) & (groups != EMPTY)
        leading &= self._tally.amounts > 0.1 * totals(groups, self._tally.amounts)[groups]
        records, places = joined(self._groups, groups[leading])
        return paired(records, codes[leading][places])

    def odds(self, records: Indexes, codes: Indexes) -> Floats:
        own = self._votes[records] * (self._best[records] == codes)
        votes = np.maximum(self._tally.of(paired(self._groups[records], codes)) - own, 0)
        odds: Floats = votes * self._odds_a_vote[records]
        return odds
