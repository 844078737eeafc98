"""How far each cell of a column can be trusted, learnt from the cells that something else can check."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from arena.agents.evidence.fields import ENOUGH_ROWS, RECURRING, Floats, count
from arena.agents.statistician import scopes
from arena.agents.statistician.arrays import totals
from arena.agents.statistician.changes import Change, Guesser
from arena.agents.statistician.reports import Reports
from arena.agents.statistician.values import EMPTY, Values
from arena.table.column import Indexes, Mask, encode

_USUAL_ERRORS, _USUAL_GAPS, _USUAL_SLIPS = 0.1, 0.1, 0.4
# In a column that changes, a report this many days behind the latest is taken to be stale this often.
_DAYS_TO_GO_STALE, _USUALLY_STALE = 200, 0.3
_ODDS_BY_AGE = (0.6, 2.0)
_LEAST_CASES = 3
_MOST_HABITS = 12
_LEAST_RATE = 0.02


class Habit(Struct, frozen=True):
    """For each row, its value with a change undone, and the chance that it was so changed."""

    undone: Indexes
    rates: Floats


class Trust(Struct, frozen=True):
    """Chances for each row: that a value is left out, that it is wrong by none of the `habits`, and
    that such an error is a slip of the hand.
    """

    gaps: Floats
    errors: Floats
    slips: Floats
    habits: Sequence[Habit] = ()

    def right(self) -> Floats:
        changed = sum((habit.rates for habit in self.habits), np.zeros(len(self.errors)))
        return np.maximum(1 - changed, 0.01) * (1 - self.errors)


def first_trust(reports: Reports, written: Indexes, least_errors: Floats, is_changing: bool) -> Trust:
    """The trust that goes by how often each source differs from the others, whoever is right."""
    one, other = written[reports.one], written[reports.other]
    compared = (one != EMPTY) & (other != EMPTY)
    differs = totals(reports.one, compared & (one != other), len(written))
    peers = totals(reports.one, compared, len(written))
    rates = scopes.rates(differs / np.maximum(peers, 1), peers > 0, reports.conditions, 2 * _USUAL_ERRORS)
    errors = np.maximum(rates - np.median(rates) / 2, rates / 3)
    if is_changing:
        errors = errors / 2 + _USUALLY_STALE * np.minimum(reports.age / _DAYS_TO_GO_STALE, 1)
    errors = np.maximum(errors, least_errors).clip(0.01, 0.95)
    return Trust(gap_rates(reports, written), errors, np.full(len(written), _USUAL_SLIPS))


def shapes(values: Values, written: Indexes) -> list[Indexes]:
    """For each row, a code for its value's length, for its ending and for its beginning."""
    texts = values.texts
    found = [np.fromiter(map(len, texts), np.intp)]
    found += [encode([text[-2:] for text in texts])[1], encode([text[:2] for text in texts])[1]]
    return [codes[written] for codes in found]


def excess(sources: Indexes, written: Indexes, shapes: Sequence[Indexes]) -> Floats:
    """For each row, the share of its source's values of its kind that the other sources would not expect.

    A default or a cut gives itself away by this alone, even where no other source reports the record.
    """
    found = np.zeros(len(written))
    filled = written != EMPTY
    sources = sources[filled]
    sizes = np.bincount(sources)
    voters = np.flatnonzero(sizes >= ENOUGH_ROWS)
    for kinds in (written, *shapes) if len(voters) > 2 else ():
        common = np.flatnonzero(np.bincount(kinds[filled]) >= RECURRING)
        rows = np.isin(kinds[filled], common)
        places = np.searchsorted(common, kinds[filled][rows])
        counts = np.zeros((len(sizes), len(common)))
        np.add.at(counts, (sources[rows], places), 1)
        usual = np.median((counts[voters] + 0.5) / sizes[voters, None], axis=0)
        expected = usual[places] * sizes[sources[rows]]
        seen = counts[sources[rows], places]
        shares = np.where(seen > 1.5 * expected + 4 * np.sqrt(expected) + 3, 1 - expected / seen, 0)
        chosen = np.flatnonzero(filled)[rows]
        found[chosen] = np.maximum(found[chosen], shares)
    return found.clip(max=0.95)


def gap_rates(reports: Reports, written: Indexes) -> Floats:
    is_gap = (written == EMPTY).astype(np.float64)
    return scopes.rates(is_gap, reports.any_peer(written != EMPTY), reports.conditions, _USUAL_GAPS)


def error_rates(is_wrong: Floats, checked: Mask, conditions: Mask) -> Floats:
    return scopes.rates(is_wrong, checked, conditions, _USUAL_ERRORS).clip(0.005, 0.98)


def favouring_the_latest(reports: Reports, errors: Floats) -> Floats:
    """Two reports that differ cannot show which is stale, so the rates that are learnt understate it."""
    odds = errors / (1 - errors) * np.interp(reports.age, (0, _DAYS_TO_GO_STALE), _ODDS_BY_AGE)
    tilted: Floats = odds / (1 + odds)
    return tilted


def slip_shares(reports: Reports, is_wrong: Floats, is_slip: Mask) -> Floats:
    slips, errors = totals(reports.sources, is_wrong * is_slip), totals(reports.sources, is_wrong)
    shares: Floats = ((slips + 4 * _USUAL_SLIPS) / (errors + 4))[reports.sources]
    return shares


class HabitFinder:
    """Finds the changes that explain several of a column's errors, and the scope of each."""

    def __init__(self, values: Values, written: Indexes) -> None:
        self._values, self._written = values, written
        self._guesser = Guesser(values)
        self._undone: dict[Change, dict[int, int]] = {}

    def find(
        self, reports: Reports, truths: Indexes, checked: Mask, conditions: Mask, moved: Sequence[Indexes]
    ) -> list[Habit]:
        """Pass each row's likeliest true code, and its cells in columns that values may have moved to."""
        values, written = self._values, self._written
        unexplained = checked & (truths != EMPTY) & ~values.same(written, truths)
        options = [*moved, *self._undoings(reports, truths, unexplained)]
        options.sort(key=lambda undone: -count(unexplained & values.same(undone, truths)))
        habits: list[Habit] = []
        open_rows = checked.copy()
        for undone in options:
            explained = unexplained & values.same(undone, truths)
            if count(explained) < _LEAST_CASES or len(habits) == _MOST_HABITS:
                continue
            applies = (undone != EMPTY) & values.valid[undone] & ~values.same(undone, written)
            rates = scopes.rates(explained.astype(np.float64), open_rows & applies, conditions, _LEAST_RATE)
            rates = np.where(applies & (rates >= _LEAST_RATE), rates, 0)
            if rates[explained].sum() >= 0.2 * _LEAST_CASES:
                habits.append(Habit(undone, rates))
                unexplained &= ~explained
                open_rows &= ~explained
        return habits

    def _undoings(self, reports: Reports, truths: Indexes, is_wrong: Mask) -> Iterator[Indexes]:
        """For each change that some source's errors suggest, the rows' values with it undone."""
        written = self._written
        sources_of: dict[Change, list[int]] = {}
        for source in np.unique(reports.sources[is_wrong]).tolist():
            rows = is_wrong & (reports.sources == source)
            errors = list(zip(written[rows].tolist(), truths[rows].tolist(), strict=True))
            for change in self._guesser.best(errors):
                sources_of.setdefault(change, []).append(source)
        for change, sources in sources_of.items():
            rows = np.isin(reports.sources, sources) & (written != EMPTY)
            undone = np.full(len(written), EMPTY)
            undone[rows] = self._undo(change, written[rows].tolist())
            yield undone

    def _undo(self, change: Change, codes: list[int]) -> list[int]:
        known = self._undone.setdefault(change, {})
        cells = {code: change.undo(self._values, code) for code in dict.fromkeys(codes) if code not in known}
        known.update(zip(cells, map(self._values.code, cells.values()), strict=True))
        return list(map(known.__getitem__, codes))
