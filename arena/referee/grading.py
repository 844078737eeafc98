"""Comparing tables with the truth."""

from collections import Counter

import numpy as np

from arena.checks.report import Report, check_score
from arena.drops.drop import Drop
from arena.drops.truth import DUPLICATES, LOST, SURPLUS, Truth
from arena.table.column import Indexes, Mask
from arena.table.table import Table, Tables
from arena.wire.observation import Damage, FaultRecall, Grade

# Stored with each tournament. Raise it, and keep the old rules beside the new, when a grade would change.
SCORING_VERSION = 1


class _Counts:
    def __init__(self) -> None:
        self.wrong = self.changed = self.repaired = self.broken = self.right = self.cells = self.lost = 0
        self.repaired_by_family: Counter[str] = Counter()


def count_errors(drop: Drop, tables: Tables) -> int:
    """One for a wrong cell of a real row, one for a row that should be gone, a row's worth for a lost row."""
    return sum(truth.survivors(tables[name]).errors for name, truth in drop.truths.items())


def error_drop(errors_dealt: int, errors_now: int) -> float:
    return _ratio(errors_dealt - errors_now, errors_dealt)


def grade(drop: Drop, report: Report) -> Grade:
    """Grade the tables that a report of the drop's checks is about."""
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


class _Cells:
    """One column, by real row. `before` are the rows graded when dealt, and `after` those graded now."""

    def __init__(
        self, truth: Truth, name: str, dealt: Table, now: Table, before: Indexes, after: Indexes
    ) -> None:
        present = after != LOST
        dealt_wrong = truth.wrong(name, dealt.columns[name])
        old, new = truth.alike(name, dealt.columns[name], now.columns[name])
        self.was_wrong: Mask = dealt_wrong[before]
        self.is_right: Mask = ~truth.wrong(name, now.columns[name])[after] & present
        self.edited: Mask = (old != new)[after] & present
        self.broken: Mask = self.edited & ~dealt_wrong[after]
        # Wrong in the copy that is graded now and not in the one that was, and not yet mended.
        self.inherited: Mask = dealt_wrong[after] & ~self.was_wrong & ~self.is_right


def _count_cells(
    counts: _Counts, truth: Truth, dealt: Table, now: Table, before: Indexes, after: Indexes
) -> None:
    counts.lost += _count(after == LOST)
    counts.cells += truth.real_rows * len(dealt.columns)
    columns = {name: _Cells(truth, name, dealt, now, before, after) for name in now.columns}
    # Keeping another copy trades one copy's faults for the other's: no repair until those are mended.
    traded = np.any([cells.inherited for cells in columns.values()], axis=0)
    repaired: dict[str | None, Mask] = {}
    for name, cells in columns.items():
        repaired[name] = cells.was_wrong & cells.is_right & (cells.edited | ~traded)
        counts.wrong += _count(cells.was_wrong)
        counts.right += _count(cells.is_right)
        counts.repaired += _count(repaired[name])
        counts.broken += _count(cells.broken)
        counts.changed += _count(repaired[name] | (cells.edited & ~cells.is_right))
    for fault in truth.faults:
        if fault.column is not None:
            marked = np.zeros(dealt.dealt, np.bool_)
            marked[fault.rows] = True
            counts.repaired_by_family[fault.family] += _count(repaired[fault.column] & marked[before])


def _count_rows(counts: _Counts, truth: Truth, now: Table, after: Indexes) -> None:
    gone = ~now.remaining()
    for fault in truth.faults:
        if fault.column is None:
            counts.repaired_by_family[fault.family] += _count(gone[fault.rows])
    # Dropping every copy of a row repairs nothing.
    removed = (truth.origin != SURPLUS) & gone & np.append(after != LOST, False)[truth.origin]
    counts.repaired_by_family[DUPLICATES] += _count(removed)


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
