"""The one writer of tables. It changes no value: what a format cannot hold exactly, it holds as text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Literal, get_args

import msgspec

from arena.table.files.grid import printable
from arena.wire.cells import Cell, as_text, is_number
from arena.wire.errors import ArenaError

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

_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CELL_LENGTH = 1_048_576, 16_384, 32_767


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
            return delimited_bytes([columns, *rows], ",")
        case "tsv":
            return delimited_bytes([columns, *rows], "\t")
        case "json":
            return b"[\n%b\n]\n" % b",\n".join(_records(columns, rows))
        case "jsonl":
            return b"".join(record + b"\n" for record in _records(columns, rows))
        case "parquet":
            return parquet_bytes(columns, rows)
        case "xlsx":
            return _workbook(columns, rows)
    raise ArenaError(f"A table is written as one of {', '.join(FORMATS)}.")


def delimited_bytes(rows: Iterable[Sequence[Cell]], delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(as_text, row) for row in rows)
    return text.getvalue().encode()


def parquet_bytes(columns: Sequence[str], rows: Rows, types: Sequence[str] | None = None) -> bytes:
    """Without Arrow `types`, a column takes the type that holds all its cells exactly, and else is text."""
    import pyarrow
    import pyarrow.parquet

    arrays, file = [], io.BytesIO()
    for at in range(len(columns)):
        cells = [row[at] for row in rows]
        kind = types[at] if types else _arrow_type(cells)
        if kind == "string":
            cells = [None if cell is None else as_text(cell) for cell in cells]
        arrays.append(pyarrow.array(cells, kind))
    pyarrow.parquet.write_table(pyarrow.table(arrays, names=list(columns)), file)
    return file.getvalue()


def _arrow_type(cells: Sequence[Cell]) -> str:
    kinds = set(map(type, cells)) - {type(None)}
    bits = max((cell.bit_length() for cell in cells if type(cell) is int), default=0)
    if kinds == {bool}:
        return "bool"
    if kinds == {int} and bits <= 63:
        return "int64"
    return "float64" if float in kinds and kinds <= {int, float} and bits <= 53 else "string"


def _records(columns: Sequence[str], rows: Rows) -> list[bytes]:
    return [msgspec.json.encode(dict(zip(columns, row, strict=True))) for row in rows]


def _workbook(columns: Sequence[str], rows: Rows) -> bytes:
    from xlsxwriter import Workbook

    if len(rows) >= _SHEET_ROWS or len(columns) > _SHEET_COLUMNS:
        raise ArenaError(
            f"A workbook holds {_SHEET_ROWS - 1:,} rows of {_SHEET_COLUMNS:,} columns. Use another format."
        )
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        # With the Text format, a spreadsheet leaves `007` alone even after someone has edited the cell.
        sheet, as_typed = book.add_worksheet(), book.add_format({"num_format": "@"})
        for number, row in enumerate([columns, *rows]):
            for at, cell in enumerate(row):
                if isinstance(cell, bool):
                    sheet.write_boolean(number, at, cell)
                elif is_number(cell) and abs(cell) < 1e15 and float(f"{cell:.15g}") == cell:
                    sheet.write_number(number, at, cell)
                elif len(text := as_text(cell)) > _SHEET_CELL_LENGTH:
                    raise ArenaError(
                        f"Row {number} has a cell of {len(text):,} characters, and a workbook's cell holds "
                        f"{_SHEET_CELL_LENGTH:,}. Use another format."
                    )
                elif text.startswith("<r>") and text.endswith("</r>"):
                    # XlsxWriter would take this for its own markup, unless it comes in fragments.
                    sheet.write_rich_string(number, at, text[0], text[1], text[2:], as_typed)
                elif text:
                    sheet.write_string(number, at, text, as_typed)
    return file.getvalue()
