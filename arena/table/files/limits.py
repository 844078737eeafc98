"""How large and how deeply nested a file may be. The commands set these limits; a program need not."""

import gzip
import math
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from arena.wire.errors import ArenaError

MIB = 2**20
# About what a row and a cell take in memory, beside their text.
_ROW_BYTES = 160
_CELL_BYTES = 64
_BATCH = 2000
_SPARE_BYTES = 64 * MIB

T = TypeVar("T")

_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_DEPTH_CHANGE = dict.fromkeys(b"[{", 1) | dict.fromkeys(b"]}", -1)


class Limits(Struct, frozen=True):
    """Each field is the flag of that name, and `None` is no limit. Sizes are in MiB.

    Each `check_` method raises `ArenaError`, naming the file and the flag, for input past its limit.
    """

    max_size: int | None = None
    max_unpacked: int | None = None
    max_nesting: int | None = None

    def check_size(self, size: int, name: str) -> None:
        if self.max_size is not None and size > self.max_size * MIB:
            raise ArenaError(
                f"{name}: the file has {math.ceil(size / MIB)} MiB, and the limit is {self.max_size} MiB; "
                "--max-size raises it"
            )

    def check_unpacked(self, size: int, name: str) -> None:
        if self.max_unpacked is not None and size > self.max_unpacked * MIB:
            raise ArenaError(
                f"{name}: unpacked, the file takes {math.ceil(size / MIB)} MiB or more, and the limit is "
                f"{self.max_unpacked} MiB; --max-unpacked raises it"
            )

    def check_cells(self, rows: int, cells: int, name: str) -> None:
        self.check_unpacked(rows * _ROW_BYTES + cells * _CELL_BYTES, name)

    def check_nesting(self, json: bytes, name: str) -> None:
        if self.max_nesting is None:
            return
        brackets = _JSON_STRING.sub(b"", json).translate(None, _NOT_BRACKETS)
        depth = max(accumulate(map(_DEPTH_CHANGE.__getitem__, brackets)), default=0)
        if depth > self.max_nesting:
            raise ArenaError(
                f"{name}: the JSON is nested too deeply: {depth} levels, and the limit is "
                f"{self.max_nesting}; --max-nesting raises it"
            )


NO_LIMITS = Limits()


def gathered(items: Iterable[T]) -> list[T]:
    """A list of many small objects. Raises `MemoryError` while there is still room to handle it.

    Python 3.11 needs memory to unwind a `try` block, and retries for ever if the last byte is gone.
    """
    found: list[T] = []
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH)):
        found += batch
        if len(batch) == _BATCH:
            # Asked for and given back at once. Its pages are never touched.
            bytes(_SPARE_BYTES)
    return found


def read_within(path: Path, limits: Limits) -> bytes:
    """A file's contents. Raises `ArenaError` if it is too large, before reading it, or cannot be opened."""
    if path.is_dir():
        raise ArenaError(f"{path}: this is a folder; name a file in it")
    try:
        limits.check_size(path.stat().st_size, str(path))
        data = bytearray()
        with path.open("rb") as file:
            # A pipe has no size until it has been read.
            while piece := file.read(MIB):
                data += piece
                limits.check_size(len(data), str(path))
    except FileNotFoundError:
        raise ArenaError(f"{path}: no such file") from None
    except OSError as error:
        raise ArenaError(f"{path}: cannot be opened: {error.strerror}") from None
    return bytes(data)


def read_json_within(path: Path, limits: Limits) -> bytes:
    """As `read_within`, for a file of JSON, whose nesting is checked too."""
    data = read_within(path, limits)
    limits.check_nesting(data, str(path))
    return data


def check_gzipped_json_lines(path: Path, limits: Limits) -> None:
    """Raises `ArenaError` for a file past a limit. One that is absent or damaged is left to its reader."""
    with suppress(OSError, EOFError, zlib.error):
        limits.check_size(path.stat().st_size, str(path))
        with gzip.open(path) as file:
            while file.read(MIB):
                limits.check_unpacked(file.tell(), str(path))
            file.seek(0)
            for line in file:
                limits.check_nesting(line, str(path))
