"""Comparing tables with the truth."""

import math
from collections import Counter

import numpy as np
from msgspec.structs import replace

from arena.checks.report import Report, check_score
from arena.drops.drop import Drop, sum_by_family
from arena.drops.truth import DUPLICATES, LOST, SURPLUS, AveragedTruth, Truth
from arena.table.column import Indexes, marked
from arena.table.table import Table, Tables
from arena.wire.observation import Damage, FaultRecall, Grade

# A task declares one. When a grade would change, add a version and keep the old rules beside the new.
SCORING_VERSIONS = (1, 2)


class _Counts:
    def __init__(self) -> None:
        self.wrong = self.changed = self.repaired = self.broken = self.right = self.cells = self.lost = 0
        self.repaired_by_family: Counter[str] = Counter()


def count_errors(drop: Drop, tables: Tables) -> int:
    """The cost of the tables, rounded up: under scoring version 2 it has fractions."""
    return math.ceil(drop.cost(tables))


def error_drop(cost_dealt: float, cost_now: float) -> float:
    return _ratio(cost_dealt - cost_now, cost_dealt)


def grade(drop: Drop, report: Report) -> Grade:
    """Grade the tables that a report of the drop's checks is about."""
    by_counts = _grade_by_counts(drop, report)
    return _with_costs(by_counts, drop, report.tables) if drop.brief.scoring == 2 else by_counts


def _with_costs(by_counts: Grade, drop: Drop, tables: Tables) -> Grade:
    """Scoring version 2 has its own score and recall of families. The counts of cells are version 1's."""
    dealt, now = drop.cost(drop.tables), drop.cost(tables)
    remaining = sum_by_family(
        truth.remaining_by_family(drop.tables[name], tables[name])
        for name, truth in drop.truths.items()
        if isinstance(truth, AveragedTruth)
    )
    by_fault = {}
    for family, cost in sorted(drop.cost_by_family().items()):
        if cost:
            removed = cost - remaining[family]
            by_fault[family] = FaultRecall(round(cost), round(removed), removed / cost)
    return replace(
        by_counts,
        score=max(0.0, error_drop(dealt, now)),
        error_drop=error_drop(dealt, now),
        errors_dealt=math.ceil(dealt),
        errors_now=math.ceil(now),
        by_fault=by_fault,
        cost_dealt=dealt,
        cost_now=now,
        ceiling=drop.ceiling,
    )


def _grade_by_counts(drop: Drop, report: Report) -> Grade:
    counts = _Counts()
    errors_dealt = errors_now = 0
    for name, truth in drop.truths.items():
        dealt, now = drop.tables[name], report.tables[name]
        before, after = truth.survivors(dealt), truth.survivors(now)
        errors_dealt += before.errors
        errors_now += after.errors
        _count_cells(counts, truth, dealt, now, before.best, after.best)
        _count_rows(counts, truth, now, after.best)
    fall = error_drop(errors_dealt, errors_now)
    precision, recall = _ratio(counts.repaired, counts.changed), _ratio(counts.repaired, counts.wrong)
    mended = counts.repaired_by_family
    return Grade(
        score=max(0.0, fall),
        error_drop=fall,
        precision=precision,
        recall=recall,
        f1=_ratio(2 * precision * recall, precision + recall),
        accuracy=_ratio(counts.right, counts.cells),
        errors_dealt=errors_dealt,
        errors_now=errors_now,
        cells_wrong=counts.wrong,
        cells_changed=counts.changed,
        cells_repaired=counts.repaired,
        by_fault={
            family: FaultRecall(dealt, mended[family], mended[family] / dealt)
            for family, dealt in sorted(drop.errors_by_family().items())
        },
        damage=Damage(cells_broken=counts.broken, rows_lost=counts.lost),
        check_score=check_score(drop.report, report),
        quality=report.quality,
    )


def _count_cells(
    counts: _Counts, truth: Truth, dealt: Table, now: Table, before: Indexes, after: Indexes
) -> None:
    """`before` and `after` are the rows graded when dealt and now. Masks are by column and real row."""
    present = after != LOST
    counts.lost += len(after) - marked(present)
    counts.cells += truth.real_rows * len(truth.graded)
    columns = [(name, dealt.columns[name], now.columns[name]) for name in truth.graded]
    dealt_wrong = np.array([truth.wrong(name, old) for name, old, _ in columns])
    is_right = ~np.array([truth.wrong(name, new) for name, _, new in columns]).take(after, 1) & present
    edited = np.array([truth.differing(*each) for each in columns]).take(after, 1) & present
    was_wrong, copy_was_wrong = dealt_wrong.take(before, 1), dealt_wrong.take(after, 1)
    # Keeping another copy trades one copy's faults for the other's: no repair until those are mended.
    traded = (copy_was_wrong & ~was_wrong & ~is_right).any(axis=0)
    repaired = was_wrong & is_right & (edited | ~traded)
    counts.wrong += marked(was_wrong)
    counts.right += marked(is_right)
    counts.repaired += marked(repaired)
    counts.broken += marked(edited & ~copy_was_wrong)
    counts.changed += marked(repaired | (edited & ~is_right))
    by_row_id = np.zeros_like(dealt_wrong)
    by_row_id[:, before] = repaired
    by_column = dict(zip(truth.graded, by_row_id, strict=True))
    for fault, rows in truth.fault_rows:
        if fault.column is not None:
            counts.repaired_by_family[fault.family] += marked(by_column[fault.column][rows])


def _count_rows(counts: _Counts, truth: Truth, now: Table, after: Indexes) -> None:
    gone = ~now.remaining()
    for fault, rows in truth.fault_rows:
        if fault.column is None:
            counts.repaired_by_family[fault.family] += marked(gone[rows])
    # Dropping every copy of a row repairs nothing.
    removed = (truth.origin != SURPLUS) & gone & np.append(after != LOST, False)[truth.origin]
    counts.repaired_by_family[DUPLICATES] += marked(removed)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
