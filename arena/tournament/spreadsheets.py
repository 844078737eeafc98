"""Standings and invitations as files for a spreadsheet or a data frame."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from arena.table.files.writing import parquet_bytes
from arena.wire.cells import Cell
from arena.wire.hosting import Standings
from arena.wire.series import SeriesStandings

_OPENS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_COLUMNS = {
    "rank": "int64",
    "name": "string",
    "score": "float64",
    "interval_low": "float64",
    "interval_high": "float64",
    "rank_best": "int64",
    "rank_worst": "int64",
    "check_score": "float64",
    "played": "int64",
    "final": "bool",
}


def as_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    """Text that a spreadsheet would run gets a leading apostrophe.

    All text is quoted, so that one which splits at semicolons cannot find a formula inside a cell.
    """
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode()


class Marks(Struct, frozen=True):
    """`columns` has the type of each column by its heading. Every row has its entrant's name second."""

    columns: dict[str, str]
    rows: list[list[Cell]]

    def with_roster(self, roster: Mapping[str, Mapping[str, str]]) -> "Marks":
        """With the roster's other columns at the end. `roster` has them by name, for the host alone."""
        headings = list(dict.fromkeys(heading for cells in roster.values() for heading in cells))
        columns = dict(self.columns)
        for heading in headings:
            while heading in columns:
                heading = f"roster_{heading}"
            columns[heading] = "string"
        rows = [[*row, *map(roster.get(str(row[1]), {}).get, headings)] for row in self.rows]
        return Marks(columns, rows)

    def csv(self) -> bytes:
        return as_csv([list(self.columns), *self.rows])

    def parquet(self) -> bytes:
        return parquet_bytes(list(self.columns), self.rows, list(self.columns.values()))


def tournament_marks(standings: Standings) -> Marks:
    by_drop = {f"round_{round_}_drop_{drop}": "float64" for round_, drop in standings.drops}
    return Marks(_COLUMNS | by_drop, _rows(standings))


def series_marks(standings: SeriesStandings) -> Marks:
    columns = {"rank": "int64", "name": "string", "score": "float64", "final": "bool"}
    for number, tournament in enumerate(standings.tournaments, 1):
        columns[f"{number}. {tournament.name}"] = "float64"
    rows: list[list[Cell]] = [
        [row.rank, row.name, row.score, standings.final, *row.scores] for row in standings.standings
    ]
    return Marks(columns, rows)


def _rows(standings: Standings) -> list[list[Cell]]:
    return [
        [
            row.rank,
            row.name,
            row.score,
            *row.interval,
            *row.rank_range,
            row.check_score,
            row.played,
            standings.final,
            *row.scores,
        ]
        for row in standings.standings
    ]


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, str) and (
        cell.startswith(_OPENS_A_FORMULA) or cell.lstrip().startswith(_OPENS_A_FORMULA)
    ):
        return f"'{cell}"
    return cell
