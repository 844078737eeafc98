"""The ways in which a habit may have made a column's cells, and how each has them read."""

import re
from operator import eq
from typing import Protocol

import numpy as np
from msgspec import Struct

from arena.table.column import Indexes, Mask
from arena.wire.cells import Cell
from benchmarks.specialist.arrays import Floats
from benchmarks.specialist.cells import Cells
from benchmarks.specialist.changes import Chain, apply, undo
from benchmarks.specialist.sources import NOBODY
from benchmarks.specialist.vocabulary import NULL, UNLISTED

# How many unlisted values give the same cell, under a change that cannot be undone.
_MERGED_VALUES = 20
_SHARE_DRAGGED = 0.72
# Where a change fills gaps, some rows are passed over: those under another gap.
_SHARE_FILLED = 0.6


class Reading(Struct, frozen=True):
    """The probability of a row's cell is its `background`, plus `chances` for some rows and true values."""

    rows: Indexes
    values: Indexes
    chances: Floats
    background: Floats

    def expected(self, beliefs: Floats) -> Floats:
        """The probability of each row's cell, given beliefs about its true value."""
        weights = self.chances * beliefs[self.rows, self.values]
        return np.bincount(self.rows, weights, len(beliefs)) + self.background


class Way(Protocol):
    def read(self, cells: Cells) -> Reading: ...

    def keeps(self, cells: Cells) -> Floats:
        """For each row, the chance that a value equal to its cell would have been left as it is."""
        return cells.is_empty * 1.0

    def values_in(self, cells: Cells, rows: list[int]) -> list[Cell]:
        """What the true values of some rows may be, if they were made this way."""
        return []


class Changed(Way):
    """Each cell went through some entries of the pack, or none."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain

    def shown_as(self, cells: Cells) -> Indexes:
        """For each value of the vocabulary, the distinct cell that it becomes, or `NOBODY`."""
        results = apply(self.chain, cells.vocabulary.values)
        places = np.array([cells.places.get(result, NOBODY) for result in results])
        places[UNLISTED] = NOBODY
        return places

    def read(self, cells: Cells) -> Reading:
        shown_as, every_row = self.shown_as(cells), np.arange(len(cells.codes))
        order = shown_as.argsort()
        first, last = (np.searchsorted(shown_as[order], cells.codes, side) for side in ("left", "right"))
        rows = np.repeat(every_row, last - first)
        values = order[np.arange(len(rows)) + (last - np.cumsum(last - first))[rows]]
        # Values that the vocabulary lacks may give the cell too.
        merges = any(step.change.undo is None and not step.change.sees_gaps for step in self.chain)
        unlisted = np.where(last > first, _MERGED_VALUES * merges, 0.3 * bool(self.chain))
        return Reading(
            np.concatenate([rows, every_row]),
            np.concatenate([values, np.full(len(every_row), UNLISTED)]),
            np.concatenate([1 - cells.gaps[rows], unlisted * cells.vocabulary.prior.typical]),
            cells.gaps * (cells.codes == shown_as[NULL]),
        )

    def keeps(self, cells: Cells) -> Floats:
        kept = map(eq, apply(self.chain, cells.distinct), cells.distinct)
        return np.fromiter(kept, np.float64)[cells.codes]

    def values_in(self, cells: Cells, rows: list[int]) -> list[Cell]:
        return undo(self.chain, [cells.shown[row] for row in rows])


PLAIN = Changed(())


class Unrelated(Way):
    """The cells are those of other records, as when a column was sorted alone."""

    def read(self, cells: Cells) -> Reading:
        rows = np.flatnonzero(cells.is_empty)
        background = np.where(cells.is_empty, cells.gaps, cells.frequencies())
        return Reading(rows, np.full(len(rows), NULL), 1 - cells.gaps[rows], background)


class Exchanged(Way):
    """The values are in another column."""

    def __init__(self, other: str) -> None:
        self._other = other

    def read(self, cells: Cells) -> Reading:
        return _exactly(cells, cells.table[self._other])

    def values_in(self, cells: Cells, rows: list[int]) -> list[Cell]:
        return [cells.table[self._other][row] for row in rows]


class RunTogether(Way):
    """Another column's text follows the value, which is one word or two."""

    def __init__(self, words: int) -> None:
        self._pattern = re.compile(r"([^ ,;]+)[ ,;]." if words == 1 else r"(\S+ (?:& Sons|\w+))[ ,;].")

    def read(self, cells: Cells) -> Reading:
        return _exactly(cells, self.values_in(cells, list(range(len(cells.shown)))))

    def values_in(self, cells: Cells, rows: list[int]) -> list[Cell]:
        matches = [self._pattern.match(str(cells.shown[row])) for row in rows]
        return [match[1] if match else None for match in matches]


class Dragged(Way):
    """Most cells repeat the one above. `order` has the rows as the habit meets them."""

    def __init__(self, order: Indexes) -> None:
        self.order = order

    def repeats(self, cells: Cells) -> Mask:
        rows = self.order[~cells.is_empty[self.order]]
        found = np.zeros(len(self.order), np.bool_)
        found[rows[1:]] = cells.codes[rows[1:]] == cells.codes[rows[:-1]]
        return found

    def read(self, cells: Cells) -> Reading:
        plain = PLAIN.read(cells)
        chances = plain.chances * self.keeps(cells)[plain.rows]
        background = plain.background + _SHARE_DRAGGED * self.repeats(cells)
        return Reading(plain.rows, plain.values, chances, background)

    def keeps(self, cells: Cells) -> Floats:
        return np.where(cells.is_empty, 1, 1 - _SHARE_DRAGGED)


class FilledFromAbove(Dragged):
    """Cells that would be empty repeat the one above."""

    def read(self, cells: Cells) -> Reading:
        plain, repeats = PLAIN.read(cells), self.repeats(cells)
        filled, kept = np.flatnonzero(repeats), self.keeps(cells)
        return Reading(
            np.concatenate([plain.rows, filled]),
            np.concatenate([plain.values, np.full(len(filled), NULL)]),
            np.concatenate([plain.chances * kept[plain.rows], np.full(len(filled), _SHARE_FILLED)]),
            plain.background * kept + cells.gaps * repeats,
        )

    def keeps(self, cells: Cells) -> Floats:
        return np.where(cells.is_empty, 1 - _SHARE_FILLED, 1)


def _exactly(cells: Cells, truths: list[Cell]) -> Reading:
    """Each filled cell says that its row has this true value; None where it says nothing."""
    values = np.array([cells.vocabulary.places.get(truth, NULL) for truth in truths])
    values[cells.is_empty] = NULL
    chances = (1 - cells.gaps) * (cells.is_empty | (values != NULL))
    return Reading(np.arange(len(values)), values, chances, cells.gaps * cells.is_empty)
