"""Reading a table that came in a request, as the command line reads one from a file."""

from msgspec.structs import asdict

from arena.table.files import Grid, ReadOptions, read_bytes
from arena.table.files.limits import Limits
from arena.wire.uploads import Reading, UploadedFile

# The request's own limit bounds the file. These bound what a small workbook or Parquet file unpacks to.
_LIMITS = Limits(max_unpacked=512, max_nesting=100)


def read_upload(file: UploadedFile, reading: Reading, notes: list[str]) -> Grid:
    """Adds what was skipped or assumed to `notes`. Raises `ArenaError` if the file cannot be read."""
    grid = read_bytes(file.content, file.name, ReadOptions(**asdict(reading), limits=_LIMITS))
    notes.extend(f"{file.name}: {note}" for note in grid.notes)
    return grid
