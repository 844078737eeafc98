"""What goes into the file reader, and what comes out."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field

from arena.wire.errors import ArenaError

Row = list[str | None]
EmptyRows = Literal["keep", "skip"]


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


class Source(Struct):
    """The file being read. It gathers the notes, and puts its name on every refusal."""

    name: str
    options: ReadOptions
    unit: Literal["line", "row", "record"] = "line"
    notes: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        self.notes.append(printable(message))

    def refusal(self, message: str, at: int | None = None) -> ArenaError:
        place = self.name if at is None else f"{self.name}, {self.unit} {at}"
        return ArenaError(printable(f"{place}: {message}"))

    def places(self, records: Sequence[Record]) -> str:
        """As in "line 4" or "lines 4, 9"."""
        return f"{self.unit}{'s' * (len(records) > 1)} {listed([str(r.number) for r in records])}"


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out so that no terminal obeys them."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def quoted(text: str, limit: int = 40) -> str:
    return f"'{text}'" if len(text) <= limit else f"'{text[:limit]}…'"


def listed(items: Sequence[str], limit: int = 8) -> str:
    more = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
