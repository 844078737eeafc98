"""What an agent may read of a table: pages of rows, a column's description, a summary."""

from collections import Counter
from itertools import compress
from types import NoneType
from typing import TypeVar

import msgspec
import numpy as np

from arena.table import statistics
from arena.table.column import Indexes
from arena.table.table import Table
from arena.table.values.text import shape
from arena.wire import operations as op
from arena.wire.cells import Cell
from arena.wire.errors import BadAction
from arena.wire.observation import ColumnSummary, ColumnType, Result, TableSummary

T = TypeVar("T")

# Some OpenEnv clients close on a reply of over 1 MiB, and the rest of the observation needs room too.
PAGE_BYTES = 800_000
PAGE_ROWS = 10_000
PREVIEW_ROWS = 5
PREVIEW_BYTES = 20_000
RECORD_ROWS = 1_000
RECORD_BYTES = 100_000
MOST_VALUES = 50

_TYPES: dict[type, ColumnType] = {
    NoneType: "empty",
    str: "text",
    int: "integer",
    float: "number",
    bool: "boolean",
}


def view(table: Table, rows: Indexes, operation: op.View) -> Result:
    """One page of `rows`."""
    columns = list(dict.fromkeys(operation.columns or table.columns))
    start = min(operation.offset, len(rows))
    limit = PAGE_ROWS if operation.limit is None else min(operation.limit, PAGE_ROWS)
    wanted = rows[start : start + limit]
    page = fitting(table.read(wanted, columns), PAGE_BYTES)
    if len(wanted) and not page:
        raise BadAction(
            f"Row {wanted[0]} is too large for one reply. Name fewer `columns`, or use offset {start + 1}."
        )
    end = start + len(page)
    more = end < len(rows)
    message = f"{len(page)} of {len(rows)} rows." + (f" Continue at offset {end}." if more else "")
    return Result(
        True, message, columns=columns, rows=page, total=len(rows), next_offset=end if more else None
    )


def records(table: Table, rows: Indexes) -> list[dict[str, Cell]]:
    """The first of `rows` as objects: as many as leave room in a reply for a whole page."""
    read = table.read(rows[:RECORD_ROWS])
    return fitting([dict(zip(table.columns, row[1:], strict=True)) for row in read], RECORD_BYTES)


def describe(table: Table, operation: op.Describe) -> Result:
    tally = sorted(table.tally(operation.column), key=lambda pair: -pair[1])
    shapes: Counter[str] = Counter()
    for value, count in tally:
        shapes[_shape(value)] += count
    summary = summarise_column(table, operation.column)
    figures: dict[str, Cell] = {"rows": len(table), "nulls": summary.nulls, "distinct": summary.distinct}
    if numbers := statistics.numbers_in(tally):
        figures |= {
            "min": min(numbers)[0],
            "max": max(numbers)[0],
            "mean": float(statistics.mean(numbers)),
            "median": float(statistics.median(numbers)),
        }
    return Result(
        True,
        f"{operation.column}: {summary.type}, {summary.distinct} distinct values, {summary.nulls} nulls.",
        values=fitting(tally[:MOST_VALUES], PAGE_BYTES),
        patterns=shapes.most_common(MOST_VALUES),
        statistics=figures,
    )


def summarise(table: Table, earlier: tuple[Table, TableSummary] | None = None) -> TableSummary:
    """The table in short. Given an earlier state of it, only the columns that differ are looked at."""
    if earlier is not None and earlier[0] is table:
        return earlier[1]
    if earlier is None:
        columns = [summarise_column(table, name) for name in table.columns]
        return TableSummary(table.name, len(table), columns, _preview(table))
    before, known = earlier
    columns = [
        summary if before.rows is table.rows and old is new else summarise_column(table, name)
        for (name, new), old, summary in zip(
            table.columns.items(), before.columns.values(), known.columns, strict=True
        )
    ]
    return TableSummary(table.name, len(table), columns, _preview(table))


def summarise_column(table: Table, name: str) -> ColumnSummary:
    column, counts = table.columns[name], table.counts(name)
    nulls = counts.item(column.values.index(None)) if NoneType in column.types else 0
    distinct = int(np.count_nonzero(counts)) - bool(nulls)
    types = column.types - {NoneType}
    if len(types) > 1 or not distinct:
        types &= set(map(type, compress(column.values, counts.tolist())))
    if len(types) > 1:
        return ColumnSummary(name, "number" if types == {int, float} else "mixed", nulls, distinct)
    return ColumnSummary(name, _TYPES[next(iter(types), NoneType)], nulls, distinct)


def _preview(table: Table) -> list[list[Cell]]:
    columns = [(column.values, column.codes.item) for column in table.columns.values()]
    rows = [
        [row] + [values[code(row)] for values, code in columns] for row in table.rows[:PREVIEW_ROWS].tolist()
    ]
    return rows if len(msgspec.json.encode(rows)) <= PREVIEW_BYTES else fitting(rows, PREVIEW_BYTES)


def _shape(cell: Cell) -> str:
    return shape(cell)[:100] if isinstance(cell, str) else f"<{_TYPES[type(cell)]}>"


def fitting(items: list[T], most_bytes: int) -> list[T]:
    """As many of the first items as fit, once written as JSON."""
    size = 0
    for count, item in enumerate(items):
        size += len(msgspec.json.encode(item)) + 1
        if size > most_bytes:
            return items[:count]
    return items
