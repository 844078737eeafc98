"""Finding a second table below the first, or beside it."""

from collections.abc import Iterator
from itertools import islice, takewhile

from arena.table.files.cell_kinds import (
    could_be_names,
    filled_columns,
    heads_numbers,
    is_like_next,
    is_number_or_date,
    kind_of,
    number_columns,
    recurs,
)
from arena.table.files.grid import Record, Source, quoted
from arena.table.values.number_words import read_number_words

# So many rows on each side of a possible header are compared.
_NEIGHBOURS = 20
# Without an empty row above it, a second header is looked for only this far down.
_MOST_ROWS_SEARCHED = 10_000


def refuse_two_tables(header: Record, body: list[Record], source: Source) -> None:
    """With `--empty-rows`, the user has said that the empty rows lie within one table."""
    if source.options.empty_rows is not None:
        return
    _refuse_side_by_side(header, body, source)
    starts = list(islice(_later_headers(header, body), 2))
    if not starts:
        return
    second = body[starts[0]]
    first_rows = [record for record in body[: _end_before(starts[0], body)] if _has_values(record)]
    options = {"header_row": second.number}
    if len(starts) > 1:
        options["last_row"] = body[_end_before(starts[1], body)].number - 1
    start = f"another header starts here, with {quoted(second.values[0])}"
    if _is_preamble(header, first_rows, second):
        advice = source.advice("to read from here", **options)
        raise source.refusal(f"{start}, so there is a preamble or two tables", second.number, advice)
    advice = source.advice("for the first", last_row=body[_end_before(starts[0], body)].number - 1)
    advice += source.advice("for the second", **options)
    raise source.refusal(f"the file holds two tables: {start}", second.number, advice)


def _later_headers(header: Record, body: list[Record]) -> Iterator[int]:
    """The position in `body` of each record that starts another table."""
    after_gaps = _after_gaps(body)
    start = 0
    for position in sorted(after_gaps.union(range(1, min(len(body), _MOST_ROWS_SEARCHED)))):
        record = body[position]
        if not could_be_names(record):
            continue
        below = list(takewhile(_has_values, body[position + 1 : position + _NEIGHBOURS]))
        if not below:
            continue
        if position not in after_gaps and _pattern(body[position - 1]) == _pattern(record) == _pattern(
            below[0]
        ):
            continue
        above = list(filter(_has_values, body[max(start, position - _NEIGHBOURS) : position]))
        if not above or _is_dirty_row(record, above):
            continue
        differs = _differs_after_gap if position in after_gaps else _differs_without_gap
        if differs(header, above, record, below):
            yield position
            header, start = record, position + 1


def _after_gaps(body: list[Record]) -> set[int]:
    """The positions that follow an empty row, or a title under one."""
    positions = set()
    for position, record in enumerate(body[:-2]):
        if not _has_values(record):
            positions.add(position + (2 if len(body[position + 1].values) == 1 else 1))
    return positions


def _pattern(record: Record) -> list[bool]:
    return list(map(is_number_or_date, record.cells))


def _is_dirty_row(record: Record, above: list[Record]) -> bool:
    """Data that could pass for names: it repeats a value of its column, or has `thirty` among numbers."""
    for column in number_columns(above) & filled_columns(record):
        cell = record.cells[column] or ""
        if cell[0].isdigit() or read_number_words(cell) is not None:
            return True
    return recurs(record, above)


def _has_values(record: Record) -> bool:
    return any(record.cells) and not record.is_blank_line


def _end_before(position: int, body: list[Record]) -> int:
    """The position of the first record after the table that lies above the header at `position`."""
    end = position
    if end > 1 and len(body[end - 1].values) == 1 and not _has_values(body[end - 2]):
        end -= 1
    while end > 0 and not _has_values(body[end - 1]):
        end -= 1
    return end


def _differs_after_gap(header: Record, above: list[Record], record: Record, below: list[Record]) -> bool:
    if record.cells == header.cells or _shares_names(header, record):
        return True
    if is_like_next(record, below):
        return False
    if heads_numbers(record, below) or number_columns(above) & filled_columns(record):
        return True
    return _has_own_width(header, above, record, below)


def _differs_without_gap(header: Record, above: list[Record], record: Record, below: list[Record]) -> bool:
    """A dirty table has rows of words among its numbers too, so the rows below must also be different."""
    if len(below) >= len(above) + 1 and _has_own_width(header, above, record, below):
        return len(record.cells) > len(header.cells) and not is_like_next(record, below)
    if not heads_numbers(record, below) or record.cells == header.cells:
        return False
    if _has_own_width(header, above, record, below):
        return True
    if min(len(above), len(below)) < 2:
        return False
    if _shares_names(header, record) or _names_every_number_column(header, above, record, below):
        return True
    return bool(_words_only(above) & number_columns(below) or _words_only(below) & number_columns(above))


def _names_every_number_column(
    header: Record, above: list[Record], record: Record, below: list[Record]
) -> bool:
    """Whether the record is full, and has new words in two or more columns that otherwise hold numbers.

    A word in only one such column may be a dirty cell.
    """
    columns = number_columns(above) & number_columns(below)
    names = {name.strip().casefold() for name in header.values}
    is_new = all(kind_of(value) is None and value.strip().casefold() not in names for value in record.values)
    return len(columns) >= 2 and is_new and filled_columns(record) >= filled_columns(header)


def _shares_names(header: Record, record: Record) -> bool:
    """Whether half the record's values are names of the header, and it is no mere copy of it."""
    names, values = ({value.strip().casefold() for value in each.values} for each in (header, record))
    return names != values and 2 * len(names & values) >= len(values)


def _has_own_width(header: Record, above: list[Record], record: Record, below: list[Record]) -> bool:
    """Whether the record and those below have one length, and those above another."""
    width = len(record.cells)
    if all(len(other.cells) != width for other in [header, *above]):
        return len(below[0].cells) == width
    used_above = set().union(*map(filled_columns, [header, *above]))
    return filled_columns(record) > used_above and filled_columns(below[0]) > used_above


def _words_only(records: list[Record]) -> set[int]:
    """The columns in which each record has a value, all different and none with a digit."""
    columns = set()
    for column, cells in enumerate(zip(*(record.cells for record in records), strict=False)):
        if all(cells) and len(set(cells)) > 1 and not any(map(kind_of, cells)):
            columns.add(column)
    return columns


def _is_preamble(header: Record, rows: list[Record], second: Record) -> bool:
    """Keys and values, such as `Account,Main`, above the real header."""
    records = filter(_has_values, [header, *rows])
    if any(len(record.values) > 2 or is_number_or_date(record.values[0]) for record in records):
        return False
    kinds = {kind_of(record.values[-1]) for record in rows}
    return second.cells != header.cells and (len(rows) < 2 or kinds != {"number"})


def _refuse_side_by_side(header: Record, body: list[Record], source: Source) -> None:
    """An empty column parts two tables if they share a name, or if one ends before the other."""
    for gap, name in enumerate(header.cells):
        if name is not None or not (gap and header.cells[gap - 1]):
            continue
        left, right = (list(filter(None, cells)) for cells in (header.cells[:gap], header.cells[gap:]))
        if min(len(left), len(right)) < 2 or any(any(record.cells[gap : gap + 1]) for record in body):
            continue
        if set(left) & set(right) or _ends_early(body, slice(gap)) != _ends_early(body, slice(gap, None)):
            raise source.refusal(
                f"the file holds two tables side by side, and the second starts with {quoted(right[0])}; "
                "save each in a file or a sheet of its own",
                header.number,
            )
        return


def _ends_early(body: list[Record], columns: slice) -> bool:
    """Whether these columns are in use from the top, and then never again. A last row may be a total."""
    used = [any(record.cells[columns]) for record in body if _has_values(record)]
    height = sum(used)
    return 0 < height < len(used) - (len(used) > 3) and all(used[:height])
