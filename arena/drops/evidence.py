"""What a fault names as the thing that determines its repair."""

from typing import Literal

from msgspec import Struct

Evidence = Literal[
    # In the cell itself, read by its column's rule.
    "spacing",
    "encoding",
    "case",
    "aliases",
    "nearest",
    "notation",
    "pattern",
    "units",
    "null_marks",
    # In other cells.
    "habit",
    "other_column",
    "date_order",
    "key",
    "trust",
    "peers",
    "formula",
    "inverse",
    "copy_of",
    "composed",
    # Nowhere: the brief says what to do instead.
    "policy",
]


class Mark(Struct, frozen=True):
    """What a fault leaves on a cell."""

    family: str
    evidence: Evidence


class Clue(Struct, frozen=True):
    """The rows of a column, by id, that bear one mark."""

    table: str
    column: str
    mark: Mark
    rows: list[int]
