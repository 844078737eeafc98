"""`arena table`: how a file is read."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.input_files import read, reads_files
from arena.table.files import Grid, ReadOptions, printable
from arena.table.files.grid import counted

_PREVIEW_ROWS = 20
_CELL_WIDTH = 30
_COLUMN_MARGIN = 3


@reads_files
def table(
    file: Annotated[Path, Argument(help="A CSV, TSV, Excel, JSON, JSON Lines or Parquet file.")],
    as_json: Annotated[bool, Option("--json", help="Print every row, as JSON.")] = False,
    *,
    options: ReadOptions,
) -> None:
    """Show how a file is read."""
    grid = read(file, options)
    if as_json:
        print(json.dumps({"columns": grid.columns, "rows": grid.rows}))
    else:
        _preview(grid)


def _preview(grid: Grid) -> None:
    """Print the first rows. Columns that do not fit the terminal continue in another block below."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    rows = [list(map(_shown, grid.columns)), *(list(map(_shown, row)) for row in grid.rows[:_PREVIEW_ROWS])]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for block in _blocks(widths, console.width):
        preview = Table(box=box.SIMPLE_HEAD, show_edge=False)
        for name in rows[0][block]:
            preview.add_column(Text(name), no_wrap=True)
        for row in rows[1:]:
            preview.add_row(*map(Text, row[block]))
        console.print(preview, "")
    shown = f"; the first {_PREVIEW_ROWS} rows are shown" if len(grid.rows) > _PREVIEW_ROWS else ""
    print(f"{counted(len(grid.rows), 'row')}, {counted(len(grid.columns), 'column')}{shown}")


def _shown(cell: str | None) -> str:
    text = printable((cell or "")[: _CELL_WIDTH + 1])
    return text if len(text) <= _CELL_WIDTH else f"{text[: _CELL_WIDTH - 1]}…"


def _blocks(widths: list[int], available: int) -> list[slice]:
    starts, used = [0], 0
    for position, width in enumerate(widths):
        if used and used + width + _COLUMN_MARGIN > available:
            starts.append(position)
            used = 0
        used += width + _COLUMN_MARGIN
    return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(widths)], strict=True)]
