"""Estimates of the memory that drops and episodes take, in bytes. A test holds them to the allocator's."""

from collections.abc import Sequence

from msgspec import Struct

from arena.drops.drop import Drop
from arena.episode.playback import Playback
from arena.episode.position import Position
from arena.table.column import Column
from arena.wire.cells import Cell

# Each allows for what is worked out from it and kept: masks, verdicts, summaries.
_DROP = 30_000
_POSITION = 4_000
_ROW = 16
_VALUE = 100
_CELL_IN_A_REPLAY = 100
_SAMPLE = 200


class Footprint(Struct, frozen=True):
    """An episode's memory: its drop, which others may share, and what the positions up to its own add."""

    drop: int
    position: Position
    history: int = 0

    @property
    def total(self) -> int:
        return self.drop + self.history

    def moved_to(self, position: Position) -> "Footprint":
        """After a step this reads only the columns that the step made."""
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
    return _DROP + sum(_column_bytes(column, _SAMPLE) for side in sides for column in side.values())


def playback_bytes(playback: Playback) -> int:
    return _DROP + _CELL_IN_A_REPLAY * playback.size


def longest_cell(position: Position) -> int:
    columns = (column for table in position.tables.values() for column in table.columns.values())
    return max(column.memo("longest", _longest, column.values) for column in columns)


def _longest(values: Sequence[Cell]) -> int:
    return max([len(each) for each in values if type(each) is str], default=0)


def _added(position: Position, earlier: Position) -> int:
    added = _POSITION
    for name, table in position.tables.items():
        before = earlier.tables[name]
        added += table.rows.nbytes * (table.rows is not before.rows)
        if table.columns is not before.columns:
            made = (column for key, column in table.columns.items() if column is not before.columns[key])
            added += sum(_column_bytes(column, len(column.values)) for column in made)
    return added


def _column_bytes(column: Column, sample: int) -> int:
    return column.memo("footprint", _measure, column, sample)


def _measure(column: Column, sample: int) -> int:
    stride = max(1, len(column.values) // max(1, sample))
    return _ROW * len(column) + _VALUE * len(column.values) + stride * _text_bytes(column.values[::stride])


def _text_bytes(values: Sequence[Cell]) -> int:
    return sum([len(each) if each.isascii() else 4 * len(each) for each in values if type(each) is str])
