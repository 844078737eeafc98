"""Standings and invitations as files for a spreadsheet or a data frame."""

import csv
import io
from collections.abc import Iterable, Sequence

from arena.table.files.writing import parquet_bytes
from arena.wire.cells import Cell
from arena.wire.hosting import Standings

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


def standings_csv(standings: Standings) -> bytes:
    return as_csv([list(_columns(standings)), *_rows(standings)])


def standings_parquet(standings: Standings) -> bytes:
    columns = _columns(standings)
    return parquet_bytes(list(columns), _rows(standings), list(columns.values()))


def _columns(standings: Standings) -> dict[str, str]:
    return _COLUMNS | {f"round_{round_}_drop_{drop}": "float64" for round_, drop in standings.drops}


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
