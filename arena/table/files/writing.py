"""The one writer of tables. It changes no value: what a format cannot hold exactly, it holds as text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal, get_args

import msgspec

from arena.table.files.grid import printable
from arena.table.files.stored import Digits, Stored, value_of
from arena.table.files.values import cell_text
from arena.table.files.workbook_writing import workbook_bytes
from arena.wire.cells import Cell, as_text
from arena.wire.errors import ArenaError

if TYPE_CHECKING:
    import pyarrow

Format = Literal["csv", "tsv", "json", "jsonl", "parquet", "xlsx"]
Rows = Sequence[Sequence[Cell]]

FORMATS: tuple[Format, ...] = get_args(Format)
MEDIA_TYPES: Mapping[Format, str] = {
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def format_of(path: PurePath) -> Format:
    """The format that a file's suffix asks for."""
    suffix = path.suffix.lower().removeprefix(".").replace("ndjson", "jsonl")
    for known in FORMATS:
        if suffix == known:
            return known
    endings = ", ".join(f".{known}" for known in FORMATS)
    raise ArenaError(printable(f"{path}: to choose a format, end the name in one of {endings}"))


def write_bytes(columns: Sequence[str], rows: Rows, format: Format) -> bytes:
    """A file that holds the table. Raises `ArenaError` where the format has no room for it."""
    match format:
        case "csv":
            return _delimited([columns, *rows], ",")
        case "tsv":
            return _delimited([columns, *rows], "\t")
        case "json":
            return b"[\n%b\n]\n" % b",\n".join(_records(columns, rows))
        case "jsonl":
            return b"".join(record + b"\n" for record in _records(columns, rows))
        case "parquet":
            return parquet_bytes(columns, rows)
        case "xlsx":
            return workbook_bytes(columns, rows)
    raise ArenaError(f"A table is written as one of {', '.join(FORMATS)}.")


def _delimited(rows: Iterable[Sequence[Cell]], delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(as_text, row) for row in rows)
    return text.getvalue().encode()


def parquet_bytes(columns: Sequence[str], rows: Rows, types: Sequence[str] | None = None) -> bytes:
    """Without Arrow `types`, a column takes the type that holds all its cells exactly, and else is text."""
    import pyarrow
    import pyarrow.parquet

    by_column = ([row[at] for row in rows] for at in range(len(columns)))
    arrays = map(pyarrow.array, by_column, types) if types else map(_array, by_column)
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(list(arrays), names=list(columns)), file)
    return file.getvalue()


def _array(cells: Sequence[Cell]) -> "pyarrow.Array":
    import pyarrow

    values = list(map(value_of, cells))
    kinds = {(type(each), getattr(each, "tzinfo", None) is None) for each in values if each is not None}
    if len(kinds) == 1 or {kind for kind, _ in kinds} in ({int, float}, {int, Decimal}):
        # Arrow refuses an integer that its column's type would round, and a list of mixed types.
        with suppress(pyarrow.ArrowException, OverflowError):
            array = pyarrow.array(values)
            if not pyarrow.types.is_nested(array.type) or _is_exact(array, cells):
                return array
    return pyarrow.array([None if cell is None else str(as_text(cell)) for cell in cells], "string")


def _is_exact(nested: "pyarrow.Array", cells: Sequence[Cell]) -> bool:
    """Parquet has no place for an object without keys."""
    return "struct<>" not in str(nested.type) and list(map(cell_text, nested.to_pylist())) == list(cells)


def _records(columns: Sequence[str], rows: Rows) -> list[bytes]:
    return [msgspec.json.encode(dict(zip(columns, map(_json, row), strict=True))) for row in rows]


def _json(cell: Cell) -> Cell | msgspec.Raw:
    if not isinstance(cell, Stored):
        return cell
    is_json = isinstance(cell.value, Digits | int | float | Decimal | list | dict)
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(str(cell), type=msgspec.Raw) if is_json else str(cell)
    return str(cell)
