"""A drop's sources, and which of them report which record when."""

from datetime import datetime, timedelta

import numpy as np
from msgspec import Struct

from arena.drops.random_stream import Stream
from arena.drops.tasks.expert_spec import Observing, Sources
from arena.table.column import Indexes
from arena.wire.cells import Cell
from arena.wire.errors import ArenaError, quoted

NOBODY = -1
DAY = 86_400
DRAW = 1 << 40

_EPOCH = datetime(2000, 1, 1)
# Entry begins on some day of the years 2021 to 2024.
_FIRST_DAYS = (7671, 9131)
_COVERAGES = (3, 4, 5, 6, 8)
_LAG_DAYS = (40, 200)
# Of the records that a copier and its original both have, it copies so many in ten.
_COPIED_IN_TEN = 9


class Source(Struct, frozen=True):
    """`copies` is the number of another source, or `NOBODY`. `lag` is in seconds."""

    name: str
    coverage: int
    copies: int
    lag: int


class Entries(Struct, frozen=True):
    """For each row: its record, its source, its time of entry, and the row that it copies or `NOBODY`."""

    record: Indexes
    source: Indexes
    entered: Indexes
    original: Indexes


def draws(stream: Stream, count: int, bound: int = DRAW) -> Indexes:
    return np.array(stream.below(bound, count), np.intp)


def draw_sources(spec: Sources, stream: Stream) -> list[Source]:
    """The copiers come last, and each has an original of its own."""
    names = stream.shuffled(list(dict.fromkeys(spec.names)))[: spec.count]
    laggards = stream.shuffled(names)[: spec.laggards]
    first_copier = spec.count - spec.copiers
    sources = []
    for number, name in enumerate(names):
        copies = number - first_copier if number >= first_copier else NOBODY
        lag = stream.between(*_LAG_DAYS, 1)[0] * DAY if name in laggards else 0
        sources.append(Source(name, stream.choice(_COVERAGES), copies, lag))
    return sources


def draw_entries(
    sources: list[Source], observing: Observing, begins: Indexes, rows: int, stream: Stream
) -> Entries:
    """At most `rows` rows, in random order: one or more for each record, from when its entry `begins`."""
    records, width = len(begins), len(sources)
    # A record is reported by the first few of its ranking of the sources.
    spare_places = stream.permutation(records * (width - 1))[: rows - records]
    copies = 1 + np.bincount(spare_places // (width - 1), minlength=records)
    record, place = np.nonzero(np.arange(width) < copies[:, None])
    order = stream.permutation(len(record))
    record, source = record[order], _rankings(sources, copies, stream)[record, place][order]

    row_of = np.full((records, width), NOBODY)
    row_of[record, source] = np.arange(len(record))
    copied_source = np.array([each.copies for each in sources])[source]
    is_copy = (copied_source != NOBODY) & (draws(stream, len(record), 10) < _COPIED_IN_TEN)
    original = np.where(is_copy, row_of[record, copied_source], NOBODY)

    span = observing.entered_within_days * DAY
    entered = begins[record] + draws(stream, len(record), span)
    entered = np.where(original == NOBODY, entered, entered[original])
    # A copier's own rows are as late as its copies, or the latest rows would all be surplus.
    delay = (copied_source != NOBODY) * (span // 100 + draws(stream, len(record), span // 4))
    return Entries(record, source, entered + delay, original)


def _rankings(sources: list[Source], copies: Indexes, stream: Stream) -> Indexes:
    """For each record, the sources in the order in which they take it up.

    A copier often follows its original. It has its share of lone records too, or dropping it whole would pay.
    """
    records = len(copies)
    keys = np.column_stack([draws(stream, records) // source.coverage for source in sources])
    for number, source in enumerate(sources):
        if source.copies != NOBODY:
            follows = (draws(stream, records, 5) < 2) & (copies > 1)
            keys[follows, number] = keys[follows, source.copies] + 1
    return keys.argsort(axis=1, kind="stable")


def first_day(stream: Stream) -> int:
    """When entry begins, for records that have no date of their own."""
    return stream.between(*_FIRST_DAYS, 1)[0] * DAY


def seconds_of(cell: Cell) -> int:
    """A date, with or without a time, as seconds. Raises `ArenaError` for anything else."""
    try:
        return (datetime.fromisoformat(str(cell)) - _EPOCH) // timedelta(seconds=1)
    except (ValueError, TypeError):
        raise ArenaError(f"`entered_after` needs a column of dates, and {quoted(cell)} is none.") from None


def timestamps(seconds: Indexes) -> list[Cell]:
    moments = np.datetime64(_EPOCH, "s") + seconds.astype("timedelta64[s]")
    return list(np.datetime_as_string(moments).tolist())
