"""What a table that is already reconciled says of the columns that refer to it, or repeat it."""

from collections.abc import Iterator, Sequence

import numpy as np

from arena.agents.evidence.fields import ENOUGH_ROWS
from arena.agents.statistician.arrays import joined
from arena.agents.statistician.beliefs import Predictions
from arena.agents.statistician.columns import ColumnModel
from arena.agents.statistician.values import EMPTY
from arena.table.column import Indexes

_LEAST_AGREEMENT = 0.4
_SUREST = 0.95
_MOST_MATCHES = 8
_NEARLY_UNIQUE = 0.9
_LEAST_OVERLAP = 0.1


class Lookup:
    """`target` repeats what the other table has in the rows that match `given`."""

    def __init__(self, given: ColumnModel, theirs: Indexes, target: ColumnModel, told: Indexes) -> None:
        self.given, self.target = given, target
        matches = np.bincount(theirs)[theirs]
        usable = (theirs != EMPTY) & (told != EMPTY) & (matches <= _MOST_MATCHES)
        self._theirs, self._told, self._shares = theirs[usable], told[usable], 1 / matches[usable]
        self.agreement = self._agreement()

    def _agreement(self) -> float:
        """How much more often than by chance a record's value is among those that it is told."""
        best = self.target.belief.best
        records, rows = joined(np.where(best != EMPTY, self.given.belief.best, EMPTY), self._theirs)
        agreeing, by_chance = (
            len(np.unique(records[best[records] == told[rows]])) for told in (self._told, self._told[::-1])
        )
        return (agreeing - by_chance) / (len(np.unique(records)) - by_chance + ENOUGH_ROWS / 2)

    def clue(self) -> Predictions:
        codes, chances = self.given.belief.without(frozenset((self.given, self.target)))
        records, rows = joined(codes, self._theirs)
        sure = chances[records] * min(_SUREST, self.agreement)
        return Predictions(records, self._told[rows], self._shares[rows] * sure / (1 - sure))


def find_lookups(
    key: ColumnModel, keys: Indexes, copies: Sequence[tuple[ColumnModel, Indexes]]
) -> Iterator[Lookup]:
    """The columns that repeat one of the other table's, each both ways round.

    `keys` are the other table's, in the codes of `key`. `copies` pairs one of our columns with one of theirs.
    """
    for column, theirs in copies:
        forward, backward = Lookup(key, keys, column, theirs), Lookup(column, theirs, key, keys)
        if forward.agreement >= _LEAST_AGREEMENT:
            yield from (forward, backward)
        elif not key.written.any() and _could_stand_for_a_key(column, theirs):
            backward.agreement = _SUREST
            yield backward


def _could_stand_for_a_key(column: ColumnModel, theirs: Indexes) -> bool:
    """With no reference to go by, a column can join the tables if its values are theirs and are unique."""
    theirs = theirs[theirs != EMPTY]
    shared = np.intersect1d(column.belief.best, theirs)
    is_unique = len(np.unique(theirs)) >= _NEARLY_UNIQUE * len(theirs)
    is_sparse = np.ptp(column.values.numbers[shared]) > 10 * len(shared) if len(shared) else False
    return is_unique and bool(is_sparse) and len(shared) >= max(ENOUGH_ROWS, _LEAST_OVERLAP * len(theirs))
