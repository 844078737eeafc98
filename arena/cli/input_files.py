"""The flags and the reading step that every command which takes a file shares."""

import functools
import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from arena.table.files import EmptyRows, Grid, Limits, ReadOptions, printable, read_file


def _flag(
    name: str, metavar: str | None, text: str, minimum: int | None = None, maximum: int | None = None
) -> Any:
    return Option(name, metavar=metavar, help=text, min=minimum, max=maximum, rich_help_panel="Reading files")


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

MaxSize = Annotated[int, _flag("--max-size", "MIB", "The largest file to read.", 1)]
MaxUnpacked = Annotated[
    int, _flag("--max-unpacked", "MIB", "The most that a file may take once unpacked.", 1)
]
MaxNesting = Annotated[int, _flag("--max-nesting", "N", "The most levels of JSON.", 1, 2000)]

_LIMIT_FLAGS = {"max_size": MaxSize, "max_unpacked": MaxUnpacked, "max_nesting": MaxNesting}
TABLE_LIMITS = Limits(max_size=100, max_unpacked=1024, max_nesting=200)
RECORD_LIMITS = Limits(max_size=2048, max_unpacked=16_384, max_nesting=200)
_CALLS_PER_LEVEL = 4

Command = Callable[..., None]


def reads_files(command: Command) -> Command:
    """Give a command every reading flag, gathered into its parameter `options: ReadOptions`.

    The reader's messages name these flags, so a command that takes a file must accept them all.
    """

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        limits = _take_limits(arguments)
        options = ReadOptions(**{name: arguments.pop(name) for name in _FLAGS}, limits=limits)
        command(**arguments, options=options)

    flags = _parameters(_FLAGS, ReadOptions()) + _parameters(_LIMIT_FLAGS, TABLE_LIMITS)
    return _with_flags(with_options, flags, instead_of="options")


def reads_records(command: Command) -> Command:
    """Give a command that reads an export or a backup the flags for its parameter `limits: Limits`."""

    @functools.wraps(command)
    def with_limits(**arguments: Any) -> None:
        limits = _take_limits(arguments)
        command(**arguments, limits=limits)

    return _with_flags(with_limits, _parameters(_LIMIT_FLAGS, RECORD_LIMITS), instead_of="limits")


def _take_limits(arguments: dict[str, Any]) -> Limits:
    """Remove the limits from a command's arguments, and give Python the stack that the nesting needs."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 200 + _CALLS_PER_LEVEL * arguments["max_nesting"]))
    return Limits(**{name: arguments.pop(name) for name in _LIMIT_FLAGS})


def _parameters(flags: Mapping[str, object], defaults: object) -> list[inspect.Parameter]:
    kind = inspect.Parameter.KEYWORD_ONLY
    return [
        inspect.Parameter(name, kind, default=getattr(defaults, name), annotation=flag)
        for name, flag in flags.items()
    ]


def _with_flags(wrapper: Command, flags: list[inspect.Parameter], *, instead_of: str) -> Command:
    own = [p for p in inspect.signature(wrapper, eval_str=True).parameters.values() if p.name != instead_of]
    wrapper.__signature__ = inspect.Signature(own + flags)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in own + flags}
    return wrapper


def read(path: Path, options: ReadOptions, *, keep_types: bool = False) -> Grid:
    """Read a file, and say on standard error what was skipped or assumed."""
    grid = read_file(path, options, keep_types=keep_types)
    for note in grid.notes:
        print(f"{printable(str(path))}: {note}", file=sys.stderr)
    return grid
