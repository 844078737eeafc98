"""Whole tables: viewing one, making a pandas DataFrame of it, and the actions that edit it."""

import math
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from msgspec import Struct

from arena.table.views import fitting
from arena.wire.cells import Cell, identity, is_number
from arena.wire.errors import ArenaError, quoted, unknown
from arena.wire.frames import LARGEST_MESSAGE
from arena.wire.observation import Action

if TYPE_CHECKING:
    from pandas import DataFrame, Series

# The name tells the row ids from the numbers that `reset_index` puts in their place.
INDEX = "arena_row"
_ACTION_BYTES = LARGEST_MESSAGE // 4

_Yielded = TypeVar("_Yielded")
_Sent = TypeVar("_Sent")


class Viewed(Struct, frozen=True):
    """A whole table. Its rows are `[id, cell, ...]`, as `view` gives them."""

    name: str
    columns: list[str]
    rows: list[list[Cell]]


def view_pages(
    name: str, view: Callable[[Action], Generator[_Yielded, _Sent, Mapping[str, Any]]]
) -> Generator[_Yielded, _Sent, Viewed]:
    """Read a whole table. `view` takes one step and gives its result."""
    rows: list[list[Cell]] = []
    offset: int | None = 0
    while offset is not None:
        page = yield from view({"op": "view", "table": name, "offset": offset})
        rows += page["rows"]
        offset = page.get("next_offset")
    return Viewed(name, page["columns"], rows)


def require_pandas() -> None:
    try:
        import pandas  # noqa: F401
    except ImportError:
        raise ArenaError("DataFrames need pandas: install clean-arena with its `pandas` extra.") from None


def to_frame(table: Viewed) -> "DataFrame":
    """Indexed by row id. Every column is of Python objects, since any other dtype would change a value."""
    import pandas

    index = pandas.Index([row[0] for row in table.rows], dtype="int64", name=INDEX)
    frame = pandas.DataFrame([row[1:] for row in table.rows], index, table.columns, dtype=object)
    frame.attrs["table"] = table.name
    return frame


def to_actions(table: Viewed, frame: "DataFrame", most_bytes: int = _ACTION_BYTES) -> list[Action]:
    """The fewest `set_cells` and `drop_rows` that make the table hold what the frame does.

    Rows match by id, in any order. A column that the frame lacks stays as it is.
    """
    rows = {row[0]: row for row in table.rows}
    ids = _row_ids(frame, table)
    cells: list[Any] = []
    for name in _columns(frame, table):
        at = table.columns.index(name) + 1
        old = [rows[row][at] for row in ids]
        cells += ([row, name, new] for row, new in _changes(ids, old, frame[name]))
    kept = set(ids)
    return edit_actions(table.name, cells, [row for row in rows if row not in kept], most_bytes)


def edit_actions(
    table: str, cells: list[list[Cell]], gone: list[Cell], most_bytes: int = _ACTION_BYTES
) -> list[Action]:
    """Actions of at most about `most_bytes` that set `cells`, each `[id, column, value]`, and drop `gone`."""
    return [
        {"op": op, "table": table, field: batch}
        for op, field, items in (("set_cells", "cells", cells), ("drop_rows", "rows", gone))
        for batch in _batches(items, most_bytes)
    ]


def _row_ids(frame: "DataFrame", table: Viewed) -> list[int]:
    if frame.index.name != INDEX:
        raise ArenaError(
            f"The frame's index is not {INDEX!r}, so its rows cannot be matched to the table's. Keep the "
            "index that dataframe() gave: reset_index, merge and ignore_index lose it."
        )
    ids, known = frame.index.tolist(), {row[0] for row in table.rows}
    if strays := [row for row in ids if type(row) is not int or row not in known]:
        raise ArenaError(f"{table.name} has no row {quoted(strays[0])}. Rows can be dropped, but not added.")
    if frame.index.has_duplicates:
        row = frame.index[frame.index.duplicated()][0]
        raise ArenaError(f"The frame has row {row} more than once. Rows can be dropped, but not added.")
    return ids


def _columns(frame: "DataFrame", table: Viewed) -> list[str]:
    for name in frame.columns:
        if name not in table.columns:
            raise ArenaError(f"{unknown('column', str(name), table.columns)} Columns cannot be added.")
    if frame.columns.has_duplicates:
        raise ArenaError(f"The frame has column {frame.columns[frame.columns.duplicated()][0]!r} twice.")
    return list(frame.columns)


def _changes(ids: Sequence[int], old: Sequence[Cell], column: "Series[Any]") -> Iterator[tuple[int, Cell]]:
    values = [None if null else value for value, null in zip(column.array, column.isna(), strict=True)]
    days = all(value.time() == time() and not value.tzinfo for value in values if isinstance(value, datetime))
    new = [_cell(value, days, row, column.name) for row, value in zip(ids, values, strict=True)]
    # One null turns a column of integers into floats.
    whole = column.dtype.kind == "f" and all(cell % 1 == 0 for cell in new if isinstance(cell, float))
    were_integers = whole and not any(isinstance(cell, float) for cell in old)
    for row, before, after in zip(ids, old, new, strict=True):
        # An integer that has been through a float, even `convert_dtypes`' own, may come back rounded.
        if type(before) is int and is_number(after) and float(before) == after:
            continue
        if were_integers and isinstance(after, float):
            if abs(after) >= 2**53:
                raise ArenaError(
                    f"Row {row}, column {column.name!r}: as a float, {after:.0f} may have lost digits. "
                    "Keep the column as text, or as Int64."
                )
            after = int(after)
        if identity(before) != identity(after):
            yield row, after


def _cell(value: object, days: bool, row: int, column: object) -> Cell:
    """With `days`, every timestamp of the column is at midnight, and so stands for a date."""
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
        days = isinstance(value, datetime) and value.time() == time()
    elif isinstance(value, np.floating):
        # Through its text, or a float32's 0.1 would gain eight digits.
        value = float(str(value))
    elif isinstance(value, np.generic):
        value = value.item()
    match value:
        case datetime() if days:
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case Decimal() if value.is_finite():
            return float(value) if Decimal(repr(float(value))) == value else format(value, "f")
        case float() if math.isfinite(value):
            return value
        case None | bool() | int() | str():
            return value
    raise ArenaError(
        f"Row {row}, column {column!r}: a cell holds text, a finite number, a boolean, a date or a null, "
        f"not {quoted(str(value))} ({type(value).__name__})."
    )


def _batches(items: list[Any], most_bytes: int) -> Iterator[list[Any]]:
    while items:
        batch = fitting(items, most_bytes) or items[:1]
        yield batch
        items = items[len(batch) :]
