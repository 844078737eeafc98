"""Paging for people, whose page must not be empty because rows went while they looked."""

from arena.table.table import Table, Tables
from arena.wire.errors import ArenaError, unknown


def table_named(tables: Tables, name: str | None) -> Table:
    """The first table, if none is named."""
    if name is None:
        return next(iter(tables.values()))
    if name not in tables:
        raise ArenaError(unknown("table", name, tables))
    return tables[name]


def page_start(offset: int, limit: int, total: int) -> int:
    """`offset`, or where the last page starts if that is past the end."""
    return offset if offset < total else max(0, total - 1) // limit * limit
