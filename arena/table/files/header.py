"""Which row is the header, and what the columns are called."""

import re
from collections import Counter

from arena.table.files.grid import Record, Row, Source, listed, quoted

_SAMPLE_RECORDS = 200
NUMBER_OR_DATE = re.compile(r"\s*+[-+$€£(]?\d[\d\s.,:/T-]*+[%)Z]?\s*")


def find_header(records: list[Record], source: Source) -> Record:
    """The first record that is not a title. Refuses where the record under the titles reads like data."""
    sample = [record for record in records[:_SAMPLE_RECORDS] if record.values]
    sample = sample or [next(record for record in records if record.values)]
    first = sample[0]
    used = _used_columns(sample)
    gaps = {record.number - 1 for record in records[: _SAMPLE_RECORDS + 1] if not record.values}
    header = next((r for r in sample if not _is_title(r, used, above_gap=r.number in gaps)), first)
    if header is not first and _is_doubtful(header, sample, after_gap=header.number - 2 in gaps):
        one_column = ", or --delimiter none if there is one column" if len(first.cells) == 1 else ""
        raise source.refusal(
            f"the header could be {quoted(first.values[0])} here, or {quoted(header.values[0])} at "
            f"{source.unit} {header.number}; pass --header-row {first.number} "
            f"or --header-row {header.number}{one_column}",
            first.number,
        )
    if all(map(NUMBER_OR_DATE.fullmatch, header.values)) or (header is first and _is_like_data(sample)):
        source.note(f"took {source.places([header])} as the header; pass --header-row 0 if it is data")
    below = next((record for record in sample if record.number > header.number), header)
    if len(below.values) > len(header.values) and not any(map(NUMBER_OR_DATE.fullmatch, below.values)):
        source.note(f"took {source.places([header])} as the header; pass --header-row if it is a title")
    return header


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


def _is_doubtful(header: Record, sample: list[Record], *, after_gap: bool) -> bool:
    position = sample.index(header)
    titles, body = sample[:position], sample[position + 1 :]
    widest_title = max(len(title.values) for title in titles)
    if after_gap and widest_title == 1 and not all(map(NUMBER_OR_DATE.fullmatch, header.values)):
        return False
    if not after_gap and len(titles[-1].values) > 1 and not _is_remark(titles[-1]):
        return True
    reads_like_data = any(NUMBER_OR_DATE.fullmatch(value) or value.startswith(" ") for value in header.values)
    like_titles = sum(len(r.values) <= widest_title and len(r.cells) == len(titles[-1].cells) for r in body)
    return reads_like_data or not body or 2 * like_titles > len(body)


def _is_like_data(sample: list[Record]) -> bool:
    """Whether the first two records have numbers or dates, and in the same columns."""
    shapes = [[bool(NUMBER_OR_DATE.fullmatch(cell or "")) for cell in record.cells] for record in sample[:2]]
    return len(shapes) == 2 and any(shapes[0]) and shapes[0] == shapes[1]
