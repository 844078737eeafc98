"""The kinds of check."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from arena.checks.cells import Test
from arena.checks.equality import normalised
from arena.checks.formula import Formula
from arena.table.column import Column, Indexes, Mask, marked
from arena.table.memo import MOST_ANSWERS, for_cells
from arena.table.table import Table, Tables
from arena.table.values.dates import is_iso_date
from arena.wire.brief import Brief, ColumnRule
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

    def counts(self, tables: Tables) -> list[int]:
        return [len(self.failing(tables))]


class CellCheck(Check):
    """A rule that each cell of one column keeps or breaks by itself."""

    def __init__(self, kind: str, dimension: Dimension, table: str, rule: ColumnRule, breaks: Test) -> None:
        super().__init__(kind, dimension, table, (rule.name,))
        self.breaks = breaks
        # The first two are as quick as a memory of them, and the last tells `2` from `2.0`.
        self.is_direct = kind in ("required", "pattern") or (kind == "type" and rule.type == "integer")

    def failing(self, tables: Tables) -> Indexes:
        table = tables[self.table]
        column = table.columns[self.columns[0]]
        return table.select(column.memo(self, column.where, self.breaks))


@lru_cache(maxsize=128)
def _remembering(breaks: Test) -> Test:
    """These are kept here and not with the checks, so that their memory does not grow with that of drops."""
    return for_cells(breaks)


class CellChecks:
    """Those of one column, counted together. What they find stays with the column."""

    def __init__(self, checks: Sequence[CellCheck]) -> None:
        self.reads = checks[0].reads
        self._tests = [(check.breaks, check.is_direct) for check in checks]

    def counts(self, tables: Tables) -> list[int]:
        ((table_name, name),) = self.reads
        table = tables[table_name]
        column, counts = table.columns[name], [0] * len(self._tests)
        for place, broken in column.memo(self, self._judge, column):
            counts[place] = marked(table.among(broken))
        return counts

    def _judge(self, column: Column) -> Sequence[tuple[int, Mask]]:
        """The place of each check that some cell breaks, and for each row id whether its cell does."""
        values, found = column.values, []
        for place, (breaks, is_direct) in enumerate(self._tests):
            test = breaks if is_direct or len(values) >= MOST_ANSWERS else _remembering(breaks)
            if True in (verdicts := bytes(map(test, values))):
                found.append((place, np.frombuffer(verdicts, np.bool_)[column.codes]))
        return found or ()


class Unique(Check):
    """No two rows share a key. Every row of a clash fails; a key with a null in it clashes with none."""

    def __init__(self, table: str, key: tuple[str, ...], every_column: tuple[str, ...]) -> None:
        super().__init__("unique", "uniqueness", table, key)
        self.reads = [(table, column) for column in key or every_column]

    def failing(self, tables: Tables) -> Indexes:
        table = tables[self.table]
        rows = table.complete(self.columns)
        groups = table.groups(self.columns or table.columns, rows)
        return rows[np.bincount(groups)[groups] > 1]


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
        rows = table.complete(self.columns + self.by)
        groups, values = table.groups(self.by, rows), table.columns[self.columns[0]].groups[rows]
        one_of = np.bincount(groups)
        one_of[groups] = values
        odd = groups[values != one_of[groups]]
        if not len(odd):
            return rows[:0]
        split = np.zeros(len(one_of), np.bool_)
        split[odd] = True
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


class Normalised(Check):
    """Another check, judged on cells in their normal form, so that a number may be written as text."""

    def __init__(self, check: Check, brief: Brief) -> None:
        super().__init__(check.kind, check.dimension, check.table, check.columns)
        self.reads = check.reads
        self._check = check
        self._rules = [(table, brief.table(table).rule(column)) for table, column in check.reads]

    def failing(self, tables: Tables) -> Indexes:
        normal = dict(tables)
        for name, rule in self._rules:
            column = normalised(tables[name].columns[rule.name], rule)
            normal[name] = Table(name, {**normal[name].columns, rule.name: column}, tables[name].rows)
        return self._check.failing(normal)


def formula_check(table: str, column: str, formula: Formula) -> RowCheck:
    return RowCheck("formula", table, column, formula.inputs, formula.contradicts)


def order_check(table: str, column: str, earlier: str) -> RowCheck:
    return RowCheck("not_before", table, column, (earlier,), is_before)


def is_before(one: Cell, other: Cell) -> bool:
    """Whether both cells are dates, and the first is the earlier."""
    return str(one) < str(other) and is_iso_date(one) and is_iso_date(other)
