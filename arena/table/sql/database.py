"""A private SQLite database in memory, holding a copy of some tables, that runs one untrusted statement."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, TypeVar

from arena.table.column import Column
from arena.table.sql import names, sqlite_functions
from arena.table.sql.authorizer import FIXED_ROW, ONLY_THESE, Authorizer
from arena.table.sql.budget import CALL_WORK, Budget
from arena.table.sql.functions import AGGREGATES, scalar_functions
from arena.table.sql.values import Value, from_sql, to_sql
from arena.table.table import Table, Tables
from arena.wire.cells import Cell
from arena.wire.errors import BadAction, one_line, unknown

T = TypeVar("T")

# SQLite has one limit on memory for the whole process, so statements take turns: each then has all of it.
MAX_MEMORY = 512 << 20
_ONE_AT_A_TIME = threading.Lock()

# An instruction may copy or compare a whole value or row, so it costs 1 for every `SHORT_VALUE` bytes that
# one is allowed to have. A statement that needs longer ones is run again with a higher allowance.
SHORT_VALUE = 4_096
MAX_VALUE = 2 << 20
_ALLOWANCE_STEP = 8

_PROGRESS_INTERVAL = 1_000
_STATEMENTS = ("SELECT", "WITH", "VALUES", "UPDATE", "DELETE")
_LIMITS = {
    sqlite3.SQLITE_LIMIT_ATTACHED: 0,
    sqlite3.SQLITE_LIMIT_WORKER_THREADS: 0,
    sqlite3.SQLITE_LIMIT_VDBE_OP: 50_000,
    sqlite3.SQLITE_LIMIT_FUNCTION_ARG: 100,
}
_NOTE_UPDATE = "_note_update"


class _TooLong(Exception):
    """A value or a row was longer than the allowance."""


class Database:
    """Made by `run_confined`. After `execute`, `authorizer` and `updated_rows` say what was changed."""

    def __init__(
        self, connection: sqlite3.Connection, tables: Tables, budget: Budget, read_only: str | None
    ) -> None:
        self._connection = connection
        self._budget = budget
        self._functions = set(sqlite_functions.DIRECT)
        self.tables = {sql_name: tables[name] for name, sql_name in names.table_names(tables).items()}
        self.authorizer = Authorizer(self.tables, self._functions, read_only)
        self.updated_rows: set[int] = set()
        # sqlite3 swallows what a callback raises, so the first such error waits here.
        self.callback_error: BaseException | None = None

    def execute(self, query: str, parameters: Mapping[str, Cell]) -> sqlite3.Cursor:
        """Start the untrusted statement. Rows are worked out as they are fetched."""
        if names.first_word(query) not in _STATEMENTS:
            raise BadAction(ONLY_THESE)
        self._connection.set_authorizer(self._keeping_errors(self.authorizer.check))
        values = {name: to_sql(cell) for name, cell in parameters.items()}
        return self._connection.execute(names.with_strict_names(query), values)

    def read_back(self, table: str, column: str) -> sqlite3.Cursor:
        """Each row's id with its value in a column, once the statement has run. This is not charged."""
        self._connection.set_progress_handler(None, 0)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_MEMORY)
        return self._connection.execute(
            f"SELECT {names.ROW}, {names.quote(column)} FROM {names.quote(table)} ORDER BY 1"
        )

    def load(self) -> None:
        for number, (name, table) in enumerate(self.tables.items()):
            # A column with no declared type converts nothing that is put into it.
            columns = ", ".join(map(names.quote, names.column_names(table.columns).values()))
            quoted = names.quote(name)
            self._connection.execute(f"CREATE TABLE {quoted} ({names.ROW} INTEGER PRIMARY KEY, {columns})")
            cells = [_loadable(column, table) for column in table.columns.values()]
            self._connection.executemany(
                f"INSERT INTO {quoted} VALUES (?{', ?' * len(cells)})",
                zip(table.rows.tolist(), *cells, strict=True),
            )
            self._connection.execute(
                f"CREATE TEMP TRIGGER updated_{number} AFTER UPDATE ON {quoted} "
                f"BEGIN SELECT {_NOTE_UPDATE}(old.{names.ROW}, new.{names.ROW}); END"
            )

    def add_functions(self, plain: sqlite3.Connection) -> None:
        """`plain` is a connection on which none of SQLite's functions has been replaced."""
        self._add_function(_NOTE_UPDATE, 2, self._note_update)
        for name, arity in sqlite_functions.CHECKED:
            self._add_function(name, arity, partial(sqlite_functions.call_checked, plain, self._budget, name))
        for name, function in scalar_functions(self._budget).items():
            for arity in function.arities:
                self._add_function(name, arity, partial(function.call, self._budget))
        for name, summarise in AGGREGATES.items():
            aggregate: Any = partial(_Aggregate, self._keeping_errors(self._collect), summarise)
            self._connection.create_aggregate(name, 1, aggregate)
            self._functions.add(name)

    def limit(self, longest_value: int) -> None:
        for category, most in _LIMITS.items():
            self._connection.setlimit(category, most)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, longest_value)
        charge = partial(self._budget.spend, _PROGRESS_INTERVAL * longest_value // SHORT_VALUE)
        self._connection.set_progress_handler(self._keeping_errors(charge), _PROGRESS_INTERVAL)

    def _add_function(self, name: str, arity: int, function: Callable[..., Value]) -> None:
        self._connection.create_function(name, arity, self._keeping_errors(function), deterministic=True)
        self._functions.add(name)

    def _note_update(self, old_id: int, new_id: int) -> None:
        self._budget.spend(CALL_WORK)
        if new_id != old_id:
            raise BadAction(FIXED_ROW)
        self.updated_rows.add(old_id)

    def _collect(self, cells: list[Cell], value: Value) -> None:
        # Python holds these, out of reach of SQLite's limit on memory.
        self._budget.spend(2 * CALL_WORK + (len(value) if isinstance(value, str) else 0))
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
    # SQLite applies the allowance to pieces of the statement too, such as the name of a result's column.
    allowance = max(SHORT_VALUE, len(query.encode()))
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
            connection.execute("BEGIN")
            database.add_functions(plain)
            database.load()
            database.limit(allowance)
            yield database
        except (sqlite3.Error, MemoryError) as error:
            raise _explained(database.callback_error or error, database.tables) from None
        finally:
            database.callback_error = None


def _connect() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None)
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute(f"PRAGMA hard_heap_limit = {MAX_MEMORY}")
    return connection


def _loadable(column: Column, table: Table) -> list[Cell]:
    cells = column.cells(table.rows)
    return list(map(to_sql, cells)) if int in column.types else cells


def _explained(error: BaseException, tables: Tables) -> BaseException:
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
        return BadAction(unknown("table", name, tables))
    if problem == "no such column":
        columns = {names.ROW: None}
        for table in tables.values():
            columns |= dict.fromkeys(names.column_names(table.columns).values())
        return BadAction(f"{unknown('column', name, columns)} Text goes in single quotes.")
    return BadAction(f"SQLite refused the statement: {one_line(error).removesuffix('.')}.")
