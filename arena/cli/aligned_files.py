"""Reading several files that show the same table."""

from collections.abc import Sequence
from pathlib import Path

from arena.cli.input_files import read
from arena.cli.output import say
from arena.drops.importing.from_files import align_grids
from arena.drops.tasks.spec import Sheet
from arena.table.files import ReadOptions


def read_aligned(paths: Sequence[Path], options: ReadOptions) -> list[Sheet]:
    """Each file with the columns of the first. Says so where it had to match columns of different names."""
    return align_grids(list(map(str, paths)), [read(path, options) for path in paths], say)
