"""A table's rows as reports: who made each, when, and of which record."""

import numpy as np

from arena.agents.evidence.fields import Floats
from arena.agents.statistician import scopes
from arena.agents.statistician.arrays import joined
from arena.table.column import Indexes, Mask

_PERIODS = 24
_MOST_SOURCES = 30


class Reports:
    """`one` and `other` list each two rows of one record, both ways round.

    `conditions` are those that may confine a habit: source, period, and the `categories` that are passed.
    """

    def __init__(self, sources: Indexes, entered: Floats, records: Indexes, categories: list[Mask]) -> None:
        self.sources, self.records = sources, records
        self.size = int(records.max()) + 1
        one, other = joined(records, records)
        self.one, self.other = one[one != other], other[one != other]
        latest = np.full(self.size, -np.inf)
        np.fmax.at(latest, records, entered)
        # How many days before its record's last report each row was entered.
        self.age: Floats = np.nan_to_num(latest[records] - entered)
        self.conditions: Mask = np.column_stack(
            [
                np.ones(len(sources), np.bool_),
                *scopes.categories(sources, _MOST_SOURCES),
                *scopes.thresholds(entered, _PERIODS),
                *categories,
            ]
        )

    def any_peer(self, holds: Mask) -> Mask:
        """For each row, whether another report of its record is among those for which something holds."""
        found: Mask = np.bincount(self.one[holds[self.other]], minlength=len(holds)) > 0
        return found
