"""Reading several files that show the same table."""

from collections.abc import Sequence
from pathlib import Path

from arena.cli.input_files import read
from arena.cli.output import say
from arena.drops.importing import aligned
from arena.drops.tasks.spec import Sheet
from arena.table.files import Grid, ReadOptions
from arena.table.files.grid import listed, quoted
from arena.wire.errors import ArenaError


def read_aligned(paths: Sequence[Path], options: ReadOptions) -> list[Sheet]:
    """Each file with the columns of the first. Says so where it had to match columns of different names."""
    grids = [read(path, options) for path in paths]
    if len({tuple(grid.gaps) for grid in grids if grid.gaps}) > 1 or _differ_by_empty_rows(grids):
        raise ArenaError(
            "The files have empty rows in different places, so skipping them would misalign the rest. "
            "Add --empty-rows keep to match them row for row."
        )
    first, *others = [Sheet(grid.columns, [list(row) for row in grid.rows]) for grid in grids]
    sheets = [first]
    for path, sheet in zip(paths[1:], others, strict=True):
        if set(first.columns) < set(sheet.columns):
            extra = listed([quoted(name) for name in sheet.columns if name not in first.columns])
            say(f"{path}: skipped the columns that {paths[0]} does not have: {extra}")
            places = list(map(sheet.columns.index, first.columns))
            sheet = Sheet(first.columns, [[row[at] for at in places] for row in sheet.rows])
        sheets.append(aligned(sheet, first, str(path), str(paths[0])))
        if renamed := len(set(sheet.columns) - set(first.columns)):
            say(f"{path}: {renamed} headers differ from {paths[0]}; matched by likeness or position")
    return sheets


def _differ_by_empty_rows(grids: Sequence[Grid]) -> bool:
    with_empty = {len(grid.rows) + len(grid.gaps) for grid in grids}
    return len(with_empty) == 1 and len({len(grid.rows) for grid in grids}) > 1
