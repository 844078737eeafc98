"""One column's cells, each beside the row that it is thought to belong to."""

from collections.abc import Mapping

import numpy as np

from arena.table.column import Indexes, Mask, encode
from arena.wire.cells import Cell
from benchmarks.specialist.arrays import Floats
from benchmarks.specialist.slips import slip_chances
from benchmarks.specialist.sources import NOBODY
from benchmarks.specialist.vocabulary import NULL, PRIORS, UNLISTED, Vocabulary

# A date, a phone or an email that more rows show than this is a default.
_MOST_ROWS_OF_A_HOUSEHOLD = 12


class Cells:
    """`dealt_codes` are places in `distinct`, and `gaps` is each row's chance of being left empty.

    `dealt_in` has the row in which each row's cell was dealt: another one where the column was shifted,
    and `NOBODY` where the shift lost it.
    """

    def __init__(self, name: str, table: Mapping[str, list[Cell]]) -> None:
        self.name = name
        self.table = table
        self.distinct, self.dealt_codes = encode(table[name])
        self.places = {cell: place for place, cell in enumerate(self.distinct)}
        self.gaps: Floats = np.full(len(self.dealt_codes), 0.08)
        self.vocabulary = Vocabulary(PRIORS[name])
        self.vocabulary.extend(self.distinct)
        self._slips = np.zeros((len(self.distinct), 0), np.float32)
        self.align(np.arange(len(self.dealt_codes)))

    def align(self, dealt_in: Indexes) -> None:
        self.dealt_in = dealt_in
        self.codes = self.dealt_codes[dealt_in]
        self.shown = [self.distinct[code] for code in self.codes.tolist()]
        self.is_empty: Mask = self.codes == self.places.get(None, NOBODY)

    def slips(self) -> Floats:
        """For each distinct cell and each value of the vocabulary, the chance that a slip gives the cell."""
        known = self._slips.shape[1]
        if known < len(self.vocabulary.values):
            added = slip_chances(self.name, self.distinct, self.vocabulary.values[known:])
            self._slips = np.hstack([self._slips, added])
            self._slips[:, NULL] = 0
            self._slips[:, UNLISTED] = self.vocabulary.prior.typical
            self._slips[self.codes[self.is_empty]] = 0
        return self._slips

    def frequencies(self) -> Floats:
        """For each row, the probability of its cell if that has nothing to do with its record."""
        prior, size = self.vocabulary.prior, len(self.codes)
        counts = np.bincount(self.dealt_codes)[self.codes]
        if prior.novelty or prior.all_values:
            shares: Floats = np.maximum(counts - 1.9, 0) / size
            return shares + prior.typical / 10
        return np.where(counts > _MOST_ROWS_OF_A_HOUSEHOLD, counts / size, prior.typical)

    def repeats_original(self, originals: Indexes) -> Mask:
        """The rows whose cell equals that of the row that they copy, and so is no further evidence."""
        same: Mask = (self.dealt_codes == self.dealt_codes[originals]) & (originals != NOBODY)
        return same[self.dealt_in]
