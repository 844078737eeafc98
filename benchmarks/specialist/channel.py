"""One column: what is known of how its sources spoil it, and so what each cell says of the truth."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from arena.drops.tasks.spec import ColumnSpec
from arena.table.column import Indexes, Mask
from arena.wire.cells import Cell
from benchmarks.specialist import readings
from benchmarks.specialist.arrays import Floats
from benchmarks.specialist.cells import Cells
from benchmarks.specialist.changes import Chain, ChangeSearch, Mistake
from benchmarks.specialist.habits import find_habits
from benchmarks.specialist.readings import PLAIN, Changed, Way
from benchmarks.specialist.scopes import conditions_on
from benchmarks.specialist.shifts import ShiftSearch
from benchmarks.specialist.sources import NOBODY, Sources
from benchmarks.specialist.vocabulary import NULL, UNLISTED

_NAMES = ("given_name", "family_name", "employer")
_WORDS = {"given_name": 1, "family_name": 1, "town": 1, "street": 2, "employer": 2}
_SURE = 0.6
_SAMPLES = 3


class Channel:
    """`habits` has, for each way in which cells are made, every row's probability of being made that way.

    Beside these, a cell may be a slip or a mix-up, at rates that are learnt for each source.
    """

    def __init__(self, spec: ColumnSpec, table: Mapping[str, list[Cell]], sources: Sources) -> None:
        self.cells = Cells(spec.name, table)
        size = len(self.cells.codes)
        self.habits: dict[Way, Floats] = {PLAIN: np.ones(size)}
        self._sources = sources
        self._slips: Floats = np.full(size, 0.12)
        self._mixups: Floats = np.full(size, 0.08)
        self._search = ChangeSearch(spec, self.cells.vocabulary.values[-1])
        self._changes: dict[Chain, Changed] = {}

    def likelihoods(self) -> Floats:
        """For each row and each value of the vocabulary, the probability of the row's cell."""
        cells = self.cells
        found = cells.slips()[cells.codes]
        found *= self._slips[:, None].astype(np.float32)
        background = self._mixups * cells.frequencies()
        for way, chances in self.habits.items():
            reading, weights = way.read(cells), self._trust() * chances
            found[reading.rows, reading.values] += weights[reading.rows] * reading.chances
            background += weights * reading.background
        found += background[:, None].astype(np.float32)
        found[cells.dealt_in == NOBODY] = 1
        return found

    def find_shifts(self, beliefs: Floats, originals: Indexes, categories: list[Indexes]) -> None:
        """`beliefs` are about the value that each row's source saw, from all evidence but the row's cell."""
        cells = self.cells
        cells.align(np.arange(len(beliefs)))
        staying = np.maximum(self._explained(beliefs), cells.repeats_original(originals))
        staying = 0.85 * np.maximum(staying, PLAIN.read(cells).expected(beliefs)) + sum(self._noise(beliefs))
        changes = [way for way in self.habits if isinstance(way, Changed)]
        conditions = conditions_on(cells.shown, categories)
        search = ShiftSearch(cells, beliefs, staying, changes)
        cells.align(search.dealt_in(self._sources.in_time_order, conditions))

    def find_changes(self, beliefs: Floats, originals: Indexes, *, in_pairs: bool) -> None:
        """Look in the pack for what turns believed values into the cells that are shown."""
        cells, best = self.cells, beliefs.argmax(axis=1)
        counted = (cells.dealt_in != NOBODY) & ~cells.repeats_original(originals)
        mistakes: dict[int, Mistake] = {}
        for row in np.flatnonzero(counted & (beliefs.max(axis=1) > _SURE) & (best != UNLISTED)).tolist():
            if cells.vocabulary.values[best[row]] != cells.shown[row]:
                mistakes[row] = (cells.vocabulary.values[best[row]], cells.shown[row])
        filled: list[Cell] = [shown for _, shown in mistakes.values() if shown is not None]
        self._search.add_samples(self._samples(filled))
        self._search.find_steps([*mistakes.values(), *((None, shown) for shown in filled)])
        if in_pairs:
            is_open = (self._explained(beliefs) < 0.1) & ~cells.is_empty
            self._search.find_pairs([mistake for row, mistake in mistakes.items() if is_open[row]])
        for chain in self._search.chains:
            self._changes.setdefault(chain, Changed(chain))

    def find_habits(
        self, beliefs: Floats, originals: Indexes, categories: list[Indexes], guesses: list[Cell]
    ) -> None:
        """`guesses` stand in for the values of which `beliefs` are unsure, to tell their range or shape."""
        cells = self.cells
        has_cell, is_copied = cells.dealt_in != NOBODY, cells.repeats_original(originals)
        slipped, mixed = self._noise(beliefs)
        likelihoods = {}
        for way in self._ways(categories):
            # A cell that repeats its original shows that the copier left it alone.
            expected = np.where(is_copied, way.keeps(cells), way.read(cells).expected(beliefs))
            likelihoods[way] = np.where(has_cell, self._trust() * expected + slipped + mixed, 1)
        values = list(guesses)
        for row in np.flatnonzero(beliefs[:, UNLISTED + 1 :].max(axis=1) > _SURE).tolist():
            values[row] = cells.vocabulary.values[beliefs[row].argmax()]
        self.habits = find_habits(likelihoods, self._sources.in_time_order, conditions_on(values, categories))

        total = sum(likelihoods[way] * chances for way, chances in self.habits.items())
        first_hand = has_cell & ~is_copied
        self._slips = self._rate(slipped / total, first_hand & ~cells.is_empty, 0.1)
        self._mixups = self._rate(mixed / total, first_hand & ~cells.is_empty, 0.04)
        cells.gaps = self._rate(
            cells.is_empty * self.habits[PLAIN], first_hand & (beliefs[:, NULL] < 0.1), 0.06
        )
        for way, chances in self.habits.items():
            cells.vocabulary.extend(way.values_in(cells, np.flatnonzero(chances > 0.1).tolist()))

    def _ways(self, categories: list[Indexes]) -> list[Way]:
        name, sources = self.cells.name, self._sources
        ways = [PLAIN, readings.Unrelated(), *self._changes.values()]
        for category in (sources.source, *categories):
            order = np.lexsort((sources.day, category, sources.source))
            ways += [readings.Dragged(order), readings.FilledFromAbove(order)]
        if name in _NAMES:
            ways += [readings.Exchanged(other) for other in _NAMES if other != name]
        if name in _WORDS:
            ways.append(readings.RunTogether(_WORDS[name]))
        return ways

    def _samples(self, wrong_cells: list[Cell]) -> list[Cell]:
        """What may be a form's default: the commonest wrong cells, and one email of each domain."""
        counts = Counter(cell for cell in wrong_cells if cell in self.cells.vocabulary.places)
        samples = [cell for cell, count in counts.most_common(_SAMPLES) if count > 4]
        if self.cells.name == "email":
            samples += {str(cell).partition("@")[2]: cell for cell in sorted(counts, key=str)}.values()
        return samples

    def _trust(self) -> Floats:
        return 1 - self._slips - self._mixups

    def _explained(self, beliefs: Floats) -> Floats:
        """The probability of each cell under the habits that are known."""
        parts = [chances * way.read(self.cells).expected(beliefs) for way, chances in self.habits.items()]
        total: Floats = np.sum(parts, axis=0)
        return total

    def _noise(self, beliefs: Floats) -> tuple[Floats, Floats]:
        """The probability of each cell as a slip, and as a mix-up."""
        slipped = np.einsum("ij,ij->i", self.cells.slips()[self.cells.codes], beliefs)
        return self._slips * slipped, self._mixups * self.cells.frequencies()

    def _rate(self, shares: Floats, counted: Mask, usual: float) -> Floats:
        """For each row, the mean of the counted shares of its source, drawn toward the usual rate."""
        source = self._sources.source
        rates = (np.bincount(source, shares * counted) + 20 * usual) / (np.bincount(source, counted) + 20)
        return np.clip(rates, 0.004, 0.45)[source]
