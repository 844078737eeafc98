"""Comparing tables with the truth."""

from collections import Counter

import numpy as np
from msgspec import Struct

from arena.checks.report import Report, check_score
from arena.drops.drop import Drop
from arena.drops.truth import SURPLUS, Truth
from arena.table.column import Indexes, Mask
from arena.table.table import Table, Tables
from arena.wire.observation import Damage, FaultRecall, Grade

# Stored with each tournament. Raise it, and keep the old rules beside the new, when a grade would change.
SCORING_VERSION = 1
DUPLICATES = "duplicates"
_LOST = -1


class _Survivors(Struct, frozen=True):
    """How one table stands: for each real row, the best row that shows it, or `_LOST`."""

    best: Indexes
    errors: int


class _Counts:
    def __init__(self) -> None:
        self.wrong = self.changed = self.repaired = self.broken = self.right = self.cells = self.lost = 0
        self.dealt_by_family: Counter[str] = Counter()
        self.repaired_by_family: Counter[str] = Counter()

    def add_family(self, family: str, dealt: int, repaired: int) -> None:
        self.dealt_by_family[family] += dealt
        self.repaired_by_family[family] += repaired


def count_errors(drop: Drop, tables: Tables) -> int:
    """One for a wrong cell of a real row, one for a row that should be gone, a row's worth for a lost row."""
    return sum(_survivors(truth, tables[name]).errors for name, truth in drop.truths.items())


def error_drop(errors_dealt: int, errors_now: int) -> float:
    return _ratio(errors_dealt - errors_now, errors_dealt)


def grade(drop: Drop, report: Report) -> Grade:
    """Grade the tables that a report of the drop's checks is about."""
    counts = _Counts()
    errors_dealt = errors_now = 0
    for name, truth in drop.truths.items():
        dealt, now = drop.tables[name], report.tables[name]
        before, after = _survivors(truth, dealt), _survivors(truth, now)
        errors_dealt += before.errors
        errors_now += after.errors
        _count_cells(counts, truth, dealt, now, before.best, after.best)
        _count_rows(counts, truth, now, after.best)
    fall = error_drop(errors_dealt, errors_now)
    precision, recall = _ratio(counts.repaired, counts.changed), _ratio(counts.repaired, counts.wrong)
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
            family: FaultRecall(
                dealt, counts.repaired_by_family[family], counts.repaired_by_family[family] / dealt
            )
            for family, dealt in sorted(counts.dealt_by_family.items())
            if dealt
        },
        damage=Damage(cells_broken=counts.broken, rows_lost=counts.lost),
        check_score=check_score(drop.report, report),
        quality=report.quality,
    )


def _survivors(truth: Truth, table: Table) -> _Survivors:
    wrong = np.zeros(table.dealt, np.intp)
    for name, column in table.columns.items():
        wrong += truth.wrong(name, column)
    # One number orders a real row's copies by wrong cells, then by id. Surplus rows fall in the last slot.
    width, stride = len(table.columns), table.dealt
    nobody = (width + 1) * stride
    best = np.full(truth.real_rows + 1, nobody)
    np.minimum.at(best, truth.origin[table.rows], wrong[table.rows] * stride + table.rows)
    best = best[:-1]
    present = best < nobody
    kept = _count(present)
    errors = int((best[present] // stride).sum()) + (len(table) - kept) + width * (truth.real_rows - kept)
    return _Survivors(np.where(present, best % stride, _LOST), errors)


def _count_cells(
    counts: _Counts, truth: Truth, dealt: Table, now: Table, before: Indexes, after: Indexes
) -> None:
    present = after != _LOST
    counts.lost += _count(~present)
    counts.cells += truth.real_rows * len(dealt.columns)
    outcomes: dict[str | None, tuple[Mask, Mask]] = {}
    for name, column in now.columns.items():
        was_wrong = truth.wrong(name, dealt.columns[name])[before]
        is_right = ~truth.wrong(name, column)[after] & present
        old, new = truth.alike(name, dealt.columns[name], column)
        outcomes[name] = was_wrong, was_wrong & is_right
        counts.wrong += _count(was_wrong)
        counts.right += _count(is_right)
        counts.repaired += _count(was_wrong & is_right)
        counts.broken += _count(~was_wrong & ~is_right & present)
        counts.changed += _count((old[before] != new[after]) & present)
    for fault in truth.faults:
        if fault.column is not None:
            marked = np.zeros(dealt.dealt, np.bool_)
            marked[fault.rows] = True
            was_wrong, repaired = outcomes[fault.column]
            counts.add_family(
                fault.family, _count(was_wrong & marked[before]), _count(repaired & marked[before])
            )


def _count_rows(counts: _Counts, truth: Truth, now: Table, after: Indexes) -> None:
    gone = ~now.remaining()
    for fault in truth.faults:
        if fault.column is None:
            counts.add_family(fault.family, len(fault.rows), _count(gone[fault.rows]))
    shows_real = truth.origin != SURPLUS
    copies = _count(shows_real) - truth.real_rows
    # Dropping every copy of a row repairs nothing.
    removed = shows_real & gone & np.append(after != _LOST, False)[truth.origin]
    counts.add_family(DUPLICATES, copies, _count(removed))


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
