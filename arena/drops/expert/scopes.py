"""Which rows a habit acts on: up to three conditions, of source, category, value and period."""

import numpy as np
from msgspec import Struct

from arena.drops.expert.reports import ReportedColumn, Reports, sort_key
from arena.drops.random_stream import Stream
from arena.table.column import Indexes, Mask, encode
from arena.table.values.text import shape
from arena.wire.cells import as_text

_MOST_CATEGORIES = 24
# A range or a shape is looked for within a period that has so many rows for each that is wanted.
_ROWS_FOR_EACH_WANTED = 4


class Scope(Struct, frozen=True):
    """`rows` are in order of time. `conditions` names the sorts of condition that chose them."""

    rows: Indexes
    conditions: tuple[str, ...]


class Scopes:
    """Draws scopes in one table."""

    def __init__(self, reports: Reports) -> None:
        self._reports = reports
        self._categories: dict[str, Indexes] = {}
        for name in reports.columns:
            values, codes = encode(reports.world[name])
            if 1 < len(values) <= _MOST_CATEGORIES:
                self._categories[name] = codes[reports.entries.record]
        series = reports.spec.observing.series
        self._series = None
        if series is not None:
            self._series = reports.groups(series.within)[reports.entries.record]

    def draw(self, column: ReportedColumn, size: int, stream: Stream, *, of_instrument: bool) -> Scope:
        """About `size` rows or fewer. A fault `of_instrument` is in one series, whoever reports it."""
        reports = self._reports
        rows, conditions = reports.in_time_order, []
        second = stream.choice(("", "", "", "category", "category", "range", "shape"))
        if self._series is not None and (of_instrument or second == "category"):
            rows = rows[_like_a_drawn_one(self._series[rows], stream)]
            conditions.append("category")
            second = ""
        if not (of_instrument and conditions):
            rows = rows[_like_a_drawn_one(reports.entries.source[rows], stream)]
            conditions.append("source")
        everyone = len(rows)
        categories = [name for name in self._categories if name != column.spec.name]
        if second == "category" and categories:
            rows = rows[_like_a_drawn_one(self._categories[stream.choice(categories)][rows], stream)]
            conditions.append("category")
            everyone = len(rows)
        elif second in ("range", "shape"):
            rows = _period(rows, size * _ROWS_FOR_EACH_WANTED, stream)
            matches = (
                _in_range(column, rows, stream) if second == "range" else _of_shape(column, rows, stream)
            )
            everyone -= len(rows) - int(matches.sum())
            rows = rows[matches]
            conditions.append(second)
        rows = _period(rows, size, stream)
        if len(rows) < everyone:
            conditions.append("period")
        return Scope(rows, tuple(conditions))


def _like_a_drawn_one(codes: Indexes, stream: Stream) -> Mask:
    matches: Mask = codes == codes[stream.below(len(codes), 1)[0]]
    return matches


def _period(rows: Indexes, size: int, stream: Stream) -> Indexes:
    start = stream.below(max(1, len(rows) - size + 1), 1)[0]
    return rows[start : start + size]


def _in_range(column: ReportedColumn, rows: Indexes, stream: Stream) -> Mask:
    """The values from a drawn one upward, or downward."""
    keys = list(map(sort_key, column.shown[rows].tolist()))
    bound = stream.choice(keys)
    if stream.choice((True, False)):
        return np.array([key >= bound for key in keys])
    return np.array([key <= bound for key in keys])


def _of_shape(column: ReportedColumn, rows: Indexes, stream: Stream) -> Mask:
    shapes = [shape(as_text(cell)) for cell in column.shown[rows].tolist()]
    return _like_a_drawn_one(encode(shapes)[1], stream)
