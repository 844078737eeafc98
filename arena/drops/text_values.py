"""Between the text that a real table holds and the values that faults and the proof work on."""

from arena.checks.cells import written_value
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell, as_text


def value_in(cell: Cell, rule: ColumnRule) -> Cell:
    """The value of the column's type that `text_in` turns back into just this text, else the text."""
    return written_value(cell, rule) if as_text(cell) else None


def text_in(cell: Cell) -> str | None:
    return as_text(cell) or None
