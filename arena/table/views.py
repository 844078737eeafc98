"""What an agent may read of a table: pages of rows, a column's description, a summary."""

from collections import Counter
from functools import cache
from itertools import compress
from operator import indexOf
from types import NoneType
from typing import TypeVar

import msgspec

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
    head = table.rows[:PREVIEW_ROWS]
    if earlier is None or earlier[0].rows is not table.rows or len(earlier[1].preview) < len(head):
        columns, preview = [summarise_column(table, name) for name in table.columns], table.read(head)
    else:
        before, known = earlier
        columns, preview = known.columns.copy(), list(map(list.copy, known.preview))
        for name in table.changed_since(before):
            place = indexOf(table.columns, name)
            columns[place] = summarise_column(table, name)
            for row, cell in zip(preview, table.columns[name].cells(head), strict=True):
                row[place + 1] = cell
    if len(msgspec.json.encode(preview)) > PREVIEW_BYTES:
        preview = fitting(preview, PREVIEW_BYTES)
    return TableSummary(table.name, len(table.rows), columns, preview)


def summarise_column(table: Table, name: str) -> ColumnSummary:
    column, counts = table.columns[name], table.counts(name).tolist()
    types = column.types
    nulls = counts[column.values.index(None)] if NoneType in types else 0
    distinct = len(counts) - counts.count(0) - bool(nulls)
    if len(types) > 1 + (NoneType in types) or not distinct:
        types = frozenset(map(type, compress(column.values, counts)))
    return ColumnSummary(name, _type_of(types), nulls, distinct)


@cache
def _type_of(types: frozenset[type]) -> ColumnType:
    types -= {NoneType}
    if len(types) > 1:
        return "number" if types == {int, float} else "mixed"
    return _TYPES[next(iter(types), NoneType)]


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
