"""Running a brief's checks, and the check score and quality that follow from them."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from msgspec import Raw, Struct

from arena.checks.cells import cell_rules
from arena.checks.check import CellCheck, Check, DeterminedBy, References, Unique, formula_check, order_check
from arena.checks.formula import formula_of
from arena.table.remembering import once
from arena.table.table import Tables
from arena.wire.brief import Brief
from arena.wire.observation import CheckStatus, Dimension, Quality
from arena.wire.records import canonical

_NONE_OF_EACH: dict[str, int] = dict.fromkeys(get_args(Dimension), 0)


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
        self.brief = brief
        self.checks = list(_checks(brief))
        self._floors = {table.name: table.min_rows for table in brief.tables}
        self._passes = [_status(check, 0) for check in self.checks]
        self._checks_by_dimension = Counter((check.dimension, check.table) for check in self.checks)
        self._readers: dict[tuple[str, str], list[int]] = {}
        for index, check in enumerate(self.checks):
            for column in check.reads:
                self._readers.setdefault(column, []).append(index)

    @once
    def canonical_brief(self) -> Raw:
        return Raw(canonical(self.brief))

    def run(self, tables: Tables, earlier: Report | None = None) -> Report:
        """Judge the tables. Given a report on an earlier state, rerun only the checks that may differ."""
        statuses = list(self._passes if earlier is None else earlier.statuses)
        for index in range(len(statuses)) if earlier is None else self._touched(earlier.tables, tables):
            check = self.checks[index]
            if (count := check.count(tables)) != statuses[index].failing:
                statuses[index] = _status(check, count) if count else self._passes[index]
        failed = [index for index, status in enumerate(statuses) if status.failing]
        under_floor = any(len(tables[name].rows) < floor for name, floor in self._floors.items())
        quality = Quality(0.0, 0.0, 0.0, 0.0, 0.0) if under_floor else self._quality(tables, statuses, failed)
        return Report(tables, statuses, len(failed), under_floor, quality)

    def _touched(self, before: Tables, after: Tables) -> set[int]:
        """The places of the checks that read a column which changed, or lost rows."""
        touched: set[int] = set()
        for name, table in after.items():
            old, lost_rows = before[name].columns, table.rows is not before[name].rows
            for column, coded in table.columns.items():
                if lost_rows or coded is not old[column]:
                    touched.update(self._readers.get((name, column), ()))
        return touched

    def _quality(self, tables: Tables, statuses: list[CheckStatus], failed: list[int]) -> Quality:
        judged, failing = _NONE_OF_EACH.copy(), _NONE_OF_EACH.copy()
        for (dimension, table), checks in self._checks_by_dimension.items():
            judged[dimension] += checks * len(tables[table].rows)
        for index in failed:
            failing[self.checks[index].dimension] += statuses[index].failing
        parts = {name: 1 - failing[name] / count if count else 1.0 for name, count in judged.items()}
        return Quality(overall=sum(parts.values()) / len(parts), **parts)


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


def _status(check: Check, failing: int) -> CheckStatus:
    return CheckStatus(check.id, check.table, check.columns, check.kind, not failing, failing)
