"""Faults that follow no habit: values that are out of date, slips, mix-ups and gaps."""

from collections import Counter
from datetime import date

import numpy as np

from arena.drops.expert.reports import ReportedColumn, Reports, as_array
from arena.drops.expert.sources import DAY, NOBODY, draws
from arena.drops.generate.faults.typos import mistyped
from arena.drops.random_stream import Stream
from arena.drops.tasks.expert_spec import Event, Sources
from arena.table.column import Indexes, encode
from arena.table.values.dates import is_iso_date
from arena.wire.cells import Cell, as_text

STALE, TYPOS, MIXUPS, GAPS, WITHHELD = "stale", "typos", "mixups", "gaps", "withheld"

# How prone a source is to slips, or to gaps, in one column.
_PRONENESS = (1, 1, 2, 3, 5, 8, 16)
# Events fall in this first part of the time of entry, so that most are seen by someone.
_EVENTS_WITHIN = 0.6


def deal_noise(reports: Reports, spec: Sources, begins: Indexes, stream: Stream) -> None:
    """`begins` has, for each record, the time from which its rows were entered."""
    for number, event in enumerate(reports.spec.observing.events):
        _deal_event(reports, event, begins, stream.fork("event", number))
    for name, column in reports.columns.items():
        if column.spec.withheld:
            _empty(reports, column, np.arange(reports.size), WITHHELD)
            continue
        _deal_slips(reports, column, spec.noise, stream.fork("slips", name))
        if not _is_dominated(reports.world[name]):
            _empty(reports, column, _prone_rows(reports, spec.gaps, stream.fork("gaps", name)), GAPS)


def _is_dominated(values: list[Cell]) -> bool:
    """Whether over two thirds are one value, so that filling gaps with a constant would pay."""
    commonest, count = Counter(values).most_common(1)[0]
    return commonest is not None and 3 * count > 2 * len(values)


def _deal_event(reports: Reports, event: Event, begins: Indexes, stream: Stream) -> None:
    """A row has the old values if its source last looked before the event."""
    entries, records = reports.entries, len(begins)
    group = np.arange(records) if event.per is None else encode(reports.world[event.per])[1]
    happens = (draws(stream, records, 1000) < 1000 * event.share)[group]
    span = int(reports.spec.observing.entered_within_days * DAY * _EVENTS_WITHIN)
    happens_at = begins + draws(stream, records, span)[group]
    looked_at = entries.entered - np.array([source.lag for source in reports.sources])[entries.source]
    is_stale = happens[entries.record] & (looked_at < happens_at[entries.record])
    # Those that copy another row follow it.
    rows = np.flatnonzero(is_stale & (entries.original == NOBODY))
    other_record = draws(stream, records, records)[group]
    for name, old_name in event.before.items():
        old = as_array(reports.world[old_name])
        if old_name == name:
            old = old[other_record]
        reports.apply(reports.edit(reports.columns[name], rows, old[entries.record[rows]].tolist()), STALE)


def _prone_rows(reports: Reports, share: float, stream: Stream) -> Indexes:
    """A share of the rows, more of them from some sources than from others."""
    proneness = np.array(stream.choices(_PRONENESS, len(reports.sources)))
    keys = draws(stream, reports.size) // proneness[reports.entries.source]
    order: Indexes = keys.argsort(kind="stable")
    return order[: round(share * reports.size)]


def _empty(reports: Reports, column: ReportedColumn, rows: Indexes, family: str) -> None:
    reports.apply(reports.edit(column, rows, [None] * len(rows)), family)


def _deal_slips(reports: Reports, column: ReportedColumn, share: float, stream: Stream) -> None:
    """A mix-up is another record's value, so it is dealt only where records often share values anyway."""
    rows = _prone_rows(reports, share, stream)
    rows = rows[column.filled[rows]]
    values = reports.world[column.spec.name]
    mixups_in_ten = 0
    if column.spec.allowed is not None:
        mixups_in_ten = 8
    elif 4 * len(set(values)) < len(values):
        mixups_in_ten = 4
    is_mixup = draws(stream, len(rows), 10) < mixups_in_ten
    mixed, slipped = rows[is_mixup], rows[~is_mixup]
    reports.apply(reports.edit(column, mixed, stream.choices(values, len(mixed))), MIXUPS)
    slips = list(map(_slip, column.shown[slipped].tolist(), stream.below(1 << 40, len(slipped))))
    reports.apply(reports.edit(column, slipped, slips), TYPOS)


def _slip(cell: Cell, draw: int) -> Cell:
    """A number stays a number, and a date a date."""
    text = as_text(cell)
    if is_iso_date(text[:10]):
        return _slip_in_date(text, draw)
    if 2 * sum(map(str.isdigit, text)) >= len(text):
        return _slip_in_digits(text, draw)
    return mistyped(text, draw)


def _slip_in_date(text: str, draw: int) -> str:
    draw, way = divmod(draw, 3)
    day, step = date.fromisoformat(text[:10]), (-10, -2, -1, 1, 2, 10)[draw % 6]
    try:
        if way == 0:
            day = day.replace(year=day.year + step)
        elif way == 1:
            day = day.replace(month=(day.month + step - 1) % 12 + 1)
        else:
            day = day.replace(day=(day.day + step - 1) % 28 + 1)
    except ValueError:
        return text
    return day.isoformat() + text[10:]


def _slip_in_digits(text: str, draw: int) -> str:
    """Two digits exchanged, or one replaced."""
    places = [at for at, character in enumerate(text) if character in "0123456789"]
    if not places:
        return text
    draw, place = divmod(draw, len(places))
    at = places[place]
    if draw % 3 == 0 and at + 1 in places and text[at] != text[at + 1]:
        return text[:at] + text[at + 1] + text[at] + text[at + 2 :]
    return text[:at] + str((int(text[at]) + 1 + draw // 3 % 9) % 10) + text[at + 1 :]
