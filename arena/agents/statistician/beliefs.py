"""What each record's value in one column may be, and how likely each candidate is."""

from collections.abc import Hashable, Mapping
from typing import Protocol

import numpy as np

from arena.agents.evidence.fields import Floats
from arena.agents.statistician.arrays import Tally, joined, paired, ranks, totals, unpaired
from arena.agents.statistician.values import EMPTY, Values
from arena.table.column import Indexes

# The name of the clue that comes from the same column of other records.
BY_ITS_GROUP = "group"


class Clue(Protocol):
    """What something other than a record's own reports says of its value."""

    def suggestions(self) -> Indexes:
        """The values worth considering, as `paired` records and codes."""

    def factors(self, records: Indexes, codes: Indexes, priors: Floats) -> Floats:
        """How many times likelier each candidate becomes, beside a value that the clue knows nothing of."""


class Predictions:
    """A clue that names values. Each has `odds` of being right, however rare it is."""

    def __init__(self, records: Indexes, codes: Indexes, odds: Floats) -> None:
        named = codes != EMPTY
        self._odds = Tally(paired(records, codes)[named], odds[named])

    def suggestions(self) -> Indexes:
        return self._odds.keys

    def factors(self, records: Indexes, codes: Indexes, priors: Floats) -> Floats:
        return 1 + self._odds.of(paired(records, codes)) / priors


class Belief:
    """Candidates, as `records` and `codes` with a weight each, and each record's weight for all other values.

    `factors` has each clue's part in the weights, so that a relation is never told what it said itself.
    """

    def __init__(
        self, candidates: Indexes, weights: Floats, unlisted: Floats, factors: Mapping[Hashable, Floats]
    ) -> None:
        self.records, self.codes = unpaired(candidates)
        self._candidates, self._weights, self._unlisted, self.factors = candidates, weights, unlisted, factors
        self.chances = self._chances(weights)
        self.best, self.confidence = self._choose(self.chances, rank=0)
        self._choices: dict[tuple[Hashable, int], tuple[Indexes, Floats]] = {}

    def without(self, clue: Hashable, rank: int = 0) -> tuple[Indexes, Floats]:
        """Each record's likeliest value, or the one at a later `rank`, and its chance, but for one clue."""
        heard = clue if clue in self.factors else None
        if (heard, rank) not in self._choices:
            chances = self._chances(self._weights / self.factors.get(heard, 1))
            self._choices[heard, rank] = self._choose(chances, rank)
        return self._choices[heard, rank]

    def chance_of(self, values: Values, records: Indexes, codes: Indexes) -> Floats:
        """The chance that each of these values would be graded right."""
        asked, candidates = joined(records, self.records)
        is_right = values.same(codes[asked], self.codes[candidates])
        return totals(asked, self.chances[candidates] * is_right, len(records))

    def decide(self, values: Values) -> Indexes:
        """For each record, the value of least expected cost. A gap costs half of what a wrong value does."""
        best, chance = self._choose(self.chance_of(values, self.records, self.codes) + self.chances / 100, 0)
        records = np.arange(len(best))
        truly_empty = self.chance_of(values, records, np.full(len(best), EMPTY))
        return np.where(1 - chance < (1 - truly_empty) / 2, best, EMPTY)

    def _chances(self, weights: Floats) -> Floats:
        whole = totals(self.records, weights, len(self._unlisted)) + self._unlisted
        chances: Floats = weights / whole[self.records]
        return chances

    def _choose(self, chances: Floats, rank: int) -> tuple[Indexes, Floats]:
        chosen = ranks(self.records, chances) == rank
        codes, confidence = np.full(len(self._unlisted), EMPTY), np.zeros(len(self._unlisted))
        codes[self.records[chosen]] = self.codes[chosen]
        confidence[self.records[chosen]] = chances[chosen]
        return codes, confidence
