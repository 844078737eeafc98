"""A backup: gzipped JSON lines, a head and then one line for each key. It owes nothing to a Redis version."""

import gzip
import os
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from arena.wire.errors import ArenaError
from arena.wire.records import FORMAT

BACKUP_FORMAT = 1


class BackupHeader(Struct, frozen=True):
    """`format` is the version of this layout, and `data_format` that of what the keys hold."""

    kind: Literal["clean-arena backup"]
    format: int
    data_format: int = 0


class StoredKey(Struct, frozen=True):
    """One key. The items of a hash are fields and values in turn, and those of a stream ids and events."""

    key: Annotated[str, Meta(pattern="^arena:")]
    kind: Literal["string", "list", "set", "hash", "stream"]
    lifetime_ms: int | None
    items: list[bytes]

    def __post_init__(self) -> None:
        if self.kind in ("hash", "stream") and len(self.items) % 2:
            raise ValueError(f"the items of a {self.kind} come in pairs")


@contextmanager
def writing(file: Path) -> Iterator[Callable[[StoredKey], object]]:
    """The file appears only once it is whole and on disk, and only its owner may read it."""
    if file.exists():
        raise ArenaError(f"{file} exists. Choose another name, or remove it first.", "CONFLICT")
    try:
        descriptor, unfinished = tempfile.mkstemp(dir=file.parent, prefix=".arena-backup-")
        try:
            with os.fdopen(descriptor, "wb") as raw:
                with gzip.open(raw, "wb", compresslevel=3) as lines:
                    lines.write(_line(BackupHeader("clean-arena backup", BACKUP_FORMAT, FORMAT)))
                    yield lambda stored: lines.write(_line(stored))
                raw.flush()
                os.fsync(descriptor)
            Path(unfinished).replace(file)
        finally:
            with suppress(FileNotFoundError):
                Path(unfinished).unlink()
    except OSError as error:
        raise ArenaError(f"Cannot write {file}: {error.strerror}.") from None


def read(file: Path) -> Iterator[StoredKey]:
    """Raises `ArenaError` for a file of a later format, and by its end for one that is damaged."""
    try:
        with gzip.open(file, "rb") as lines:
            head = msgspec.json.decode(lines.readline(), type=BackupHeader)
            if head.format > BACKUP_FORMAT or head.data_format > FORMAT:
                raise ArenaError(f"{file} was written by a later release. Upgrade clean-arena.")
            for line in lines:
                yield msgspec.json.decode(line, type=StoredKey)
    except (gzip.BadGzipFile, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise ArenaError(f"{file} is not a whole backup from `arena backup`: {error}.") from None
    except OSError as error:
        raise ArenaError(f"Cannot read {file}: {error.strerror}.") from None


def _line(document: Struct) -> bytes:
    return msgspec.json.encode(document) + b"\n"
