"""From the files that a program left to the actions that make the tables hold the same."""

import csv
import io
import os
import re
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from arena.client.dataframes import Viewed, edit_actions
from arena.folders.cells import read_column
from arena.folders.contents import Contents, ProgramFailed, row_id_column
from arena.table.operations.target import why_unstorable
from arena.wire.brief import Brief
from arena.wire.cells import Cell, identity
from arena.wire.errors import one_line, quoted
from arena.wire.observation import Action

_SPARE_BYTES = 16 << 20
_GROWTH = 4
# Neither is on Windows. Without the second, opening a named pipe would wait for ever.
_OPEN_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_ROW_ID = re.compile(r"\s*([0-9]{1,18})(\.0*)?\s*")
_USAGE = "usage.json"
_USAGE_BYTES = 1 << 16

_Count = Annotated[int, Meta(ge=0, le=10**15)]


class Tokens(Struct, frozen=True):
    """What a program that asks a model may leave in `usage.json`."""

    input_tokens: _Count
    output_tokens: _Count
    calls: _Count = 1


def size_limit(table: Viewed) -> int:
    """The most bytes that the table's file may grow to."""
    return _SPARE_BYTES + _GROWTH * len(msgspec.json.encode(table.rows))


def read_folder(contents: Contents, folder: Path) -> dict[str, bytes]:
    """Each table's file, by name. Other files are ignored.

    Raises `ProgramFailed` for one that is missing, is over its `size_limit`, or is a link or a device.
    """
    if folder.is_symlink():
        raise ProgramFailed("The drop folder has been replaced by a link.")
    tables = contents.by_file_name()
    return {name: _read_plain_file(folder / name, size_limit(table)) for name, table in tables.items()}


def read_tokens(folder: Path) -> Tokens | None:
    """None if the program left no `usage.json`. Raises `ProgramFailed` if it cannot be read."""
    if not (folder / _USAGE).exists():
        return None
    try:
        return msgspec.json.decode(_read_plain_file(folder / _USAGE, _USAGE_BYTES), type=Tokens)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ProgramFailed(f"{_USAGE} cannot be read: {one_line(error)}.") from None


def actions_for(contents: Contents, files: Mapping[str, bytes]) -> list[Action]:
    """The `set_cells` and `drop_rows` that turn `contents` into what the files hold, each within one message.

    Raises `ProgramFailed`, naming the place, if a file is not its table with rows edited or deleted.
    """
    brief = msgspec.convert(contents.brief, Brief)
    actions = []
    for name, table in contents.by_file_name().items():
        texts = _texts_by_row(name, files[name], table)
        gone = [row[0] for row in table.rows if row[0] not in texts]
        actions += edit_actions(table.name, list(_changed_cells(name, table, texts, brief)), gone)
    return actions


def _read_plain_file(path: Path, most_bytes: int) -> bytes:
    try:
        _require_plain(path, path.lstat())
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _OPEN_FLAGS)) as file:
            _require_plain(path, os.fstat(file.fileno()))
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise ProgramFailed(f"{path.name} cannot be read: {error.strerror}.") from None
    if len(data) > most_bytes:
        raise ProgramFailed(f"{path.name} has grown past its limit of {most_bytes:,} bytes.")
    return data


def _require_plain(path: Path, status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
        raise ProgramFailed(f"{path.name} must be a plain file, not a link, a folder or a device.")


def _texts_by_row(name: str, data: bytes, table: Viewed) -> dict[Cell, list[str]]:
    """By row id, the file's text for each of the table's columns."""
    records = _records(name, data)
    _, header = next(records, (0, None))
    if header is None:
        raise ProgramFailed(f"{name} is empty.")
    id_column = row_id_column(table.columns)
    id_at, *places = _places(name, header, [id_column, *table.columns])
    known = {row[0] for row in table.rows}
    texts: dict[Cell, list[str]] = {}
    for line, fields in records:
        where = f"{name}, line {line}"
        if len(fields) != len(header):
            raise ProgramFailed(f"{where} has {len(fields)} cells, and the header has {len(header)}.")
        number = _ROW_ID.fullmatch(fields[id_at])
        if number is None or (row := int(number[1])) not in known:
            raise ProgramFailed(
                f"{where}: no row was dealt with {id_column} {quoted(fields[id_at])}. Rows cannot be added."
            )
        if row in texts:
            raise ProgramFailed(f"{where}: {id_column} {row} is there twice. Rows cannot be added.")
        texts[row] = [fields[at] for at in places]
    return texts


def _records(name: str, data: bytes) -> Iterator[tuple[int, list[str]]]:
    """Each record that holds anything, with the line on which it starts."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ProgramFailed(f"{name}, line {line} is not UTF-8. Save the file as UTF-8.") from None
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text, newline=""), strict=True)
    line = 1
    try:
        for fields in reader:
            if any(map(str.strip, fields)):
                yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise ProgramFailed(f"{name}, line {line} is not CSV: {one_line(error)}.") from None


def _places(name: str, header: list[str], columns: list[str]) -> list[int]:
    """Where each column is. One with no name is ignored: pandas writes its index so."""
    places: dict[str, int] = {}
    for at, column in enumerate(header):
        if column and places.setdefault(column, at) != at:
            raise ProgramFailed(f"{name} has the column {quoted(column)} twice.")
    for column in columns:
        if column not in places:
            raise ProgramFailed(
                f"{name} has lost the column {quoted(column)}. The first line must name every column, with "
                f"commas between them, and it is {quoted(','.join(header), 200)}."
            )
    if added := places.keys() - set(columns):
        raise ProgramFailed(f"{name} has a new column, {quoted(min(added))}. Columns cannot be added.")
    return [places[column] for column in columns]


def _changed_cells(
    name: str, table: Viewed, texts: Mapping[Cell, list[str]], brief: Brief
) -> Iterator[list[Cell]]:
    kept = [row for row in table.rows if row[0] in texts]
    rules = {rule.name: rule for rule in brief.table(table.name).columns}
    for at, column in enumerate(table.columns):
        old = [row[at + 1] for row in kept]
        left = [texts[row[0]][at] for row in kept]
        new = read_column(rules[column], old, left, brief.compare)
        for row, before, after in zip(kept, old, new, strict=True):
            if identity(before) == identity(after):
                continue
            if reason := why_unstorable(before, after):
                raise ProgramFailed(f"{name}, row {row[0]}, column {quoted(column)}: {reason}")
            yield [row[0], column, after]
