"""What an operation is aimed at, and the ways to say what it changed."""

import math
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from arena.table.column import differ
from arena.table.table import Table, Tables
from arena.table.values import numbers
from arena.wire.brief import Brief, ColumnRule
from arena.wire.cells import MAX_CELL_LENGTH, MAX_INTEGER_BITS, Cell
from arena.wire.effects import CellsSet, Effect, RowsDropped, ValuesMapped
from arena.wire.errors import BadAction, quoted, unknown
from arena.wire.operations import Op, SetCells

# A short action must not make a log entry of gigabytes.
MAX_GROWTH = 32_000_000


class Change(Struct, frozen=True):
    """The effects of an operation, and their size. No effects means that nothing would change."""

    effects: tuple[Effect, ...] = ()
    changed: int = 0
    dropped: int = 0
    unreadable: int = 0

    def __add__(self, other: "Change") -> "Change":
        return Change(
            self.effects + other.effects,
            self.changed + other.changed,
            self.dropped + other.dropped,
            self.unreadable + other.unreadable,
        )


class Target(Struct, frozen=True):
    """A table, with the brief that says how to read it."""

    table: Table
    brief: Brief

    def rule(self, column: str) -> ColumnRule:
        return self.brief.table(self.table.name).rule(column)

    def values(self, column: str) -> list[Cell]:
        return [value for value, _ in self.table.tally(column)]

    def decimal_mark(self, column: str) -> str:
        return numbers.decimal_mark(self.values(column), self.brief.locale.decimal)

    def rewrite(self, column: str, rewritten: Callable[[Cell], Cell]) -> Change:
        """Pass each distinct value through a function that returns None for one that it cannot read."""
        pairs: list[tuple[Cell, Cell]] = []
        changed = unreadable = 0
        for value, count in self.table.tally(column):
            if (new := rewritten(value)) is value:
                continue
            if new is None or why_unstorable(value, new):
                unreadable += count
            elif differ(new, value):
                pairs.append((value, new))
                changed += count
        return self._mapped(column, pairs, changed, unreadable)

    def replace(self, column: str, replacement: Callable[[Cell], Cell]) -> Change:
        """Pass each distinct value, null included, through a function whose result may be null."""
        pairs: list[tuple[Cell, Cell]] = []
        changed, room = 0, MAX_GROWTH
        values = self.table.columns[column].values
        for value, count in zip(values, self.table.counts(column).tolist(), strict=True):
            if count and (new := replacement(value)) is not value and differ(new, value):
                room = _take(room, value, new)
                pairs.append((value, new))
                changed += count
        return self._mapped(column, pairs, changed)

    def assign(self, column: str, cells: Iterable[tuple[int, Cell]]) -> Change:
        """Give remaining rows new values; a row that holds its value already is left out."""
        coded = self.table.columns[column]
        new: dict[int, Cell] = {}
        room = MAX_GROWTH
        for row, cell in cells:
            if differ(cell, old := coded.values[coded.codes.item(row)]):
                room = _take(room, old, cell)
                new[row] = cell
        if not new:
            return Change()
        return Change((CellsSet(self.table.name, column, list(new), list(new.values())),), changed=len(new))

    def drop(self, rows: list[int]) -> Change:
        return Change((RowsDropped(self.table.name, rows),), dropped=len(rows)) if rows else Change()

    def require_rows(self, rows: Iterable[int]) -> None:
        remaining = self.table.remaining()
        for row in rows:
            if not 0 <= row < len(remaining):
                raise BadAction(
                    f"There is no row {quoted(row)} in {self.table.name}: "
                    f"ids run from 0 to {len(remaining) - 1}."
                )
            if not remaining[row]:
                raise BadAction(f"Row {row} of {self.table.name} has been dropped. Rows keep their ids.")

    def _mapped(
        self, column: str, pairs: list[tuple[Cell, Cell]], changed: int, unreadable: int = 0
    ) -> Change:
        effects = (ValuesMapped(self.table.name, column, pairs),) if pairs else ()
        return Change(effects, changed, 0, unreadable)


def aim(tables: Tables, brief: Brief, operation: Op, selected: str | None = None) -> Target:
    """Find an operation's table, and make sure that it has every column that the operation names."""
    return aim_at(tables, brief, operation.table, columns_named(operation), selected)


def aim_at(
    tables: Tables, brief: Brief, name: str | None, columns: Sequence[str], selected: str | None
) -> Target:
    """The table named, else the `selected` one if it has the columns, else the only one that has them."""
    if name is None and selected is not None and all(each in tables[selected].columns for each in columns):
        name = selected
    table = _table(tables, name, columns)
    for column in columns:
        if column not in table.columns:
            raise BadAction(unknown("column", column, table.columns))
    return Target(table, brief)


def columns_named(operation: Op) -> list[str]:
    if isinstance(operation, SetCells):
        return list(dict.fromkeys(column for _, column, _ in operation.cells))
    single = getattr(operation, "column", None)
    several = (getattr(operation, "columns", None) or ()) + getattr(operation, "by", ())
    return [*several] if single is None else [single, *several]


def _table(tables: Tables, name: str | None, columns: Sequence[str]) -> Table:
    if name is not None:
        if name not in tables:
            raise BadAction(unknown("table", name, tables))
        return tables[name]
    if len(tables) == 1:
        return next(iter(tables.values()))
    everywhere = dict.fromkeys(column for table in tables.values() for column in table.columns)
    for column in columns:
        if column not in everywhere:
            raise BadAction(unknown("column", column, everywhere))
    fitting = [table for table in tables.values() if all(column in table.columns for column in columns)]
    if len(fitting) != 1:
        raise BadAction(f"Say which table you mean: add `table`, one of {', '.join(tables)}.")
    return fitting[0]


def _take(room: int, old: Cell, new: Cell) -> int:
    """The characters that a step may still add. A cell that cannot be stored is refused as it is made."""
    if reason := why_unstorable(old, new):
        raise BadAction(reason)
    room -= (len(new) if type(new) is str else 0) - (len(old) if type(old) is str else 0)
    if room < 0:
        raise BadAction(f"One step may add at most {MAX_GROWTH:,} characters. Use shorter values.")
    return room


def why_unstorable(old: Cell, new: Cell) -> str | None:
    """Why a cell that holds `old` cannot be given `new`, or None if it can."""
    if type(new) is str:
        # A real table may be dealt with a longer cell, which must not block work on its column.
        if len(new) > MAX_CELL_LENGTH and not (type(old) is str and len(new) <= len(old)):
            return f"A cell holds at most {MAX_CELL_LENGTH:,} characters, and one would get {len(new):,}."
    elif type(new) is float and not math.isfinite(new):
        return "A number must be finite. Use null for a missing one."
    elif type(new) is int and new.bit_length() > MAX_INTEGER_BITS:
        return "That integer is too large for a cell. Keep it as text."
    return None
