"""Effects: the only things that change a table. Logs and replays are made of them."""

from msgspec import Struct

from arena.wire.cells import Cell


class ValuesMapped(Struct, frozen=True, tag_field="effect", tag="values_mapped"):
    table: str
    column: str
    pairs: list[tuple[Cell, Cell]]


class CellsSet(Struct, frozen=True, tag_field="effect", tag="cells_set"):
    table: str
    column: str
    rows: list[int]
    values: list[Cell]


class RowsDropped(Struct, frozen=True, tag_field="effect", tag="rows_dropped"):
    table: str
    rows: list[int]


Effect = ValuesMapped | CellsSet | RowsDropped
