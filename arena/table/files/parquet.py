"""Parquet."""

import re
from datetime import datetime, time
from typing import TYPE_CHECKING

from arena.table.files.grid import Grid, Row, Source, quoted
from arena.table.files.layout import from_named_rows
from arena.table.files.stored import Stored
from arena.table.files.values import cell_text

if TYPE_CHECKING:
    import pyarrow

_BATCH_ROWS = 1024
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_NANOSECONDS = re.compile(r"\.\d{6}0*[1-9]")
_ZERO_FRACTION = re.compile(r"\.0+(?!\d)")


def read_parquet(data: bytes, source: Source) -> Grid:
    import pyarrow

    names, columns = [], []
    try:
        table = _unpacked(data, source)
        for name, column in zip(table.column_names, table.columns, strict=True):
            if _PANDAS_INDEX.fullmatch(name) and pyarrow.types.is_integer(column.type):
                source.note(f"skipped {quoted(name)}, the row numbers that pandas adds")
            else:
                names.append(name)
                columns.append(_texts(column))
    except MemoryError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise source.refusal(f"not a readable Parquet file: {str(error).strip()}") from None
    return from_named_rows(names, [list(row) for row in zip(*columns, strict=True)], source)


def _unpacked(data: bytes, source: Source) -> "pyarrow.Table":
    """Read in batches, since a value that is stored once may stand for any number of cells."""
    import pyarrow.parquet

    file, limits = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data)), source.options.limits
    rows = file.metadata.num_rows
    limits.check_cells(rows, rows * file.metadata.num_columns, source.name)
    batches, size = [], 0
    for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
        size += batch.nbytes
        limits.check_unpacked(size, source.name)
        batches.append(batch)
    return pyarrow.Table.from_batches(batches, file.schema_arrow)


def _texts(column: "pyarrow.ChunkedArray") -> Row:
    from pyarrow import types

    # Through Arrow's own text: Python's types would add digits to a short float, and drop nanoseconds.
    if types.is_float32(column.type):
        column = column.cast("string").cast("float64")
    elif types.is_timestamp(column.type) or types.is_time(column.type):
        kind = datetime if types.is_timestamp(column.type) else time
        return [text and _moment(kind, _iso(text)) for text in column.cast("string").to_pylist()]
    return [cell_text(value) for value in column.to_pylist()]


def _moment(kind: type[datetime] | type[time], text: str) -> str:
    try:
        return text if _NANOSECONDS.search(text) else Stored(text, kind.fromisoformat(text))
    except ValueError:
        return text


def _iso(arrow_text: str) -> str:
    text = _ZERO_FRACTION.sub("", arrow_text.replace(" ", "T"))
    return re.sub(r"([+-]\d\d)(\d\d)$", r"\1:\2", text)
