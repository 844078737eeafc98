"""Rows that may not be data. They are pointed out and kept, because a dirty table can really hold them."""

import re

from arena.table.files.cell_kinds import is_number_or_date
from arena.table.files.grid import Record, Source, quoted

_TOTAL = re.compile(r"\s*(grand |sub-?)?(totals?|sum|summe|gesamt|totale?)\s*:?\s*", re.IGNORECASE)
_MAX_FOOTER_ROWS = 3


def note_strays(header: Record, body: list[Record], gaps: list[int], source: Source) -> None:
    if repeats := [record for record in body if record.cells == header.cells]:
        source.note(f"kept {source.places(repeats)} as data, though the header is repeated there")
    if _starts_with_units(body):
        source.note(f"kept {_described(body[:1], source)} as data; delete it if it only gives units")
    if footer := _footer(header, body, gaps):
        last = body[-len(footer) - 1].number
        source.note(f"kept {_described(footer, source)} as data; pass --last-row {last} if that is a footer")


def _described(records: list[Record], source: Source) -> str:
    return f"{source.places(records)} ({quoted(records[0].values[0])})"


def _starts_with_units(body: list[Record]) -> bool:
    """Whether the first row has no digits, and values only above numbers."""
    if len(body) < 2 or not body[0].values or re.search(r"\d", "".join(body[0].values)):
        return False
    pairs = zip(body[0].cells, body[1].cells, strict=False)
    return all(is_number_or_date(below) for cell, below in pairs if cell)


def _footer(header: Record, body: list[Record], gaps: list[int]) -> list[Record]:
    """A few sparse rows after the table's only gap, or a last row that calls itself a total."""
    if len(set(gaps)) == 1:
        tail = body[gaps[0] :]
        sparse = all(len(record.values) < len(header.values) for record in tail)
        if sparse and len(tail) <= min(_MAX_FOOTER_ROWS, gaps[0]):
            return tail
    return body[-1:] if len(body) > 1 and any(map(_TOTAL.fullmatch, body[-1].values[:1])) else []
