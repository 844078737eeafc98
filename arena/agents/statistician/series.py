"""Series that move together: a reading is expected from the other series, its neighbours and its row."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from arena.agents.evidence.fields import ENOUGH_ROWS, Floats
from arena.agents.statistician.arrays import combined, paired
from arena.agents.statistician.beliefs import Predictions
from arena.agents.statistician.columns import ColumnModel
from arena.agents.statistician.values import EMPTY
from arena.table.column import Indexes, Mask

# A median absolute deviation is this share of a standard deviation.
_MAD = 0.6745
_OUTLIER = 3.5
_FARTHEST_SHIFT = 12
_MOST_SERIES = 40
_RUN = 9
_MOMENTS_ALIKE = 5
_ANYTHING = 0.003
_ODDS_OF_A_PLACE = 10


def _medians(groups: Indexes, numbers: Floats, size: int) -> Floats:
    """The median of each group's numbers, but for NaN. It is NaN for a group that has none."""
    known = np.isfinite(numbers)
    groups, numbers = groups[known], numbers[known]
    ordered = np.append(numbers[np.lexsort((numbers, groups))], np.nan)
    sizes = np.bincount(groups, minlength=size)
    starts = np.cumsum(sizes) - sizes
    middles = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
    return np.where(sizes > 0, middles, np.nan)


def _running_median(numbers: Floats, width: int) -> Floats:
    found: Floats = np.median(sliding_window_view(np.pad(numbers, width // 2, "edge"), width), axis=1)
    return found


def _spread(numbers: Floats, least: float) -> float:
    known = np.abs(numbers[np.isfinite(numbers)])
    return max(float(np.median(known)) / _MAD, least) if len(known) else least


def _density(errors: Floats) -> Floats:
    """Student's distribution with two degrees of freedom, whose tails allow for real extremes."""
    density: Floats = (2 + np.square(errors)) ** -1.5
    return density


class _Layout:
    """Each record's `series`, and its `moment`: its place among the times. Both are 0 where unknown."""

    def __init__(self, along: ColumnModel, within: Sequence[ColumnModel]) -> None:
        best = along.belief.best
        self.series = combined(np.ones_like(best), *(column.belief.best for column in within))
        codes = np.unique(best[np.isfinite(along.values.numbers[best])])
        self.codes_of_moments = np.append(EMPTY, codes[np.argsort(along.values.numbers[codes])])
        places = np.zeros(len(along.values.cells), np.intp)
        places[self.codes_of_moments] = np.arange(len(self.codes_of_moments))
        self.moment = places[best]
        self.is_placed: Mask = (self.series != EMPTY) & (self.moment != EMPTY)
        self.order = np.lexsort((self.moment, self.series))

    def neighbours(self, numbers: Floats, step: int) -> Floats:
        """The numbers of the records that come so many steps later in the same series, or 0."""
        found = np.empty_like(numbers)
        later = np.roll(self.order, -step)
        found[self.order] = np.where(self.series[later] == self.series[self.order], numbers[later], 0)
        return found


class _Reading:
    """One column, as what all series share at a moment, each series' own level and gain, and a residual."""

    def __init__(self, column: ColumnModel, layout: _Layout) -> None:
        self.column = column
        codes, _ = column.belief.without(SeriesClue)
        self.numbers = column.values.numbers[codes]
        self.least = max(column.values.rule.tolerance or 0, 10.0**-column.values.decimals) / 2
        series, moment = layout.series, layout.moment
        trusted = np.where(layout.is_placed & (column.belief.confidence > 0.3), self.numbers, np.nan)
        self.level = np.nan_to_num(_medians(series, trusted, series.max() + 1))
        for _ in range(2):
            self.shared = _medians(moment, trusted - self.level[series], len(layout.codes_of_moments))
            self.level = np.nan_to_num(_medians(series, trusted - self.shared[moment], len(self.level)))
        self.residuals = np.where(layout.is_placed, self.numbers - self.expected(series, moment), np.nan)
        # Some moments are calm and some stormy, and the series' distance from each other shows which.
        local = _medians(moment, np.abs(self.residuals), len(self.shared)) / _MAD
        usual = _spread(self.residuals, self.least)
        around = _running_median(np.nan_to_num(local, nan=usual), _MOMENTS_ALIKE)
        self.spreads: Floats = np.maximum(0.6 * around + 0.4 * usual, self.least)
        self.scores = self.residuals / self.spreads[moment]
        self.ordinary = np.where(np.abs(self.scores) < _OUTLIER, self.scores, 0)

    def expected(self, series: Indexes, moment: Indexes) -> Floats:
        expected: Floats = self.level[series] + self.shared[moment]
        return expected

    def misfit(self, series: Indexes, moment: Indexes) -> Floats:
        """How badly each record's number would fit at another place."""
        errors = (self.numbers - self.expected(series, moment)) / self.spreads[moment]
        costs = np.nan_to_num(-np.log(_density(errors) + _ANYTHING), nan=-np.log(_ANYTHING))
        return np.where(np.isfinite(self.numbers), costs, 0)


class SeriesClue:
    """A reading lies near its `centre`, to within about its `spread`."""

    def __init__(self, column: ColumnModel, centres: Floats, spreads: Floats) -> None:
        self._values, self._centres, self._spreads = column.values, centres, spreads
        self._step = 10.0**-column.values.decimals
        self._guesses = column.values.codes_of_numbers(centres)
        reach = ((column.values.rule.tolerance or 0) + self._step / 2) / spreads
        self._hits = np.minimum(reach / np.sqrt(2 + np.square(reach)), 0.95)

    def suggestions(self) -> Indexes:
        records = np.flatnonzero(self._guesses != EMPTY)
        return paired(records, self._guesses[records])

    def factors(self, records: Indexes, codes: Indexes, priors: Floats) -> Floats:
        spreads, hits = self._spreads[records], self._hits[records]
        errors = (self._values.numbers[codes] - self._centres[records]) / spreads
        chances = _density(errors) * np.minimum(self._step / spreads, 2)
        # The guess stands for every value that would make it right.
        chances = np.where(codes == self._guesses[records], hits, chances)
        factors: Floats = np.nan_to_num(chances / priors / (1 - hits), nan=1)
        return factors


class SeriesModel:
    """The clues of a table whose records lie `along` time `within` some series, as beliefs now stand."""

    def __init__(
        self, along: ColumnModel, within: Sequence[ColumnModel], columns: Sequence[ColumnModel]
    ) -> None:
        self._along, self._within = along, within
        self._layout = _Layout(along, within)
        self._readings: dict[ColumnModel, _Reading] = {}
        for column in columns if np.count_nonzero(self._layout.is_placed) >= ENOUGH_ROWS else ():
            if column.values.is_number and column not in (along, *within):
                self._readings[column] = _Reading(column, self._layout)

    def clue(self, column: ColumnModel) -> SeriesClue | Predictions | None:
        if column in self._readings:
            return self._estimate(self._readings[column])
        if self._readings and column is self._along:
            return self._moments()
        if self._readings and [column] == list(self._within):
            return self._series()
        return None

    def runs_astray(self, column: ColumnModel) -> Floats:
        """For each record, the chance that its instrument is off: its series lies apart for a while."""
        order = self._layout.order
        if column not in self._readings:
            return np.zeros(len(order))
        scores = np.nan_to_num(self._readings[column].scores[order])
        runs = np.empty(len(order))
        runs[order] = np.abs(_running_median(scores, _RUN))
        return np.interp(runs, (1.5, 3), (0, 0.9))

    def _estimate(self, reading: _Reading) -> SeriesClue:
        layout = self._layout
        inputs = [other.ordinary for other in self._readings.values() if other is not reading]
        inputs += [layout.neighbours(reading.ordinary, step) for step in (-2, -1, 1, 2)]
        features = np.column_stack(inputs)
        rows = reading.ordinary != 0
        gram = features[rows].T @ features[rows] + np.eye(len(inputs))
        fitted = features @ np.linalg.solve(gram, features[rows].T @ reading.ordinary[rows])
        spreads = reading.spreads[layout.moment]
        centres = reading.expected(layout.series, layout.moment) + fitted * spreads
        left = _spread((reading.scores - fitted)[rows], 0.2)
        centres = np.where(layout.is_placed, centres, np.nan)
        return SeriesClue(reading.column, centres, np.maximum(spreads * left, reading.least))

    def _moments(self) -> Predictions:
        layout = self._layout
        shifts = np.arange(-_FARTHEST_SHIFT, _FARTHEST_SHIFT + 1)[:, None]
        moments = layout.moment + shifts
        moments[(moments < 1) | (moments >= len(layout.codes_of_moments)) | (layout.moment == EMPTY)] = EMPTY
        return self._placings(
            np.broadcast_to(layout.series, moments.shape), moments, layout.codes_of_moments[moments]
        )

    def _series(self) -> Predictions:
        layout, best = self._layout, self._within[0].belief.best
        _, firsts, sizes = np.unique(layout.series, return_index=True, return_counts=True)
        firsts = firsts[np.argsort(-sizes, kind="stable")[:_MOST_SERIES], None]
        series, moments, codes = np.broadcast_arrays(layout.series[firsts], layout.moment, best[firsts])
        return self._placings(series, moments, codes)

    def _placings(self, series: Indexes, moments: Indexes, codes: Indexes) -> Predictions:
        """Where each record's readings fit best. Each array has a row for each place that is tried."""
        layout = self._layout
        misfits = np.sum([reading.misfit(series, moments) for reading in self._readings.values()], axis=0)
        places, own = paired(series, moments), paired(layout.series, layout.moment)
        is_taken = np.isin(places, own) & (places != own)
        chances = np.exp(-0.7 * (misfits - misfits.min(axis=0))) * np.where(is_taken, 0.3, 1)
        chances /= chances.sum(axis=0)
        records = np.broadcast_to(np.arange(len(own)), codes.shape)
        likely = (chances > 0.02) & (series != EMPTY) & (moments != EMPTY)
        return Predictions(records[likely], codes[likely], _ODDS_OF_A_PLACE * chances[likely])
