"""What cells and rows look like: the evidence by which a header is told from data."""

import re
from collections import Counter
from collections.abc import Sequence

from arena.table.files.grid import Record

SAMPLE_RECORDS = 200
NUMBER_OR_DATE = re.compile(r"\s*+[-+$€£(]?\.?\d[\d\s.,:/T-]*+(?:[eE][-+]?\d+)?[%)Z]?\s*")

_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"\d[-/:]\d|\d\.\d+\.\d")
_NO_VALUE = re.compile(r"\W*(?:n/?a|nan|nil|none|null|unknown|missing|tb[acd])?\W*", re.IGNORECASE)
_NEARLY_ALL = 0.9


def is_number_or_date(cell: str | None) -> bool:
    return cell is not None and NUMBER_OR_DATE.fullmatch(cell) is not None


def kind_of(cell: str | None) -> str | None:
    """`year`, `date`, `number`, `address` or the pattern of a code such as `AB-12`. None for words."""
    text = (cell or "").strip()
    if _YEAR.fullmatch(text):
        return "year"
    if is_number_or_date(text):
        return "date" if _DATE.search(text) else "number"
    if re.search(r"\w@\w|://", text):
        return "address"
    if re.search(r"\d", text):
        return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", text))
    return None


def number_columns(records: Sequence[Record]) -> set[int]:
    """The columns in which nearly every value is a number or a date."""
    filled: Counter[int] = Counter()
    numbers: Counter[int] = Counter()
    for record in records[:SAMPLE_RECORDS]:
        for column, cell in enumerate(record.cells):
            if cell is not None and not _NO_VALUE.fullmatch(cell):
                filled[column] += 1
                numbers[column] += is_number_or_date(cell)
    return {column for column in filled if numbers[column] >= _NEARLY_ALL * filled[column]}


def filled_columns(record: Record) -> set[int]:
    return {column for column, cell in enumerate(record.cells) if cell is not None}


def could_be_names(record: Record) -> bool:
    """Whether the record has two or more values, all different, and each a word or a year."""
    values = record.values
    if len(values) < 2 or len(set(values)) < len(values) or is_number_or_date(values[0]):
        return False
    for value in values:
        if kind_of(value) in ("date", "number", "address") or (value != "#" and _NO_VALUE.fullmatch(value)):
            return False
    return True


def heads_numbers(record: Record, below: Sequence[Record]) -> bool:
    """Whether the record could be names, and one of them stands above a column of numbers or dates."""
    if not could_be_names(record) or is_like_next(record, below):
        return False
    return not number_columns(below).isdisjoint(filled_columns(record))


def is_like_next(record: Record, below: Sequence[Record]) -> bool:
    """Whether the record has a number, a date, an address or a code where the next one has the same."""
    if not below:
        return False
    for cell, under in zip(record.cells, below[0].cells, strict=False):
        if kind_of(cell) is not None and kind_of(cell) == kind_of(under):
            return True
    return False


def recurs(record: Record, below: Sequence[Record]) -> bool:
    """Whether one of the record's values is also further down its column, other than in a copy of it."""
    for other in below:
        if other.cells != record.cells:
            pairs = zip(record.cells, other.cells, strict=False)
            if any(cell is not None and cell == under for cell, under in pairs):
                return True
    return False
