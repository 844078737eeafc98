"""What a statement may ask of SQLite, which reports each request while it compiles the statement."""

import sqlite3
from collections.abc import Collection, Mapping

from arena.table.sql.names import ROW
from arena.table.sql.sqlite_functions import NO_CLOCK
from arena.wire.errors import BadAction, quoted

ONLY_THESE = "Send one SELECT, UPDATE or DELETE. SQL cannot add rows, change the schema or reach a file."
FIXED_ROW = f"`{ROW}` is a row's id, and cannot be changed."

_SCHEMA = ("sqlite_master", "sqlite_schema")
_CLOCKS = ("current_date", "current_time", "current_timestamp")
_CHANCE = ("random", "randomblob")


class Authorizer:
    """Refuses all but the reading and changing of `tables`, and remembers what is to be changed."""

    def __init__(
        self, tables: Mapping[str, Collection[str]], functions: Collection[str], read_only: str | None
    ) -> None:
        """`tables` has each one's columns. `read_only` is the reason to refuse any change, or None."""
        self._tables = tables
        self._functions = functions
        self._read_only = read_only
        self.changed_table: str | None = None
        self.set_columns: list[str] = []

    def check(self, request: int, first: str, second: str, *_: str | None) -> int:
        """SQLite's callback. Raises `BadAction` for a request that is not allowed."""
        if request == sqlite3.SQLITE_READ:
            self._check_read(first, second)
        elif request == sqlite3.SQLITE_FUNCTION:
            self._check_function(second.lower())
        elif request in (sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE):
            self._check_change(first, second)
        elif request not in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE):
            raise BadAction(ONLY_THESE)
        return sqlite3.SQLITE_OK

    def _check_read(self, table: str, column: str) -> None:
        # A source from which no column is read may be one of the statement's own CTEs.
        if column and table not in self._tables and table not in _SCHEMA:
            raise self._not_ours()

    def _check_function(self, name: str) -> None:
        if name in _CLOCKS:
            raise BadAction(NO_CLOCK)
        if name in _CHANCE:
            raise BadAction(f"SQL cannot use chance. To take a sample, filter on `{ROW} % 10 = 0`.")
        if name not in self._functions:
            raise BadAction(f"The function {quoted(name)} is not available. `help sql` lists those that are.")

    def _check_change(self, table: str, column: str | None) -> None:
        if table not in self._tables:
            raise self._not_ours()
        if self._read_only is not None:
            raise BadAction(self._read_only)
        if column is not None and column not in self._tables[table]:
            raise BadAction(FIXED_ROW)
        self.changed_table = table
        if column is not None:
            self.set_columns.append(column)

    def _not_ours(self) -> BadAction:
        return BadAction(
            f"SQL works on these tables alone, and on no table-valued function: {', '.join(self._tables)}."
        )
