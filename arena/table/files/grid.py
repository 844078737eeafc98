"""What goes into the file reader, and what comes out."""

import shlex
from collections.abc import Callable, Sequence
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from arena.table.files.limits import NO_LIMITS, Limits
from arena.wire.errors import ArenaError

Row = list[str | None]
EmptyRows = Literal["keep", "skip"]

_MOST_LISTED = 8


class ReadOptions(Struct, frozen=True):
    """Settles what a file leaves open. Each field is the flag of that name; `None` means "work it out".

    `header_row` and `last_row` count from 1, as an editor or a spreadsheet does. Header row 0 means none.
    """

    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    last_row: int | None = None
    quote: str | None = None
    escape: str | None = None
    empty_rows: EmptyRows | None = None
    pad_rows: bool = False
    limits: Limits = NO_LIMITS


class Grid(Struct):
    """A file's table: unique, non-empty column names, and rows of exact text in which empty is `None`.

    `notes` says what was skipped or assumed. `gaps` holds, for each empty row skipped inside the data,
    the number of rows before it: two grids that both have gaps line up only if the gaps are the same.
    `stored` is `rows` for writing back, if asked for and the format has types: each cell keeps its own.
    """

    columns: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    gaps: list[int] = field(default_factory=list)
    stored: list[Row] | None = None


class Record(Struct, gc=False):
    """A row as the file holds it, with the line, sheet row or record number at which it starts."""

    number: int
    cells: Row

    @property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if cell is not None]

    @property
    def is_blank_line(self) -> bool:
        return not self.cells or (len(self.cells) == 1 and (self.cells[0] or "").isspace())


class Source(Struct):
    """The file being read. It gathers the notes, and puts its name on every refusal.

    `reread` reads the same file with other options. A trial has none, so that it starts no trials itself.
    """

    name: str
    options: ReadOptions
    unit: Literal["line", "row", "record"] = "line"
    notes: list[str] = field(default_factory=list)
    reread: Callable[[ReadOptions], Grid] | None = None

    def trial(self, **changes: Any) -> Grid | None:
        """The table that the file gives with these options changed, or None if it gives no rows."""
        if self.reread is None:
            return None
        try:
            grid = self.reread(replace(self.options, **changes))
        except ArenaError:
            return None
        return grid if grid.rows else None

    def advice(self, condition: str, **changes: str | int | bool) -> list[str]:
        """The flags for these options, to be used under `condition`; nothing unless a trial of them works."""
        return [f"{flags(**changes)} {condition}".rstrip()] if self.trial(**changes) else []

    def sheet_advice(self, names: Sequence[str]) -> str:
        """Offers those of the first few sheets that can be read as they are, and names the others."""
        readable = [name for name in names[:_MOST_LISTED] if self.trial(sheet=name)]
        others = listed([quoted(name) for name in names if name not in readable])
        if not readable:
            return f"the file has {others}"
        offer = f"choose one with --sheet: {listed([quoted(name) for name in readable])}"
        return f"{offer} (the file also has {others})" if others else offer

    def note(self, message: str) -> None:
        self.notes.append(printable(message))

    def refusal(self, message: str, at: int | None = None, advice: Sequence[str] = ()) -> ArenaError:
        """`advice` is from `Source.advice`: no refusal names a flag that was not tried on the file."""
        if advice:
            message += f"; pass {', or '.join(advice)}"
        place = self.name if at is None else f"{self.name}, {self.unit} {at}"
        return ArenaError(printable(f"{place}: {message}"))

    def places(self, records: Sequence[Record]) -> str:
        """As in "line 4" or "lines 4, 9"."""
        return f"{self.unit}{'s' * (len(records) > 1)} {listed([str(r.number) for r in records])}"


def flags(**options: str | int | bool) -> str:
    """Options as they are typed in a shell: `--header-row 4`, `--quote "'"`."""
    words = []
    for name, value in options.items():
        words.append(f"--{name.replace('_', '-')}")
        if value == "'":
            words.append('"\'"')
        elif value is not True:
            words.append(shlex.quote(str(value)))
    return " ".join(words)


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out so that no terminal obeys them."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def quoted(text: str, limit: int = 40) -> str:
    return f"'{text}'" if len(text) <= limit else f"'{text[:limit]}…'"


def listed(items: Sequence[str], limit: int = _MOST_LISTED) -> str:
    more = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
