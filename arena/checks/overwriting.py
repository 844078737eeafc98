"""Signs that a table was overwritten rather than repaired. They come from the dealt table, not the truth."""

import numpy as np

from arena.checks.equality import differing, normalised
from arena.table.column import encode, marked
from arena.table.table import Table
from arena.wire.brief import ColumnRule

# A column that has lost more than this share of its values was overwritten.
_MOST_CHANGED = 0.6
# With fewer values to judge by, an honest repair could change most of them.
_FEWEST_JUDGED = 10
# Repairs may leave a value in twice as many rows as were dealt with it, and in this many more.
_SPARE_COPIES = 3


def is_overwritten(rule: ColumnRule, dealt: Table, now: Table) -> bool:
    """Whether most of a column's dealt values were changed or emptied in the rows that remain.

    The commonest value is left out, since writing it everywhere leaves its own cells as they were.
    """
    old, new = dealt.columns[rule.name], now.columns[rule.name]
    if old is new:
        return False
    old = normalised(old, rule)
    present = old.present()
    commonest = np.bincount(old.groups[present], minlength=1).argmax()
    judged = now.select(present & (old.groups != commonest))
    changed = marked(differing(rule, new, old)[judged])
    return len(judged) >= _FEWEST_JUDGED and changed > _MOST_CHANGED * len(judged)


def repeated_cells(rule: ColumnRule, dealt: Table, now: Table) -> int:
    """How many cells of a column repeat a value far more often than it was dealt."""
    old, new = dealt.columns[rule.name], now.columns[rule.name]
    if old is new:
        return 0
    old, new = normalised(old, rule), normalised(new, rule)
    values, places = encode(old.values + new.values)
    before = np.bincount(places[old.codes], minlength=len(values))
    filled = now.select(new.present())
    after = np.bincount(places[len(old.values) :][new.codes[filled]], minlength=len(values))
    return int(np.maximum(after - 2 * before - _SPARE_COPIES, 0).sum())
