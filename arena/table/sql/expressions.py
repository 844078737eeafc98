"""Working out one SQL expression for every row of some columns."""

import sqlite3
from collections.abc import Mapping, Sequence

from arena.table.sql.database import Database, run_confined
from arena.table.sql.names import ROW
from arena.table.sql.values import from_sql
from arena.table.table import Table
from arena.wire.cells import Cell
from arena.wire.errors import BadAction


def evaluate(
    expression: str, columns: Mapping[str, Sequence[Cell]], parameters: Mapping[str, Cell] | None = None
) -> list[Cell]:
    """The expression's value in each row, in order. Booleans come back as 1 and 0.

    `columns` are equally long, and make up the table `t`, whose `_row` counts from 0. The expression may use
    them, windows, subqueries, and `parameters` as `:name`. Raises `BadAction` as any statement does.
    """
    table = Table.of("t", columns)

    def read(_: Database, cursor: sqlite3.Cursor) -> list[Cell]:
        rows = cursor.fetchmany(len(table) + 1)
        if [row[0] for row in rows] != list(range(len(table))) or len(cursor.description) != 2:
            raise BadAction(
                "The expression must give one value for each row. Put OVER () after an aggregate."
            )
        return [from_sql(value) for _, value in rows]

    query = f"SELECT {ROW}, ({expression}\n) AS _value FROM t ORDER BY 1"
    return run_confined({"t": table}, query, read, parameters or {}, "An expression may only read.")
