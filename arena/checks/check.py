"""The kinds of check."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from arena.checks.formula import Formula
from arena.table.column import Column, Indexes, Mask, marked
from arena.table.table import Table, Tables
from arena.table.values.dates import is_iso_date
from arena.wire.cells import Cell, by_value
from arena.wire.observation import Dimension


class Check(ABC):
    """A rule from the brief. It is handed the visible tables and nothing else."""

    def __init__(self, kind: str, dimension: Dimension, table: str, columns: tuple[str, ...]) -> None:
        self.id = f"{table}.{'+'.join(columns) or '*'}:{kind}"
        self.kind = kind
        self.dimension = dimension
        self.table = table
        self.columns = columns
        self.reads = [(table, column) for column in columns]

    @abstractmethod
    def failing(self, tables: Tables) -> Indexes:
        """The ids of the rows that break the rule."""

    def count(self, tables: Tables) -> int:
        return len(self.failing(tables))


class CellCheck(Check):
    """A rule that each cell of one column keeps or breaks by itself."""

    def __init__(
        self, kind: str, dimension: Dimension, table: str, column: str, breaks: Callable[[Cell], bool]
    ) -> None:
        super().__init__(kind, dimension, table, (column,))
        self.breaks = breaks

    def failing(self, tables: Tables) -> Indexes:
        table = tables[self.table]
        broken = self._broken(table)
        return table.rows[:0] if broken is None else table.select(broken)

    def count(self, tables: Tables) -> int:
        table = tables[self.table]
        broken = self._broken(table)
        return 0 if broken is None else marked(table.among(broken))

    def _broken(self, table: Table) -> Mask | None:
        """For each row id, whether its cell breaks the rule; None if no cell does."""
        column = table.columns[self.columns[0]]
        return column.memo(self, self._judge, column)

    def _judge(self, column: Column) -> Mask | None:
        verdicts = bytes(map(self.breaks, column.values))
        return np.frombuffer(verdicts, np.bool_)[column.codes] if True in verdicts else None


class Unique(Check):
    """No two rows share a key. Every row of a clash fails; a key with a null in it clashes with none."""

    def __init__(self, table: str, key: tuple[str, ...], every_column: tuple[str, ...]) -> None:
        super().__init__("unique", "uniqueness", table, key)
        self.reads = [(table, column) for column in key or every_column]

    def failing(self, tables: Tables) -> Indexes:
        table = tables[self.table]
        groups = table.groups(self.columns or table.columns)
        return table.rows[(np.bincount(groups)[groups] > 1) & ~table.incomplete(self.columns)]


class References(Check):
    """Each value is one that another column holds."""

    def __init__(self, table: str, column: str, referenced: tuple[str, str]) -> None:
        super().__init__("references", "consistency", table, (column,))
        self.referenced = referenced
        self.reads.append(referenced)

    def failing(self, tables: Tables) -> Indexes:
        other, key = self.referenced
        known = {None, *(by_value(value) for value, _ in tables[other].tally(key))}
        table = tables[self.table]
        return table.select(table.columns[self.columns[0]].where(lambda cell: by_value(cell) not in known))


class DeterminedBy(Check):
    """Rows that agree in some columns agree in another. Every row of a disagreement fails."""

    def __init__(self, table: str, column: str, by: tuple[str, ...]) -> None:
        super().__init__("determined_by", "consistency", table, (column,))
        self.by = by
        self.reads += [(table, each) for each in by]

    def failing(self, tables: Tables) -> Indexes:
        table = tables[self.table]
        judged = ~table.incomplete(self.columns + self.by)
        rows, groups = table.rows[judged], table.groups(self.by)[judged]
        if not len(rows):
            return rows
        values = table.columns[self.columns[0]].groups[rows]
        one_of = np.bincount(groups)
        one_of[groups] = values
        split = np.zeros(len(one_of), np.bool_)
        split[groups[values != one_of[groups]]] = True
        return rows[split[groups]]


class RowCheck(Check):
    """A rule between the cells of one row. `breaks` is given the column's cell, then those of `others`."""

    def __init__(
        self, kind: str, table: str, column: str, others: tuple[str, ...], breaks: Callable[..., bool]
    ) -> None:
        super().__init__(kind, "consistency", table, (column,))
        self.breaks = breaks
        self.reads += [(table, each) for each in others]

    def failing(self, tables: Tables) -> Indexes:
        table = tables[self.table]
        cells = [table.cells(column) for _, column in self.reads]
        return table.rows[np.fromiter(map(self.breaks, *cells), np.bool_, len(table))]


def formula_check(table: str, column: str, formula: Formula) -> RowCheck:
    return RowCheck("formula", table, column, formula.inputs, formula.contradicts)


def order_check(table: str, column: str, earlier: str) -> RowCheck:
    return RowCheck("not_before", table, column, (earlier,), is_before)


def is_before(one: Cell, other: Cell) -> bool:
    """Whether both cells are dates, and the first is the earlier."""
    return str(one) < str(other) and is_iso_date(one) and is_iso_date(other)
