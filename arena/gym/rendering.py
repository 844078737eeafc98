"""An episode as plain text."""

from arena.episode.state import Episode
from arena.wire.errors import one_line, quoted

_ROWS = 8
_WIDEST_CELL = 24


def as_text(episode: Episode) -> str:
    """Where the episode stands, the first rows of the table in view, and the checks that fail."""
    table, position = episode.table, episode.position
    header = ["id", *(f"{place}:{one_line(name, _WIDEST_CELL)}" for place, name in enumerate(table.columns))]
    rows = [[quoted(cell, _WIDEST_CELL) for cell in row] for row in table.read(table.rows[:_ROWS])]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    failing = [
        f"{one_line(each.id)} ({each.failing})" for each in position.report.statuses if not each.passed
    ]
    return "\n".join(
        [
            f"{episode.drop.task}, step {episode.step_count} of {episode.drop.max_steps}, "
            f"check score {position.check_score:.2f}. {last_message(episode)}",
            f"{one_line(table.name)}: {len(table)} rows",
            *("  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, *rows)),
            f"Failing: {', '.join(failing) or 'nothing'}",
        ]
    )


def last_message(episode: Episode) -> str:
    return episode.last.result.message if episode.last else "Dealt."
