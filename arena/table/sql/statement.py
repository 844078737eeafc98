"""Running an agent's statement: a pure function of the tables and the query."""

import sqlite3

import msgspec
from msgspec import Struct

from arena.table.column import differ
from arena.table.sql.authorizer import FIXED_ROW
from arena.table.sql.database import Database, run_confined
from arena.table.sql.names import ROW
from arena.table.sql.values import cells_as_sql, from_sql
from arena.table.table import Tables
from arena.table.views import PAGE_BYTES, PAGE_ROWS
from arena.wire.cells import Cell
from arena.wire.errors import BadAction


class Selected(Struct, frozen=True):
    """As many of a SELECT's rows as fit in one reply."""

    columns: list[str]
    rows: list[list[Cell]]
    truncated: bool


class Updated(Struct, frozen=True):
    """For each column that was set, the ids of the rows whose value in SQL changed, with the new values."""

    table: str
    cells: dict[str, list[tuple[int, Cell]]]


class Deleted(Struct, frozen=True):
    table: str
    rows: list[int]


def run(tables: Tables, query: str, read_only: str | None = None) -> Selected | Updated | Deleted:
    """Run one SELECT, UPDATE or DELETE on a copy of the tables, and say what it read or would change.

    `read_only` is the reason to give for refusing a change, or None to allow one. Raises `BadAction` if the
    statement is wrong, not allowed, or over a budget. Statements in one process take turns.
    """
    return run_confined(tables, query, _output, {}, read_only)


def _output(database: Database, cursor: sqlite3.Cursor) -> Selected | Updated | Deleted:
    name = database.authorizer.changed_table
    if name is None:
        return _selected(cursor)
    if cursor.description is not None:
        raise BadAction("A step either reads or changes. Leave out RETURNING, and SELECT in the next step.")
    table = database.tables[name]
    before, after = table.rows.tolist(), database.read_back(name, ROW)
    if not database.authorizer.set_columns:
        remaining = set(after)
        return Deleted(table.name, [row for row in before if row not in remaining])
    # The authorizer cannot tell `SET oid = ...` from the setting of a column that is named ROWID.
    if after != before:
        raise BadAction(FIXED_ROW)
    cells = {}
    for sql_name, column in database.columns[name].items():
        if sql_name in database.authorizer.set_columns:
            cells[column] = _changed_cells(database, name, sql_name)
    return Updated(table.name, cells)


def _changed_cells(database: Database, table_name: str, column_name: str) -> list[tuple[int, Cell]]:
    table = database.tables[table_name]
    column = table.columns[database.columns[table_name][column_name]]
    old_values = cells_as_sql(column, table.rows)
    new_values = map(from_sql, database.read_back(table_name, column_name))
    changed = []
    for row, old, new in zip(table.rows.tolist(), old_values, new_values, strict=True):
        if differ(old, new):
            # New text goes into the log, so the budget bounds the size of an entry too.
            database.budget.spend(len(new) if isinstance(new, str) else 0)
            changed.append((row, new))
    return changed


def _selected(cursor: sqlite3.Cursor) -> Selected:
    columns = [description[0] for description in cursor.description]
    rows: list[list[Cell]] = []
    room = PAGE_BYTES - len(msgspec.json.encode(columns))
    truncated = False
    for values in cursor:
        row = list(map(from_sql, values))
        room -= len(msgspec.json.encode(row)) + 1
        truncated = room < 0 or len(rows) == PAGE_ROWS
        if truncated:
            break
        rows.append(row)
    if room < 0 and not rows:
        raise BadAction("Not one row fits in a reply. Select fewer columns, or part of a value with substr.")
    return Selected(columns, rows, truncated)
