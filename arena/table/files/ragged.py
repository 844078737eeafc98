"""Rows that have more or fewer cells than the header."""

import re
from collections import Counter
from collections.abc import Callable

from arena.table.files.cell_kinds import is_number_or_date, number_columns
from arena.table.files.grid import Record, Source, counted, quoted

# What is left of `1,200.50` or `12,50` after its comma.
_REST_OF_NUMBER = re.compile(r"\d{2,3}(?:\.\d+)?")


def check_widths(
    header: Record, body: list[Record], source: Source, other_readings: Callable[[], list[str]]
) -> None:
    """A row may differ from the header in length only by empty cells at the end of either.

    `other_readings` gives the format's own advice, such as another way of quoting, which comes first.
    """
    named = max((i for i, cell in enumerate(header.cells, 1) if cell is not None), default=len(header.cells))
    width = len(header.cells)
    rows = [record for record in body if any(record.cells) and not record.is_blank_line]
    ragged = [record for record in rows if len(record.cells) < named or any(record.cells[width:])]
    if not ragged:
        _note_uneven(header, rows, source)
    elif source.options.pad_rows:
        source.note(f"padded the table, since the number of cells differs at {source.places(ragged)}")
    else:
        record = ragged[0]
        raise source.refusal(
            f"{counted(len(record.cells), 'cell')} where the table has {width}, "
            f"starting {quoted(record.values[0])}",
            record.number,
            other_readings() or _advice(header, rows, ragged, source),
        )


def _note_uneven(header: Record, rows: list[Record], source: Source) -> None:
    """Where the last column is empty, a delimiter too many or too few moves cells and loses none."""
    widths = Counter(len(record.cells) for record in [header, *rows])
    usual = widths.most_common(1)[0][0]
    if odd := [record for record in rows if len(record.cells) != usual]:
        source.note(
            f"the cells of {source.places(odd)} may be in the wrong columns: "
            f"there are {len(odd[0].cells)} where the others have {usual}"
        )
        return
    reaching = [record for record in rows if record.cells[-1] is not None]
    if len(reaching) == 1 and len(rows) > 2 and _has_split_cell(reaching[0]):
        source.note(
            f"the cells of {source.places(reaching)} may be in the wrong columns: only it fills the last"
        )


def _has_split_cell(record: Record) -> bool:
    return any(value.startswith(" ") for value in record.values[1:])


def _advice(header: Record, rows: list[Record], ragged: list[Record], source: Source) -> list[str]:
    if len(header.cells) == 1 and source.unit == "line":
        return source.advice("if there is one column", delimiter="none")
    numbers = number_columns([record for record in rows if len(record.cells) == len(header.cells)])
    in_place = all(_is_in_place(record, len(header.cells), numbers) for record in ragged)
    above = rows[: -len(ragged)]
    is_short_tail = ragged == rows[len(above) :] and all(len(r.cells) < len(header.cells) for r in ragged)
    if above and is_short_tail:
        is_set_apart = ragged[0].number > above[-1].number + 1
        if is_set_apart or all(len(r.cells) == 1 or not _starts_like(r, above[-1]) for r in ragged):
            return source.advice("if the table ends there", last_row=ragged[0].number - 1)
    if in_place:
        return source.advice("to fill out the shorter rows with empty cells", pad_rows=True)
    return []


def _starts_like(record: Record, other: Record) -> bool:
    return is_number_or_date(record.cells[0]) == is_number_or_date(other.cells[0])


def _is_in_place(record: Record, width: int, numbers: set[int]) -> bool:
    """Whether the record's cells are under their own names, for all that the numbers show."""
    for column, cell in enumerate(record.cells[:width]):
        if cell is None:
            continue
        if column in numbers and not is_number_or_date(cell):
            return False
        if (
            column not in numbers
            and is_number_or_date(cell)
            and column + width - len(record.cells) in numbers
        ):
            return False
    if len(record.cells) < width:
        return True
    # A cell too many is more often a split one than an added one, unless a number ends the row as usual.
    return width - 1 in numbers and not _REST_OF_NUMBER.fullmatch(record.cells[width] or "")
