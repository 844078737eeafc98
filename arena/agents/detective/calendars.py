"""Sources that write day and month the other way round, which shows in the time between two dates."""

from datetime import date
from itertools import product

import numpy as np

from arena.agents.detective.evidence import (
    ENOUGH_ROWS,
    RECURRING,
    Field,
    Floats,
    count,
    fields_of,
    kinds_of,
    set_cells,
)
from arena.agents.rules.planner import Rehearsal
from arena.table.column import Mask
from arena.table.values.dates import is_iso_date
from arena.wire.brief import TableBrief

_USUAL_PERCENTILES = (10, 90)
_MONTHS = 12


def turn_dates(rehearsal: Rehearsal, table: TableBrief) -> None:
    fields = {field.name: field for field in fields_of(rehearsal, table)}
    for end in fields.values():
        if end.rule.not_before is None:
            continue
        pair = fields[end.rule.not_before], end
        days = [(_days(field, turned=False), _days(field, turned=True)) for field in pair]
        trials = [
            (_gain(days, turns, rows), turns, rows)
            for rows in kinds_of(fields.values())
            for turns in product((0, 1), repeat=2)
        ]
        gain, turns, rows = max(trials, key=lambda trial: trial[0], default=(0, (0, 0), end.known))
        for field, turn in zip(pair, turns, strict=True):
            if turn and gain >= RECURRING:
                places = np.flatnonzero(rows & field.known).tolist()
                set_cells(
                    rehearsal,
                    table.name,
                    [(at, field.name, _turned(field.texts[field.held[at]])) for at in places],
                )


def _gain(days: list[tuple[Floats, Floats]], turns: tuple[int, ...], rows: Mask) -> int:
    """How many fewer of `rows` have an unusual gap once turned; 0 unless that leaves under half of them."""
    gaps, turned = days[1][0] - days[0][0], days[1][turns[1]] - days[0][turns[0]]
    others = gaps[~rows & np.isfinite(gaps)]
    if len(others) < ENOUGH_ROWS:
        return 0
    low, high = np.percentile(others, _USUAL_PERCENTILES)
    margin = (high - low) / 4
    before, after = (
        count((each[rows] < max(0, low - margin)) | (each[rows] > high + margin)) for each in (gaps, turned)
    )
    return before - after if 2 * after < before else 0


def _days(field: Field, *, turned: bool) -> Floats:
    texts = map(_turned, field.texts) if turned else field.texts
    days = [date.fromisoformat(text).toordinal() if is_iso_date(text) else np.nan for text in texts]
    return np.array(days, np.float64)[field.held]


def _turned(text: str) -> str:
    if not is_iso_date(text) or int(text[8:]) > _MONTHS:
        return text
    return f"{text[:4]}-{text[8:]}-{text[5:7]}"
