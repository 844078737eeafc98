"""Estimates of the memory that drops and episodes take, in bytes. A test holds them to the allocator's."""

from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

from msgspec import Struct

from arena.drops.drop import Drop
from arena.episode.replay import Playback
from arena.episode.state import Position
from arena.table.column import Column

# Each allows for what is worked out from it and kept: masks, verdicts, summaries.
_DROP = 30_000
_POSITION = 4_000
_ROW = 16
_VALUE = 100
_CELL_IN_A_REPLAY = 100
_SAMPLE = 200
_BYTES_A_CELL = 150


class Footprint(Struct, frozen=True):
    """An episode's memory: its drop, which others may share, and what the positions up to its own add."""

    drop: int
    position: Position
    history: int = 0

    @property
    def total(self) -> int:
        return self.drop + self.history

    @property
    def cost(self) -> int:
        """The work of a step, in cells. A table of long cells counts as a larger one of short cells."""
        return max(self.position.drop.size, self.total // _BYTES_A_CELL)

    def moved_to(self, position: Position) -> "Footprint":
        """After a step this reads only the columns that the step made, or took back."""
        if position is self.position.earlier:
            return Footprint(self.drop, position, self.history - _added(self.position, position))
        history, walked = 0, position
        while walked is not self.position and walked.earlier is not None:
            history += _added(walked, walked.earlier)
            walked = walked.earlier
        return Footprint(self.drop, position, history + (self.history if walked is self.position else 0))


def footprint_of(position: Position) -> Footprint:
    return Footprint(drop_bytes(position.drop), position.dealt).moved_to(position)


def drop_bytes(drop: Drop) -> int:
    """From a sample of each column, so that it is quick at any size."""
    sides = [each.columns for each in drop.tables.values()] + [each.columns for each in drop.truths.values()]
    columns = [column for side in sides for column in side.values()]
    return _DROP + sum([column.memo("footprint", _sampled_bytes, column) for column in columns])


def playback_bytes(playback: Playback) -> int:
    return _DROP + _CELL_IN_A_REPLAY * playback.size


def longest_cell(position: Position) -> int:
    columns = [column for table in position.tables.values() for column in table.columns.values()]
    return max([column.memo("longest", _longest, column) for column in columns])


def _longest(column: Column) -> int:
    return max(map(len, _texts(column, 1)), default=0)


def _added(position: Position, earlier: Position) -> int:
    added = _POSITION
    for name, table in position.tables.items():
        before = earlier.tables[name]
        if table.rows is not before.rows:
            added += table.rows.nbytes
        if table.columns is not before.columns:
            for column, old in zip(table.columns.values(), before.columns.values(), strict=True):
                if column is not old:
                    added += column.memo("footprint", _column_bytes, column, 1)
    return added


def _sampled_bytes(column: Column) -> int:
    return _column_bytes(column, len(column.values) // _SAMPLE or 1)


def _column_bytes(column: Column, stride: int) -> int:
    texts = _texts(column, stride)
    text = sum(map(len, texts))
    if not all(map(str.isascii, texts)):
        text += 3 * sum(map(len, filterfalse(str.isascii, texts)))
    return _ROW * len(column.codes) + _VALUE * len(column.values) + stride * text


def _texts(column: Column, stride: int) -> Sequence[Any]:
    values = column.values[::stride] if str in column.types else ()
    return values if len(column.types) == 1 else [each for each in values if type(each) is str]
