"""Which row is the header, and what the columns are called."""

import re
from collections import Counter

from arena.table.files.cell_kinds import (
    SAMPLE_RECORDS,
    could_be_names,
    heads_numbers,
    is_like_next,
    is_number_or_date,
    number_columns,
    recurs,
)
from arena.table.files.grid import Record, Row, Source, listed, quoted
from arena.wire.errors import ArenaError

_MOST_FULL_WIDTH_TITLES = 5
# A cell that lists values rarely has the same number of them in every row, beyond this many.
_MOST_LISTED = 3
_DATED_OR_LABEL = re.compile(r"\b(?:19|20)\d\d\b|:\s*$")


def find_header(records: list[Record], source: Source) -> Record:
    """The first record that is not a title. Refuses where the record under the titles reads like data."""
    sample = [record for record in records[:SAMPLE_RECORDS] if record.values]
    sample = sample or [next(record for record in records if record.values)]
    used = _used_columns(sample)
    gaps = {record.number - 1 for record in records[: SAMPLE_RECORDS + 1] if not record.values}
    header = next((r for r in sample if not _is_title(r, used, above_gap=r.number in gaps)), sample[0])
    position = sample.index(header)
    titles, body = sample[:position], sample[position + 1 :]
    if titles and _is_doubtful(titles, header, body, after_gap=header.number - 2 in gaps):
        raise _open_header(titles, header, body, source)
    _note_doubts(header, body, source)
    return header


def _note_doubts(header: Record, body: list[Record], source: Source) -> None:
    took = f"took {source.places([header])} as the header"
    if all(map(is_number_or_date, header.values)) or is_like_next(header, body) or recurs(header, body):
        source.note(f"{took}; pass --header-row 0 if it is data")
    elif other := _header_further_down(header, body):
        source.note(f"{took}; pass --header-row {other.number} if it is a title")


def _header_further_down(header: Record, body: list[Record]) -> Record | None:
    """The record that is the header if the one taken for it is a title as wide as the table."""
    if not body:
        return None
    for position, record in enumerate(body[:_MOST_FULL_WIDTH_TITLES]):
        if is_number_or_date(record.values[0]):
            return None
        is_as_wide = len(record.values) >= len(header.values) and record.cells != header.cells
        if is_as_wide and heads_numbers(record, body[position + 1 :]):
            return record
    below = body[0]
    if len(below.values) > len(header.values) and not any(map(is_number_or_date, below.values)):
        return below
    is_set_apart = below.number > header.number + 1 and len(body) > 1 and body[1].number == below.number + 1
    if is_set_apart or any(map(_DATED_OR_LABEL.search, header.values)):
        return below if could_be_names(below) and not is_like_next(below, body[1:]) else None
    return None


def _open_header(titles: list[Record], header: Record, body: list[Record], source: Source) -> ArenaError:
    """The refusal of a file whose header could be among the titles, with the rows that could be it."""
    first = titles[0]
    if table := _header_under_preamble(header, body):
        advice = source.advice(f"if it starts with {quoted(table.values[0])}", header_row=table.number)
    else:
        advice = _possible_readings(titles, header, body, source)
    last = table or header
    return source.refusal(
        f"cannot tell which {source.unit} is the header, from {quoted(first.values[0])} here "
        f"to {quoted(last.values[0])} at {source.unit} {last.number}",
        first.number,
        advice,
    )


def _header_under_preamble(header: Record, body: list[Record]) -> Record | None:
    """The first record that is wider than `header`, if it names columns of numbers or dates."""
    for position, record in enumerate(body):
        if len(record.values) > len(header.cells):
            return record if heads_numbers(record, body[position + 1 :]) else None
    return None


def _possible_readings(titles: list[Record], header: Record, body: list[Record], source: Source) -> list[str]:
    """The flags that take `header` or a title for the header, or that read the file as one column."""
    is_split_cell = any(value.startswith(" ") for value in header.values)
    is_list = _is_one_column(titles, header, body) and _is_surely_listed(titles, header, body)
    numbers = list(map(is_number_or_date, header.values))
    is_data = all(numbers) or (any(numbers) and is_like_next(header, body))
    candidates = [] if is_split_cell or is_list or is_data else [header]
    named = [title for title in titles if not any(map(is_number_or_date, title.values))] or titles[:1]
    fullest = max(named, key=lambda title: (len(title.values) > 1, title.cells[0] is not None))
    if len(fullest.values) > 1 or not candidates:
        candidates.insert(0, fullest)
    advice = []
    for record in candidates:
        advice += source.advice(f"if it starts with {quoted(record.values[0])}", header_row=record.number)
    if all(len(title.cells) == 1 for title in titles) and source.unit == "line":
        advice += source.advice("if there is one column", delimiter="none")
    return advice


def name_columns(header: Row, source: Source) -> list[str]:
    """Unique, non-empty names. A name that the file gives is never taken by a made-up one."""
    given = [(cell or "").strip() for cell in header]
    if padded := [
        quoted(cell) for cell, name in zip(header, given, strict=True) if name and cell and cell != name
    ]:
        source.note(f"trimmed the spaces around column names: {listed(padded)}")
    reserved = set(given)
    names: dict[str, None] = {}
    made_up = []
    for position, name in enumerate(given, 1):
        if not name or name in names:
            name = _free_name(name or "column", 2 if name else position, reserved)
            reserved.add(name)
            made_up.append(quoted(name))
        names[name] = None
    if made_up:
        source.note(f"named the columns whose name was missing or repeated: {listed(made_up)}")
    return list(names)


def _free_name(stem: str, number: int, reserved: set[str]) -> str:
    while f"{stem}_{number}" in reserved:
        number += 1
    return f"{stem}_{number}"


def _used_columns(sample: list[Record]) -> list[int]:
    """The columns that the table uses. One stray cell does not widen it; most lines being longer does."""
    filled = Counter(i for record in sample for i, cell in enumerate(record.cells) if cell is not None)
    lengths = sorted(len(record.cells) for record in sample)
    beyond_first = range(len(sample[0].cells), lengths[len(lengths) // 2])
    return sorted(i for i, count in filled.items() if count > 1 or i in beyond_first)


def _is_title(record: Record, used: list[int], *, above_gap: bool) -> bool:
    unnamed = [i for i in used if i >= len(record.cells) or record.cells[i] is None]
    # A data frame saved with its index leaves only the first name empty.
    if not unnamed or unnamed == [0]:
        return False
    return 2 * len(unnamed) >= len(used) or above_gap or _is_remark(record)


def _is_remark(record: Record) -> bool:
    """A comment, or a label such as `Exported:`. A lone `#` is a common name for a column."""
    opening = record.values[0].strip()
    return (opening.startswith("#") and opening != "#") or opening.endswith(":")


def _is_doubtful(titles: list[Record], header: Record, body: list[Record], *, after_gap: bool) -> bool:
    widest_title = max(len(title.values) for title in titles)
    if after_gap and widest_title == 1 and not all(map(is_number_or_date, header.values)):
        return False
    if not after_gap and len(titles[-1].values) > 1 and not _is_remark(titles[-1]):
        return True
    reads_like_data = any(is_number_or_date(value) or value.startswith(" ") for value in header.values)
    like_titles = sum(len(r.values) <= widest_title and len(r.cells) == len(titles[-1].cells) for r in body)
    return reads_like_data or not body or 2 * like_titles > len(body) or _is_one_column(titles, header, body)


def _is_one_column(titles: list[Record], header: Record, body: list[Record]) -> bool:
    """Whether the titles could be the top of a single column, some of whose cells list several values."""
    if any(len(title.cells) > 1 for title in titles) or _is_remark(titles[-1]):
        return False
    if len(header.cells) > _MOST_LISTED or number_columns(body):
        return False
    values = _values_below(header, body)
    if "".join(header.values).islower() != "".join(values).islower():
        return False
    longest = max((len(value.split()) for value in values), default=0)
    if len(titles[-1].values[0].split()) > longest:
        return False
    return len(titles) > 1 or "".join(values).islower() or not values.isdisjoint(header.values)


def _is_surely_listed(titles: list[Record], header: Record, body: list[Record]) -> bool:
    """Whether the header's own values come again, or the line above it is just like them."""
    values = _values_below(header, body)
    is_lower_case = len(titles) > 1 and "".join([*titles[-1].values, *values]).islower()
    return is_lower_case or not values.isdisjoint([*header.values, *titles[-1].values])


def _values_below(header: Record, body: list[Record]) -> set[str]:
    return {value for record in body if record.cells != header.cells for value in record.values}
