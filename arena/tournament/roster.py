"""A host's list of entrants, for the command line and the console alike."""

import re
from collections.abc import Sequence

import msgspec

from arena.table.files import Grid
from arena.tournament.spreadsheets import as_csv
from arena.wire.errors import ArenaError, one_line, quoted, unknown
from arena.wire.hosting import Invitation, Roster

_TOKEN = "token"
_NAME_HEADER = re.compile(r"(team|entrant|student|agent)s?|((team|entrant|student|agent|full)[ _-]?)?names?")


def read_roster(grid: Grid, column: str | None, *, headed: bool = True) -> Roster:
    """An entrant for each row, named by `column` or the column whose heading says so, with the other columns.

    Raises `ArenaError` if the column is in doubt, or a name is missing.
    """
    place = grid.columns.index(_name_column(grid.columns, column, headed=headed))
    columns = {}
    for at, heading in enumerate(grid.columns):
        # A file of tokens may come back as a roster, and no token is ever stored.
        if at != place and heading.casefold() != _TOKEN:
            columns[heading] = [(row[at] or "").strip() for row in grid.rows]
    try:
        return msgspec.convert({"names": _names(grid, place), "columns": columns}, Roster)
    except msgspec.ValidationError as error:
        raise ArenaError(f"The roster is past a limit: {one_line(str(error).replace('$.', ''))}.") from None


def tokens_csv(grid: Grid, invitations: Sequence[Invitation]) -> bytes:
    """The roster's rows, each with its token."""
    rows = [[*row, each.token] for row, each in zip(grid.rows, invitations, strict=True)]
    return as_csv([[*grid.columns, _TOKEN], *rows])


def rows_of(roster: Roster) -> list[dict[str, str]]:
    """The other columns of each entrant. Raises `ArenaError` for a column of the wrong length."""
    for heading, cells in roster.columns.items():
        if len(cells) != len(roster.names):
            raise ArenaError(
                f"`columns`: {quoted(heading)} has {len(cells)} cells for {len(roster.names)} names."
            )
    return [
        {heading: cells[at] for heading, cells in roster.columns.items()} for at in range(len(roster.names))
    ]


def _names(grid: Grid, place: int) -> list[str]:
    names = [(row[place] or "").strip() for row in grid.rows]
    if not names:
        raise ArenaError("The file has a header and no entrants.")
    if "" in names:
        index = names.index("")
        cells = ", ".join(filter(None, grid.rows[index]))
        raise ArenaError(
            f"Entrant {index + 1} has no {quoted(grid.columns[place])}. Its row holds {quoted(cells)}."
        )
    return names


def _name_column(columns: list[str], wanted: str | None, *, headed: bool) -> str:
    if wanted is not None:
        if wanted not in columns:
            raise ArenaError(unknown("column", wanted, columns))
        return wanted
    likely = [each for each in columns if _NAME_HEADER.fullmatch(each.casefold())] if headed else columns
    if len(likely) != 1:
        headless = ", or --header-row 0 if that line is an entrant" if headed and not likely else ""
        listed = ", ".join(map(quoted, likely or columns))
        raise ArenaError(f"Which column holds the names? Pass --column with one of {listed}{headless}.")
    return likely[0]
