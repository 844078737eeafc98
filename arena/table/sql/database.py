"""A private SQLite database in memory, holding a copy of some tables, that runs one untrusted statement."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from arena.table.sql import names, sqlite_functions
from arena.table.sql.authorizer import ONLY_THESE, Authorizer
from arena.table.sql.budget import CALL_WORK, Budget
from arena.table.sql.functions import AGGREGATES, scalar_functions
from arena.table.sql.values import Value, cells_as_sql, from_sql, to_sql
from arena.table.table import Table, Tables
from arena.wire.cells import Cell
from arena.wire.errors import BadAction, one_line, quoted, unknown

T = TypeVar("T")

# SQLite has one limit on memory for the whole process, so statements take turns: each then has all of it.
MAX_MEMORY = 512 << 20
_ONE_AT_A_TIME = threading.Lock()

# An instruction may copy or compare a whole value or row, so it costs 1 for every `SHORT_VALUE` bytes that
# one is allowed to have. A statement that needs longer ones is run again with a higher allowance.
SHORT_VALUE = 256
MAX_VALUE = 2 << 20
_ALLOWANCE_STEP = 4

_WORK_PER_CHARGE = 100_000
_CELLS_PER_INSERT = 4_000
_MAX_RESULT_ROW = 128 << 20
_STATEMENTS = ("SELECT", "WITH", "VALUES", "UPDATE", "DELETE")
_LIMITS = {
    sqlite3.SQLITE_LIMIT_ATTACHED: 0,
    sqlite3.SQLITE_LIMIT_WORKER_THREADS: 0,
    sqlite3.SQLITE_LIMIT_VDBE_OP: 50_000,
    sqlite3.SQLITE_LIMIT_FUNCTION_ARG: 100,
}


class _TooLong(Exception):
    """A value or a row was longer than the allowance."""


class Database:
    """Made by `run_confined`. After `execute`, `authorizer` says what the statement set out to change."""

    def __init__(
        self, connection: sqlite3.Connection, tables: Tables, budget: Budget, read_only: str | None
    ) -> None:
        self._connection = connection
        self._functions = set(sqlite_functions.DIRECT)
        self.budget = budget
        # Both are keyed by names in SQL. `columns` leads from those to the columns' own names.
        self.tables = {sql_name: tables[name] for sql_name, name in names.table_names(tables).items()}
        self.columns = {name: names.column_names(table.columns) for name, table in self.tables.items()}
        self.authorizer = Authorizer(self.columns, self._functions, read_only)
        # sqlite3 swallows what a callback raises, so the first such error waits here.
        self.callback_error: BaseException | None = None

    def execute(self, query: str, parameters: Mapping[str, Cell]) -> sqlite3.Cursor:
        """Start the untrusted statement. Rows are worked out as they are fetched."""
        if names.first_word(query) not in _STATEMENTS:
            raise BadAction(ONLY_THESE)
        self._connection.set_authorizer(self._keeping_errors(self.authorizer.check))
        values = {name: to_sql(cell) for name, cell in parameters.items()}
        return self._connection.execute(names.with_strict_names(query), values)

    def read_back(self, table: str, column: str) -> list[Value]:
        """A column's values in the order of their rows' ids, once the statement has run. It is free."""
        self._connection.set_progress_handler(None, 0)
        self._connection.set_trace_callback(None)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_MEMORY)
        query = f"SELECT {names.quote(column)} FROM {names.quote(table)} ORDER BY {names.ROW}"
        return [value for (value,) in self._connection.execute(query)]

    def load(self) -> None:
        self._connection.execute("BEGIN")
        for name, table in self.tables.items():
            # A column with no declared type converts nothing that is put into it.
            columns = ", ".join(map(names.quote, self.columns[name]))
            self._connection.execute(
                f"CREATE TABLE {names.quote(name)} ({names.ROW} INTEGER PRIMARY KEY, {columns})"
            )
            self._insert_rows(name, table)

    def add_functions(self, plain: sqlite3.Connection) -> None:
        """`plain` is a connection on which none of SQLite's functions has been replaced."""
        for name, arity in sqlite_functions.CHECKED:
            self._add_function(name, arity, partial(sqlite_functions.call_checked, plain, self.budget, name))
        for name, function in scalar_functions(self.budget).items():
            for arity in function.arities:
                self._add_function(name, arity, partial(function.call, self.budget))
        for name, summarise in AGGREGATES.items():
            aggregate: Any = partial(_Aggregate, self._keeping_errors(self._collect), summarise)
            self._connection.create_aggregate(name, 1, aggregate)
            self._functions.add(name)

    def limit(self, allowance: int) -> None:
        """Set the limits for a statement whose values and rows may have `allowance` bytes."""
        for category, most in _LIMITS.items():
            self._connection.setlimit(category, most)
        # Set once the statement starts to run, or it would also limit the names of the result's columns.
        self._connection.set_trace_callback(
            lambda _: self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, allowance)
        )
        # Python copies a whole row of a result before anything can measure it.
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, _MAX_RESULT_ROW // allowance)
        charge = self._keeping_errors(partial(self.budget.spend, _WORK_PER_CHARGE))
        self._connection.set_progress_handler(charge, _WORK_PER_CHARGE * SHORT_VALUE // allowance)

    def _add_function(self, name: str, arity: int, function: Callable[..., Value]) -> None:
        self._connection.create_function(name, arity, self._keeping_errors(function), deterministic=True)
        self._functions.add(name)

    def _insert_rows(self, name: str, table: Table) -> None:
        # Many rows at once, because sqlite3 gives up the GIL for each statement and then waits for it.
        batch = max(1, _CELLS_PER_INSERT // len(table.columns))
        placeholders = f"(?{', ?' * len(table.columns)})"
        for start in range(0, len(table), batch):
            rows = table.rows[start : start + batch]
            cells = [cells_as_sql(column, rows) for column in table.columns.values()]
            self._connection.execute(
                f"INSERT INTO {names.quote(name)} VALUES {', '.join([placeholders] * len(rows))}",
                list(chain.from_iterable(zip(rows.tolist(), *cells, strict=True))),
            )

    def _collect(self, cells: list[Cell], value: Value) -> None:
        # Python holds these, out of reach of SQLite's limit on memory.
        self.budget.spend(2 * CALL_WORK + (len(value) if isinstance(value, str) else 0))
        cells.append(from_sql(value))

    def _keeping_errors(self, callback: Callable[..., T]) -> Callable[..., T]:
        def call(*arguments: object) -> T:
            try:
                return callback(*arguments)
            except BaseException as error:
                self.callback_error = self.callback_error or error
                raise

        return call


class _Aggregate:
    """One group's values, in the shape that sqlite3 asks for."""

    def __init__(
        self, collect: Callable[[list[Cell], Value], None], summarise: Callable[[list[Cell]], Cell]
    ) -> None:
        cells: list[Cell] = []
        self.step = partial(collect, cells)
        self.finalize = partial(summarise, cells)


def run_confined(
    tables: Tables,
    query: str,
    read: Callable[[Database, sqlite3.Cursor], T],
    parameters: Mapping[str, Cell],
    read_only: str | None,
) -> T:
    """Run a statement on a copy of `tables`, and return what `read` makes of its cursor.

    `read_only` is the reason to give for refusing a change, or None. Raises `BadAction` if the statement is
    wrong, not allowed, or over a budget.
    """
    budget = Budget(sum(len(table) * len(table.columns) for table in tables.values()))
    allowance = SHORT_VALUE
    while True:
        try:
            with (
                _ONE_AT_A_TIME,
                _open(tables, budget, allowance, read_only) as database,
                closing(database.execute(query, parameters)) as cursor,
            ):
                return read(database, cursor)
        except _TooLong:
            if allowance == MAX_VALUE:
                raise BadAction(f"A value or a row in SQL holds at most {MAX_VALUE:,} bytes.") from None
            allowance = min(allowance * _ALLOWANCE_STEP, MAX_VALUE)


@contextmanager
def _open(tables: Tables, budget: Budget, allowance: int, read_only: str | None) -> Iterator[Database]:
    with closing(_connect()) as connection, closing(_connect()) as plain:
        plain.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2 * MAX_VALUE)
        database = Database(connection, tables, budget, read_only)
        try:
            database.add_functions(plain)
            database.load()
            database.limit(allowance)
            yield database
        except (sqlite3.Error, MemoryError) as error:
            raise _explained(database.callback_error or error, database) from None
        finally:
            database.callback_error = None


def _connect() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute(f"PRAGMA hard_heap_limit = {MAX_MEMORY}")
    return connection


def _explained(error: BaseException, database: Database) -> BaseException:
    """The error to raise in place of one from SQLite or from a callback."""
    if isinstance(error, MemoryError):
        return BadAction(
            f"The statement is over its budget of {MAX_MEMORY >> 20} MB of memory, or is too complex. "
            "Sort, group and nest less, or work on part of the table."
        )
    if isinstance(error, sqlite3.DataError) and error.sqlite_errorcode == sqlite3.SQLITE_TOOBIG:
        return _TooLong()
    if not isinstance(error, sqlite3.Error):
        return error
    problem, _, name = str(error).partition(": ")
    if problem == "no such table":
        return BadAction(unknown("table", name, database.tables))
    if problem == "no such column":
        columns = dict.fromkeys(chain([names.ROW], *database.columns.values()))
        if "." in name and name in columns:
            return BadAction(f'A name with a dot in it goes in double quotes: "{one_line(name)}".')
        if name in columns:
            return BadAction(
                f"The column {quoted(name)} is in no table that this part of the statement reads."
            )
        return BadAction(f"{unknown('column', name, columns)} Text goes in single quotes.")
    return BadAction(f"SQLite refused the statement: {one_line(error).removesuffix('.')}.")
