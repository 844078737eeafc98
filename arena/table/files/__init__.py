"""The one reader and writer of tables in files: CSV, TSV, Excel, JSON, JSON Lines and Parquet."""

import re
from pathlib import Path, PurePath

from arena.table.files.decoding import decode
from arena.table.files.delimited import read_delimited
from arena.table.files.grid import EmptyRows, Grid, ReadOptions, Source, printable
from arena.table.files.json_text import read_json
from arena.table.files.limits import Limits, read_within
from arena.table.files.parquet import read_parquet
from arena.table.files.workbook import read_workbook
from arena.table.files.writing import FORMATS, MEDIA_TYPES, Format, format_of, write_bytes

__all__ = [
    "FORMATS",
    "MEDIA_TYPES",
    "EmptyRows",
    "Format",
    "Grid",
    "Limits",
    "ReadOptions",
    "format_of",
    "printable",
    "read_bytes",
    "read_file",
    "write_bytes",
]

_DEFAULTS = ReadOptions()
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_COMPRESSION_MARKS = (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_JSON_OPENING = re.compile(r'\s*(\[\s*[\[{]|\{\s*")')
_FENCED = re.compile(r"```\w*([\r\n].*[\r\n])```\s*", re.DOTALL)
_MARKUP_OPENING = re.compile(r"\s*<(\?xml|!doctype|html|table)\b", re.IGNORECASE)


def read_file(path: Path, options: ReadOptions = _DEFAULTS, *, keep_types: bool = False) -> Grid:
    """Read the table in a file. Raises `ArenaError`, naming the place and the remedy, where it cannot."""
    return read_bytes(read_within(path, options.limits), str(path), options, keep_types=keep_types)


def read_bytes(data: bytes, name: str, options: ReadOptions = _DEFAULTS, *, keep_types: bool = False) -> Grid:
    """Read the table in a file's contents. The contents decide the format; `name` only breaks ties."""
    options.limits.check_size(len(data), name)
    source = Source(name, options, reread=lambda other: _read(data, Source(name, other)))
    grid = _read(data, source)
    if source.unit == "line":
        return grid
    # Only a text file counts in lines. In the others a cell's text may carry its type, and must now be plain.
    rows = [[cell and str(cell) for cell in row] for row in grid.rows]
    columns = list(map(str, grid.columns))
    return Grid(columns, rows, grid.notes, grid.gaps, grid.rows if keep_types else None)


def _read(data: bytes, source: Source) -> Grid:
    if data.startswith(_WORKBOOK_MARKS):
        return read_workbook(data, source)
    if data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        return read_parquet(data, source)
    if data.startswith(_COMPRESSION_MARKS):
        raise source.refusal("the file is compressed; unpack it first")
    if data.startswith(b"%PDF-"):
        raise source.refusal("this is a PDF; save the table as CSV or as a workbook")
    return _read_text(decode(data, source), source)


def _read_text(text: str, source: Source) -> Grid:
    if fenced := _FENCED.fullmatch(text):
        source.note("skipped the Markdown fence around the table")
        text = fenced[1]
    if not text or text.isspace():
        raise source.refusal("the file is empty")
    if PurePath(source.name).suffix.lower() in _JSON_SUFFIXES:
        return read_json(text, source)
    if source.options.delimiter is None:
        if _JSON_OPENING.match(text):
            return read_json(text, source)
        if _MARKUP_OPENING.match(text):
            raise source.refusal("this is HTML or XML; save the table as CSV or as a workbook")
    return read_delimited(text, source)
