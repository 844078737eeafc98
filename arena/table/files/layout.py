"""From the records of a file to its table: what is left out, and what is refused."""

from collections.abc import Callable

from arena.table.files.grid import EmptyRows, Grid, Record, Row, Source, counted, listed, quoted
from arena.table.files.header import find_header, name_columns
from arena.table.files.ragged import check_widths
from arena.table.files.strays import note_strays
from arena.table.files.two_tables import refuse_two_tables


def lay_out(records: list[Record], source: Source, other_readings: Callable[[], list[str]] = list) -> Grid:
    """The table in a page of cells, which may have titles above it and empty rows and columns around it.

    `other_readings` is asked for advice if the rows are of unequal length.
    """
    records = _up_to_last_row(records, source)
    header, body = _split_at_header(records, source)
    refuse_two_tables(header, body, source)
    check_widths(header, body, source, other_readings)
    kept = _kept_columns(header, body, source)
    columns = name_columns(_pick(header.cells, kept), source)
    if len(kept) == 1:
        body, gaps = _settle_empty_rows(body, source, "keep")
    else:
        body = [Record(record.number, []) if record.is_blank_line else record for record in body]
        body, gaps = _settle_empty_rows(body, source, "skip")
        note_strays(header, body, gaps, source)
    return Grid(columns, [_pick(record.cells, kept) for record in body], source.notes, gaps)


def from_named_rows(names: list[str], rows: list[Row], source: Source) -> Grid:
    """The table of a format that names its own columns, and in which an empty record is deliberate."""
    source.unit = "record"
    if not names:
        raise source.refusal("the file has no columns")
    if source.options.header_row is not None:
        source.note("ignored --header-row, since this format names its own columns")
    columns = name_columns(list(names), source)
    records = _up_to_last_row([Record(number, row) for number, row in enumerate(rows, 1)], source)
    gaps: list[int] = []
    if source.options.empty_rows == "skip":
        records, gaps = _settle_empty_rows(records, source, "skip")
    return Grid(columns, [record.cells for record in records], source.notes, gaps)


def _up_to_last_row(records: list[Record], source: Source) -> list[Record]:
    last = source.options.last_row
    if last is None:
        return records
    if last < max(source.options.header_row or 1, 1):
        raise source.refusal(f"--last-row {last} comes before the start of the table")
    if after := [record for record in records if record.number > last]:
        source.note(f"skipped {source.places(after)}, after --last-row")
    return [record for record in records if record.number <= last]


def _split_at_header(records: list[Record], source: Source) -> tuple[Record, list[Record]]:
    records = _without_leading_blanks(records)
    first = next((record for record in records if record.values), None)
    if first is None:
        raise source.refusal("the file has no values")
    chosen = source.options.header_row
    if chosen == 0:
        return Record(0, [None] * len(first.cells)), records
    header = find_header(records, source) if chosen is None else _record_at(chosen, records, source)
    if header.number > 1:
        above = f"{source.unit} 1" if header.number == 2 else f"{source.unit}s 1 to {header.number - 1}"
        title = "" if first is header else f" ({quoted(first.values[0])})"
        remedy = "; pass --header-row if that is wrong" if chosen is None and title else ""
        source.note(f"skipped {above}{title} above the header{remedy}")
    return header, [record for record in records if record.number > header.number]


def _without_leading_blanks(records: list[Record]) -> list[Record]:
    start = next((i for i, record in enumerate(records) if not record.is_blank_line), len(records))
    return records[start:]


def _record_at(number: int, records: list[Record], source: Source) -> Record:
    for record in records:
        if record.number == number and record.values:
            return record
    raise source.refusal(
        f"--header-row {number} is empty or past the end, which is {source.unit} {records[-1].number}"
    )


def _kept_columns(header: Record, body: list[Record], source: Source) -> list[int]:
    """Every column but those with neither a name nor a value."""
    records = [header, *body]
    width = max(len(record.cells) for record in records)
    kept = [i for i in range(width) if any(i < len(r.cells) and r.cells[i] for r in records)]
    if empty := [str(i + 1) for i in sorted(set(range(width)).difference(kept))]:
        source.note(f"skipped {counted(len(empty), 'empty column')} with no name: number {listed(empty)}")
    return kept


def _pick(cells: Row, kept: list[int]) -> Row:
    if len(cells) == len(kept) == kept[-1] + 1:
        return cells
    return [cells[i] if i < len(cells) else None for i in kept]


def _settle_empty_rows(
    body: list[Record], source: Source, default: EmptyRows
) -> tuple[list[Record], list[int]]:
    """The records to keep, and the gaps among them. Blank lines at the very end are never rows."""
    empty = [record for record in body if not any(record.cells)]
    if not empty:
        return body, []
    if (source.options.empty_rows or default) == "keep":
        return _keep_empty_rows(body, empty, source), []
    rows = [record for record in body if any(record.cells)]
    positions = [i for i, record in enumerate(body) if not any(record.cells)]
    gaps = [i - skipped for skipped, i in enumerate(positions) if i - skipped < len(rows)]
    remedy = "; pass --empty-rows keep if empty rows are data" if gaps or empty[0].cells else ""
    source.note(f"skipped {counted(len(empty), 'empty row')} at {source.places(empty)}{remedy}")
    return rows, gaps


def _keep_empty_rows(body: list[Record], empty: list[Record], source: Source) -> list[Record]:
    end = max((record.number for record in body if record.cells), default=0)
    if kept := [record for record in empty if record.number <= end]:
        remedy = "" if source.options.empty_rows else "; pass --empty-rows skip if empty rows are not data"
        source.note(f"kept {counted(len(kept), 'empty row')} at {source.places(kept)}{remedy}")
    if trailing := [record for record in empty if record.number > end]:
        source.note(f"skipped blank {source.places(trailing)} at the end")
    return [record for record in body if record.number <= end]
