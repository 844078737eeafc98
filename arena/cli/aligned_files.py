"""Reading several files that show the same table."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from arena.cli.input_files import read
from arena.cli.output import say
from arena.drops.importing.from_files import align_grids
from arena.drops.tasks.spec import Sheet
from arena.table.files import ReadOptions, read_file


def read_aligned(paths: Sequence[Path], options: ReadOptions) -> list[Sheet]:
    """Each file with the columns of the first. Says so where it had to match columns of different names."""
    grids = [read(path, options) for path in paths]
    keeping = replace(options, empty_rows="keep")
    return align_grids(
        list(map(str, paths)), grids, say, lambda: [read_file(path, keeping) for path in paths]
    )
