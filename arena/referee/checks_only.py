"""The grade of a drop whose truth nobody knows."""

from arena.checks.report import Report, check_score
from arena.drops.drop import Drop
from arena.wire.observation import Damage, Grade


def grade_by_checks(drop: Drop, report: Report) -> Grade:
    """The score is the check score, and an error is a row that fails a check. What needs a truth is 0."""
    score = check_score(drop.report, report)
    return Grade(
        checks_only=True,
        score=score,
        error_drop=score,
        precision=0.0,
        recall=0.0,
        f1=0.0,
        accuracy=0.0,
        errors_dealt=sum(status.failing for status in drop.report.statuses),
        errors_now=sum(status.failing for status in report.statuses),
        cells_wrong=0,
        cells_changed=0,
        cells_repaired=0,
        by_fault={},
        damage=Damage(cells_broken=0, rows_lost=0),
        check_score=score,
        quality=report.quality,
    )
