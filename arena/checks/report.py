"""Running a brief's checks, and the check score and quality that follow from them."""

from collections.abc import Iterator
from typing import get_args

from msgspec import Struct

from arena.checks.cells import cell_rules
from arena.checks.check import CellCheck, Check, DeterminedBy, References, Unique, formula_check, order_check
from arena.checks.formula import formula_of
from arena.table.table import Tables
from arena.wire.brief import Brief
from arena.wire.observation import CheckStatus, Dimension, Quality

_DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)


class Report(Struct, frozen=True):
    """How some tables fare against a checklist."""

    tables: Tables
    statuses: list[CheckStatus]
    failing: int
    under_floor: bool
    quality: Quality


class Checklist:
    """The checks of one brief."""

    def __init__(self, brief: Brief) -> None:
        self.checks = list(_checks(brief))
        self._floors = {table.name: table.min_rows for table in brief.tables}

    def run(self, tables: Tables, earlier: Report | None = None) -> Report:
        """Judge the tables. Given a report on an earlier state, rerun only the checks that may differ."""
        if earlier is None:
            statuses = [_status(check, tables) for check in self.checks]
        else:
            touched = _touched(earlier.tables, tables)
            statuses = [
                status if touched.isdisjoint(check.reads) else _status(check, tables)
                for check, status in zip(self.checks, earlier.statuses, strict=True)
            ]
        under_floor = any(len(tables[name]) < floor for name, floor in self._floors.items())
        quality = Quality(0.0, 0.0, 0.0, 0.0, 0.0) if under_floor else self._quality(tables, statuses)
        return Report(tables, statuses, sum(not status.passed for status in statuses), under_floor, quality)

    def _quality(self, tables: Tables, statuses: list[CheckStatus]) -> Quality:
        sizes = {name: len(table) for name, table in tables.items()}
        judged, failing = dict.fromkeys(_DIMENSIONS, 0), dict.fromkeys(_DIMENSIONS, 0)
        for check, status in zip(self.checks, statuses, strict=True):
            judged[check.dimension] += sizes[check.table]
            failing[check.dimension] += status.failing
        parts = {name: 1 - failing[name] / count if count else 1.0 for name, count in judged.items()}
        return Quality(overall=sum(parts.values()) / len(parts), **{str(k): v for k, v in parts.items()})


def check_score(dealt: Report, now: Report) -> float:
    """The share of the checks that failed when dealt and pass now, less those that were broken since."""
    if now.under_floor:
        return 0.0
    if not dealt.failing:
        return float(not now.failing)
    return max(0.0, (dealt.failing - now.failing) / dealt.failing)


def _checks(brief: Brief) -> Iterator[Check]:
    for table in brief.tables:
        for rule in table.columns:
            for kind, dimension, breaks in cell_rules(rule, as_written=brief.compare == "text"):
                yield CellCheck(kind, dimension, table.name, rule.name, breaks)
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


def _status(check: Check, tables: Tables) -> CheckStatus:
    failing = len(check.failing(tables))
    return CheckStatus(check.id, check.table, check.columns, check.kind, not failing, failing)


def _touched(before: Tables, after: Tables) -> set[tuple[str, str]]:
    return {
        (name, column)
        for name, table in after.items()
        for column, coded in table.columns.items()
        if table.rows is not before[name].rows or coded is not before[name].columns[column]
    }
