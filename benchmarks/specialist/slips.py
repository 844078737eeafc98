"""How likely a value is to be shown as some other text, by a slip or by a habit that was not recognised."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.process import cdist

from arena.table.values.dates import is_iso_date
from arena.wire.cells import Cell, as_text
from benchmarks.specialist.arrays import Floats

_FARTHEST = 6
_DATE_STEPS = 18


def slip_chances(column: str, shown: Sequence[Cell], values: Sequence[Cell]) -> Floats:
    """A matrix with a row for each shown cell, and a column for each true value."""
    texts, truths = list(map(_text, shown)), list(map(_text, values))
    if column == "born":
        return _date_slips(texts, truths)
    distances = cdist(texts, truths, scorer=OSA.distance, score_cutoff=_FARTHEST, dtype=np.uint8)
    lengths = np.array([max(1, len(truth)) for truth in truths], np.float32)
    if column in ("house_number", "postcode", "phone", "height_cm", "rent"):
        by_distance = np.array([0, 0.1, 1e-3 if column == "phone" else 0, *[0] * _FARTHEST], np.float32)
        digit_chances: Floats = by_distance[distances] / lengths
        return digit_chances
    by_distance = np.array([0, 0.2, 4e-3, 2e-4, 2e-5, 2e-6, 2e-7, 0], np.float32)
    chances: Floats = by_distance[distances] * (2 * distances < lengths) / lengths
    folded = [text.lower().strip() for text in texts]
    shared = cdist(folded, [truth.lower() for truth in truths], scorer=Prefix.similarity, dtype=np.uint8)
    shorter = np.minimum(np.array(list(map(len, folded)), np.float32)[:, None], lengths)
    chances[(shared >= shorter) & (shared > 2) & (distances > 1)] += 2e-3
    return chances


def _text(cell: Cell) -> str:
    return "" if cell is None else as_text(cell)


def _date_slips(texts: list[str], truths: list[str]) -> Floats:
    """The year, the month or the day is out by 1, 2 or 10."""
    places = {text: place for place, text in enumerate(texts)}
    chances = np.zeros((len(texts), len(truths)), np.float32)
    for place, truth in enumerate(truths):
        if not is_iso_date(truth):
            continue
        year, month, day = map(int, truth.split("-"))
        for step in (-10, -2, -1, 1, 2, 10):
            for slip in (
                f"{year + step}{truth[4:]}",
                f"{truth[:5]}{(month + step - 1) % 12 + 1:02}{truth[7:]}",
                f"{truth[:8]}{(day + step - 1) % 28 + 1:02}",
            ):
                if slip in places:
                    chances[places[slip], place] += 1 / _DATE_STEPS
    return chances
