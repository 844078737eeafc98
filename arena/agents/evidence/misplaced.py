"""Values that are in the wrong column."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from arena.agents import guesses
from arena.agents.evidence.fields import RECURRING, Field, count
from arena.agents.evidence.proposals import Context, Proposal
from arena.table.column import Mask
from arena.table.files.grid import quoted
from arena.wire.cells import as_text

_COMMONER = 5


def swapped_cells(context: Context) -> Iterator[Proposal]:
    """Two cells of a row, each of which is rare in its own column and common in the other."""
    taken = np.zeros_like(context.fields[0].known)
    for one, other in combinations(context.fields, 2):
        forth, back = _belongs_in(other, one), _belongs_in(one, other)
        rows = (forth | one.blank) & (back | other.blank) & (forth | back) & ~taken
        # A stray value beside a gap may be chance, unless most stray values are beside one.
        if count(rows) < max(RECURRING, count(forth | back) / 2):
            rows &= forth & back
        taken |= rows
        recurrence = context.recurrence(count(rows) + 1)
        for row in np.flatnonzero(rows).tolist():
            home, source = (other, one) if forth[row] else (one, other)
            value = source.values[int(source.held[row])]
            evidence = f"{quoted(as_text(value))} is in {home.frequent[value]} rows of {home.name}"
            confidence = recurrence * (1 if forth[row] and back[row] else 0.8)
            for into, out_of in ((one, other), (other, one)):
                yield Proposal(into.name, (row,), out_of.values[int(out_of.held[row])], evidence, confidence)


def _belongs_in(home: Field, field: Field) -> Mask:
    """Rows whose value in `field` is far commoner in `home`. Numbers are at home anywhere."""
    belongs = np.zeros(len(field.values), np.bool_)
    for value in home.frequent.keys() & field.places.keys():
        place = field.places[value]
        is_commoner = home.frequent[value] >= _COMMONER * field.counts[place]
        belongs[place] = is_commoner and not guesses.is_time_or_number(as_text(value))
    return belongs[field.held]
