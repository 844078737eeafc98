"""The flags and the reading step that every command which takes a file shares."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from arena.table.files import EmptyRows, Grid, ReadOptions, printable, read_file


def _flag(name: str, metavar: str | None, text: str, minimum: int | None = None) -> Any:
    return Option(name, metavar=metavar, help=text, min=minimum, rich_help_panel="Reading files")


Encoding = Annotated[str | None, _flag("--encoding", "NAME", "The text encoding, such as cp1252.")]
Delimiter = Annotated[
    str | None, _flag("--delimiter", "CHAR", "One character, or comma, semicolon, tab, pipe, space or none.")
]
HeaderRow = Annotated[
    int | None, _flag("--header-row", "N", "The line or sheet row of the column names; 0 if none.", 0)
]
Sheet = Annotated[str | None, _flag("--sheet", "NAME", "A sheet's name or position, or a key in JSON.")]
LastRow = Annotated[int | None, _flag("--last-row", "N", "The line or sheet row where the table ends.", 1)]
Quote = Annotated[str | None, _flag("--quote", "CHAR", "The character around quoted cells, or none.")]
Escape = Annotated[str | None, _flag("--escape", "CHAR", "The character before a quote inside a cell.")]
EmptyRowsChoice = Annotated[EmptyRows | None, _flag("--empty-rows", None, "What to do with empty rows.")]
PadRows = Annotated[bool, _flag("--pad-rows", None, "Accept rows of unequal length; fill with empty cells.")]

_FLAGS = {
    "encoding": Encoding,
    "delimiter": Delimiter,
    "header_row": HeaderRow,
    "sheet": Sheet,
    "last_row": LastRow,
    "quote": Quote,
    "escape": Escape,
    "empty_rows": EmptyRowsChoice,
    "pad_rows": PadRows,
}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every reading flag, gathered into its parameter `options: ReadOptions`.

    The reader's messages name these flags, so a command that takes a file must accept them all.
    """

    @functools.wraps(command)
    def with_flags(**arguments: Any) -> None:
        options = ReadOptions(**{name: arguments.pop(name) for name in _FLAGS})
        command(**arguments, options=options)

    own = [p for p in inspect.signature(command, eval_str=True).parameters.values() if p.name != "options"]
    flags = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=getattr(ReadOptions(), name), annotation=flag
        )
        for name, flag in _FLAGS.items()
    ]
    with_flags.__signature__ = inspect.Signature(own + flags)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in own + flags}
    return with_flags


def read(path: Path, options: ReadOptions, *, keep_types: bool = False) -> Grid:
    """Read a file, and say on standard error what was skipped or assumed."""
    grid = read_file(path, options, keep_types=keep_types)
    for note in grid.notes:
        print(f"{printable(str(path))}: {note}", file=sys.stderr)
    return grid
