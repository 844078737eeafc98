"""Right values that look wrong. They go into the clean data, so the columns made from them follow suit."""

from typing import Annotated

from msgspec import Meta, Struct

from arena.drops.random_stream import Stream
from arena.wire.cells import Cell


class Decoy(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    """One `[[tables.decoys]]` entry of a task file."""

    share: Annotated[float, Meta(gt=0, le=0.5, description="Of the rows; at least one row")]

    def touches(self) -> tuple[str, ...]:
        raise NotImplementedError

    def plant(self, cells: list[Cell], stream: Stream) -> None:
        """Change one of its columns, just made. `stream` starts alike for each of them."""
        raise NotImplementedError

    def count(self, rows: int) -> int:
        return max(1, int(self.share * rows + 0.5))


class Rarity(Decoy, frozen=True, kw_only=True, tag="rarity"):
    """Values that are true however they look: the country code `NA`, the surname Null, a true extreme."""

    column: str
    values: Annotated[tuple[Cell, ...], Meta(min_length=1)]

    def touches(self) -> tuple[str, ...]:
        return (self.column,)

    def plant(self, cells: list[Cell], stream: Stream) -> None:
        rows = stream.shuffled(range(len(cells)))[: self.count(len(cells))]
        for row, value in zip(rows, stream.choices(self.values, len(rows)), strict=True):
            cells[row] = value


class Twins(Decoy, frozen=True, kw_only=True, tag="twins"):
    """Distinct records that agree in `columns`: two people with one name, a payment really made twice."""

    columns: Annotated[tuple[str, ...], Meta(min_length=1)]

    def touches(self) -> tuple[str, ...]:
        return self.columns

    def plant(self, cells: list[Cell], stream: Stream) -> None:
        for row in stream.shuffled(range(1, len(cells), 2))[: self.count(len(cells))]:
            cells[row] = cells[row - 1]


AnyDecoy = Rarity | Twins
