"""What rewards are made of. Only here is the truth consulted in play, and only where feedback allows."""

from arena.episode.state import Episode
from arena.wire.observation import Result


def progress(episode: Episode) -> float:
    """0 as dealt and 1 when all is mended. By the truth, harm takes it below 0 without limit."""
    position = episode.position
    return position.check_score if episode.feedback == "checks" else position.error_drop


def errors(episode: Episode) -> int:
    """The referee's count; or the rows that fail each check, plus the cells missing from the floor."""
    position = episode.position
    if episode.feedback == "truth":
        return position.errors
    missing = sum(
        max(0, table.min_rows - len(position.tables[table.name])) * len(table.columns)
        for table in episode.drop.brief.tables
    )
    failing = sum(status.failing for status in position.report.statuses)
    if position.report.under_floor:
        # Deleting the evidence must not lower the count.
        failing = max(failing, sum(status.failing for status in episode.drop.report.statuses))
    return failing + missing


def is_wasted(before: Episode, after: Episode, result: Result) -> bool:
    """Whether the step was refused, or was an edit that changed nothing. Reading is no waste."""
    return not result.ok or (result.changed is not None and after.position is before.position)
