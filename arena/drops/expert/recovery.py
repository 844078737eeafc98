"""Which true values left evidence, for someone who is told the grouping and every habit.

A value survives in a copy of its record, or follows from other values that do. The ceiling rests on this.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from arena.checks.formula import Formula, formula_of
from arena.drops.expert.reports import ReportedColumn, Reports, as_array, differ, is_filled
from arena.drops.generate.worlds import evaluate_on
from arena.drops.tasks.spec import ColumnSpec
from arena.table.column import Mask
from arena.wire.brief import Series
from arena.wire.cells import Cell, as_text

Readings = NDArray[np.float64]

# A value may follow from one that followed from another, up to this depth.
_ROUNDS = 2
_SHORTEST_RECOGNISED = 4


def unrecoverable(tables: Sequence[Reports]) -> dict[str, dict[str, list[int]]]:
    """By table and column, the records whose true value is not null and left no evidence."""
    knowledge = {table.spec.name: _Knowledge(table) for table in tables}
    for _ in range(_ROUNDS):
        for table in knowledge.values():
            table.infer(knowledge)
    for table in knowledge.values():
        table.interpolate()
    return {name: table.unknown() for name, table in knowledge.items()}


class _Knowledge:
    """For each column of a table, which records' values are `known`. Hidden columns give its structure."""

    def __init__(self, reports: Reports) -> None:
        self._reports = reports
        self._size = len(reports.copies)
        self.truth = {spec.name: as_array(reports.world[spec.name]) for spec in reports.spec.columns}
        self.known = {spec.name: np.full(self._size, spec.copy_of is None) for spec in reports.spec.columns}
        for name, column in reports.columns.items():
            self.known[name] = self._in_some_row(column.readable) | ~is_filled(self.truth[name])
            self.known[name] |= self._recognised(column)

    def unknown(self) -> dict[str, list[int]]:
        return {name: np.flatnonzero(~self.known[name]).tolist() for name in self._reports.columns}

    def infer(self, tables: Mapping[str, "_Knowledge"]) -> None:
        for spec in self._reports.spec.columns:
            if spec.copy_of is not None and spec.copy_of.table in tables:
                self._share_with(tables[spec.copy_of.table], spec)
            if spec.determined_by:
                self._vote(spec.name, spec.determined_by)
            if len(spec.determined_by) == 1:
                self._vote(spec.determined_by[0], (spec.name,))
            formula = formula_of(spec)
            if formula is not None:
                self._solve(spec, formula)
            for expression in spec.evidence:
                self._compute(spec, expression)

    def interpolate(self) -> None:
        """In a series, a reading is known if an estimate from those around it is within the tolerance."""
        series = self._reports.spec.observing.series
        for name, column in self._reports.columns.items():
            if series is not None and column.spec.tolerance is not None:
                truth = np.array(self.truth[name], np.float64)
                for estimate in self._estimates(np.where(self.known[name], truth, np.nan), series):
                    self.known[name] |= np.abs(estimate - truth) <= column.spec.tolerance * (1 + 1e-9)

    def _in_some_row(self, rows: Mask) -> Mask:
        found = np.zeros(self._size, np.bool_)
        found[self._reports.entries.record[rows]] = True
        return found

    def _recognised(self, column: ReportedColumn) -> Mask:
        """A misspelt or shortened word gives itself away, if another record shows it as it should be."""
        rows = np.zeros(len(column.shown), np.bool_)
        if column.spec.all_kinds() & {"number", "date", "time", "code", "digits", "phone"}:
            return self._in_some_row(rows)
        seen = set(column.shown[~column.wrong].tolist())
        doubtful = column.filled & ~self.known[column.spec.name][self._reports.entries.record]
        for row in np.flatnonzero(doubtful).tolist():
            shown, true = column.shown[row], column.truth[row]
            rows[row] = true in seen and shown not in seen and _resembles(as_text(shown), as_text(true))
        return self._in_some_row(rows)

    def _share_with(self, parent: "_Knowledge", spec: ColumnSpec) -> None:
        """A copied value is known in both tables once it is known in either, if the row's key is."""
        copy = spec.copy_of
        assert copy is not None
        place = {key: at for at, key in enumerate(parent.truth[copy.on].tolist())}
        places = np.array([place.get(key, -1) for key in self.truth[copy.key].tolist()])
        linked = (places >= 0) & self.known[copy.key] & parent.known[copy.on][places]
        parent.known[copy.column][places[linked & self.known[spec.name]]] = True
        self.known[spec.name] |= linked & parent.known[copy.column][places]

    def _vote(self, name: str, by: Sequence[str]) -> None:
        """A value is known if most of the records that agree in the columns `by` are known to have it."""
        keyed = np.logical_and.reduce([self.known[each] for each in by])
        groups = self._reports.groups(by)
        voters = keyed & self.known[name]
        votes = Counter(zip(groups[voters].tolist(), self.truth[name][voters].tolist(), strict=True))
        turnout = np.bincount(groups[voters], minlength=self._size)
        for record in np.flatnonzero(keyed & ~voters).tolist():
            group = int(groups[record])
            self.known[name][record] = 2 * votes[group, self.truth[name][record]] > turnout[group]

    def _solve(self, spec: ColumnSpec, formula: Formula) -> None:
        """The one unknown term of a formula is known, unless rounding lets the next number fit as well."""
        terms = [spec.name, *formula.inputs]
        one_unknown = np.sum([~self.known[name] for name in terms], axis=0) == 1
        self.known[spec.name] |= one_unknown
        for place, name in enumerate(formula.inputs):
            unit = 10 ** -(self._reports.columns[name].spec.decimals or 0)
            for record in np.flatnonzero(one_unknown & ~self.known[name]).tolist():
                cells: list[Cell] = [self.truth[each][record] for each in formula.inputs]
                cells[place] = round(self.truth[name][record] + unit, 12)
                self.known[name][record] = formula.contradicts(self.truth[spec.name][record], *cells)

    def _compute(self, spec: ColumnSpec, expression: str) -> None:
        columns = {}
        for name, cells in self.truth.items():
            if name in expression:
                columns[name] = np.where(self.known[name], cells, np.array(None)).tolist()
        found = as_array(evaluate_on(expression, columns, self._size))
        records = np.flatnonzero(~self.known[spec.name])
        wrong = differ(spec, found[records].tolist(), self.truth[spec.name][records].tolist())
        self.known[spec.name][records] = ~wrong

    def _estimates(self, readings: Readings, series: Series) -> Iterator[Readings]:
        """Straight lines across each series' gaps: in its readings, and in how far they are from others."""
        time = np.empty(self._size, np.intp)
        time[self._reports.entries.record] = self._reports.peers
        member = self._reports.groups(series.within)
        grid = np.full((time.max() + 1, member.max() + 1), np.nan)
        grid[time, member] = readings
        filled = _bridged(grid)
        yield filled[time, member]
        # What all series have in common: the median of their known readings, each less its own level.
        levelled = grid - np.median(filled, axis=0)
        is_read = ~np.isnan(levelled).all(axis=1)
        common = np.full((len(grid), 1), np.nan)
        common[is_read, 0] = np.nanmedian(levelled[is_read], axis=1)
        common = _bridged(common)
        yield (common + _bridged(grid - common))[time, member]


def _bridged(grid: Readings) -> Readings:
    """Each column with its gaps closed by straight lines."""
    filled, steps = grid.copy(), np.arange(len(grid))
    for column in filled.T:
        known = ~np.isnan(column)
        if known.any():
            column[:] = np.interp(steps, steps[known], column[known])
    return filled


def _resembles(shown: str, true: str) -> bool:
    """But for case, accents and punctuation: one slip apart, or cut short."""
    shown, true = _letters(shown), _letters(true)
    if min(len(shown), len(true)) < _SHORTEST_RECOGNISED:
        return shown == true
    return true.startswith(shown) or OSA.distance(shown, true, score_cutoff=1) <= 1


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))
