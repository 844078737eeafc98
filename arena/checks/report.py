"""Running a brief's checks, and the check score and quality that follow from them."""

from collections.abc import Iterator
from itertools import compress, groupby
from operator import attrgetter
from typing import get_args

from msgspec import Raw, Struct

from arena.checks.cells import cell_rules
from arena.checks.check import (
    CellCheck,
    CellChecks,
    Check,
    DeterminedBy,
    Normalised,
    References,
    Unique,
    formula_check,
    order_check,
)
from arena.checks.formula import formula_of
from arena.checks.overwriting import overwritten_cells
from arena.table.memo import once
from arena.table.table import Tables
from arena.wire.brief import Brief
from arena.wire.observation import CheckStatus, Dimension, Quality
from arena.wire.records import canonical

_FAILING = attrgetter("failing")


class Extent(Struct, frozen=True):
    """What follows from each table's number of `rows`. `judged` counts them once a check, by dimension."""

    rows: dict[str, int]
    judged: list[int]
    under_floor: bool


class Report(Struct, frozen=True):
    """How some tables fare against a checklist."""

    brief: Brief
    tables: Tables
    statuses: list[CheckStatus]
    failing: int
    extent: Extent
    quality: Quality

    @property
    def under_floor(self) -> bool:
        return self.extent.under_floor


class Checklist:
    """The checks of one brief."""

    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self.checks = list(_checks(brief))
        if brief.compare == "value":
            self.checks = [Normalised(check, brief) for check in self.checks]
        self._floors = {table.name: table.min_rows for table in brief.tables}
        self._passes = [_status(check, 0) for check in self.checks]
        self._dimensions = [[each.dimension == name for each in self.checks] for name in get_args(Dimension)]
        self._tables = [check.table for check in self.checks]
        self._counters = dict(_counters(self.checks))
        # By table and column: the first places of the counters that read it.
        self._readers = {
            table.name: {rule.name: list[int]() for rule in table.columns} for table in brief.tables
        }
        for first, counter in self._counters.items():
            for table, column in counter.reads:
                self._readers[table][column].append(first)

    @once
    def canonical_brief(self) -> Raw:
        return Raw(canonical(self.brief))

    def run(self, tables: Tables, earlier: Report | None = None) -> Report:
        """Judge the tables. Given a report on an earlier state, rerun only the checks that may differ."""
        statuses = list(self._passes if earlier is None else earlier.statuses)
        for first in self._counters if earlier is None else self._touched(earlier.tables, tables):
            for index, count in enumerate(self._counters[first].counts(tables), first):
                if count != statuses[index].failing:
                    statuses[index] = _status(self.checks[index], count) if count else self._passes[index]
        counts = list(map(_FAILING, statuses))
        sizes = {name: len(table.rows) for name, table in tables.items()}
        if earlier is not None and sizes == earlier.extent.rows:
            extent = earlier.extent
        else:
            extent = self._extent(sizes)
        failing = len(counts) - counts.count(0)
        return Report(self.brief, tables, statuses, failing, extent, self._quality(counts, extent))

    def _touched(self, before: Tables, after: Tables) -> set[int]:
        touched: set[int] = set()
        for name, table in after.items():
            touched.update(*map(self._readers[name].__getitem__, table.changed_since(before[name])))
        return touched

    def _extent(self, rows: dict[str, int]) -> Extent:
        by_check = list(map(rows.__getitem__, self._tables))
        judged = [sum(compress(by_check, among)) for among in self._dimensions]
        return Extent(rows, judged, any(rows[name] < floor for name, floor in self._floors.items()))

    def _quality(self, counts: list[int], extent: Extent) -> Quality:
        if extent.under_floor:
            return Quality(0.0, 0.0, 0.0, 0.0, 0.0)
        completeness, validity, consistency, uniqueness = parts = [
            1 - sum(compress(counts, among)) / judged if judged else 1.0
            for among, judged in zip(self._dimensions, extent.judged, strict=True)
        ]
        return Quality(completeness, validity, consistency, uniqueness, sum(parts) / len(parts))


def check_score(dealt: Report, now: Report) -> float:
    """The share of the checks that failed when dealt and pass now, less those that were broken since."""
    if now.under_floor:
        return 0.0
    if dealt.brief.scoring == 2:
        return _check_score_by_rows(dealt, now)
    if not dealt.failing:
        return float(not now.failing)
    return max(0.0, (dealt.failing - now.failing) / dealt.failing)


def _check_score_by_rows(dealt: Report, now: Report) -> float:
    """Under scoring version 2 each failing row counts, and so does each cell that was overwritten."""
    failed, failing = sum(map(_FAILING, dealt.statuses)), sum(map(_FAILING, now.statuses))
    if failed and failing >= failed:
        return 0.0
    for table in dealt.brief.tables:
        overwritten = overwritten_cells(table, dealt.tables[table.name], now.tables[table.name])
        if overwritten is None:
            return 0.0
        failing += overwritten
    if not failed:
        return float(not failing)
    return max(0.0, (failed - failing) / failed)


def _checks(brief: Brief) -> Iterator[Check]:
    for table in brief.tables:
        for rule in table.columns:
            for kind, dimension, breaks in cell_rules(rule, as_written=brief.compare == "text"):
                yield CellCheck(kind, dimension, table.name, rule, breaks)
            if rule.references is not None:
                yield References(table.name, rule.name, rule.references)
            if rule.determined_by:
                yield DeterminedBy(table.name, rule.name, rule.determined_by)
            if formula := formula_of(rule):
                yield formula_check(table.name, rule.name, formula)
            if rule.not_before is not None:
                yield order_check(table.name, rule.name, rule.not_before)
        for key in table.unique:
            yield Unique(table.name, key, tuple(rule.name for rule in table.columns))


def _counters(checks: list[Check]) -> Iterator[tuple[int, Check | CellChecks]]:
    """What counts the failing rows of each run of checks, with the place of the run's first."""
    first = 0
    for _, together in groupby(checks, lambda check: check.reads if isinstance(check, CellCheck) else check):
        run = list(together)
        cell_checks = [check for check in run if isinstance(check, CellCheck)]
        yield first, CellChecks(cell_checks) if cell_checks else run[0]
        first += len(run)


def _status(check: Check, failing: int) -> CheckStatus:
    return CheckStatus(check.id, check.table, check.columns, check.kind, not failing, failing)
