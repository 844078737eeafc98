"""Signs that delimited text is quoted or escaped in another way than it was read."""

import re
from collections.abc import Sequence

from arena.table.files.cell_kinds import SAMPLE_RECORDS
from arena.table.files.grid import Grid, Record, Source

_SINGLE_QUOTED = re.compile(r"'.*'", re.DOTALL)
_DOUBLE_QUOTED = re.compile(r'\s*"(?:[^"]|""|\\")*"\s*')
_LINE_END = re.compile(r"\r\n|\r|\n")


def quoting_advice(text: str, delimiter: str, source: Source) -> list[str]:
    """The first other way of quoting that the text shows signs of, and that reads it with nothing lost."""
    edge = re.escape(delimiter) + r"\r\n"
    escaped = set(re.findall(r"\\(.)", text, re.DOTALL))
    advice = []
    # An escape character before anything else, as in `C:\temp`, would be dropped.
    if escaped & {delimiter, *'"\r\n'} and escaped <= {delimiter, *"\"'\\\r\n"}:
        advice = source.advice("if a backslash protects the character after it", escape="\\")
    if not advice and re.search(rf"(?<![^{edge}])'[^']*'(?![^{edge}])", text):
        advice = source.advice("if cells are in single quotes", quote="'")
    if not advice and f'{delimiter} "' in text:
        advice = source.advice("if a space follows each delimiter", delimiter=f"{delimiter} ")
    if not advice and '"' in text and (grid := source.trial(quote="none")) and not _has_quoted_cells(grid):
        advice = ["--quote none if quotes are plain text"]
    return advice


def _has_quoted_cells(grid: Grid) -> bool:
    rows: list[Sequence[str | None]] = [grid.columns, *grid.rows]
    return any(cell and _DOUBLE_QUOTED.fullmatch(cell) for row in rows for cell in row)


def note_swallowed_lines(records: list[Record], delimiter: str, source: Source) -> None:
    """Two stray quotes make one cell of all that lies between them, and the file still looks whole."""
    for record, following in zip(records, [*records[1:], None], strict=True):
        if following is not None and following.number == record.number + 1:
            continue
        lines = _LINE_END.split(delimiter.join(cell or "" for cell in record.cells))
        whole = sum(line.count(delimiter) + 1 >= len(record.cells) for line in lines)
        if whole > 1 and whole == len(list(filter(None, lines))):
            source.note(
                f"a quote at line {record.number} makes one row of {len(lines)} lines that could each be "
                "a row; pass --quote none if quotes are plain text"
            )
            return


def note_single_quotes(grid: Grid, source: Source) -> None:
    for column in [grid.columns, *zip(*grid.rows[:SAMPLE_RECORDS], strict=True)]:
        values = [cell for cell in column if cell]
        if values and 2 * sum(1 for value in values if _SINGLE_QUOTED.fullmatch(value)) >= len(values):
            source.note('kept the single quotes around cells; pass --quote "\'" to remove them')
            return
