"""Signs that a table was overwritten rather than repaired. They come from the dealt table, not the truth."""

import numpy as np
from numpy.typing import NDArray

from arena.checks.equality import differing, normalised
from arena.table.column import encode
from arena.table.table import Table
from arena.wire.brief import ColumnRule, TableBrief

# A perfect repair changes a value in up to 42% of a column's rows, and about 23% of a table's values.
_MOST_OF_A_COLUMN = 0.5
_MOST_OF_A_TABLE = 0.3
_MOST_OF_A_ROW = 0.7
# With fewer rows in a table, or fewer changes in a row, an honest repair could pass those shares.
_FEWEST_ROWS = 10
_FEWEST_CHANGES_IN_A_ROW = 6
# Repairs may leave a value in twice as many rows as were dealt with it, and in this many more.
_SPARE_COPIES = 3

# For each graded column, a mask over the remaining rows.
Grid = NDArray[np.bool_]


def overwritten_cells(brief: TableBrief, dealt: Table, now: Table) -> int | None:
    """How many cells were changed beyond what a repair needs; None if a whole column was overwritten."""
    rules = list(brief.graded())
    edited = [rule for rule in rules if dealt.columns[rule.name] is not now.columns[rule.name]]
    repeated = sum(_repeated_cells(rule, dealt, now) for rule in edited)
    if not edited or len(now) < _FEWEST_ROWS:
        return repeated
    filled = np.array([now.among(normalised(dealt.columns[rule.name], rule).present()) for rule in rules])
    changed = np.zeros_like(filled)
    for place, rule in enumerate(rules):
        if rule in edited:
            changed[place] = now.among(differing(rule, now.columns[rule.name], dealt.columns[rule.name]))
    changed &= filled
    if changed.sum(axis=1).max() > _MOST_OF_A_COLUMN * len(now):
        return None
    beyond_a_repair = max(0, int(changed.sum() - _MOST_OF_A_TABLE * filled.sum()))
    return repeated + beyond_a_repair + _cells_of_replaced_rows(changed, filled)


def _cells_of_replaced_rows(changed: Grid, filled: Grid) -> int:
    changes = changed.sum(axis=0)
    is_replaced = (changes >= _FEWEST_CHANGES_IN_A_ROW) & (changes > _MOST_OF_A_ROW * filled.sum(axis=0))
    return int(changes[is_replaced].sum())


def _repeated_cells(rule: ColumnRule, dealt: Table, now: Table) -> int:
    """How many cells of a column repeat a value far more often than it was dealt."""
    old, new = normalised(dealt.columns[rule.name], rule), normalised(now.columns[rule.name], rule)
    values, places = encode(old.values + new.values)
    before = np.bincount(places[old.codes], minlength=len(values))
    filled = now.select(new.present())
    after = np.bincount(places[len(old.values) :][new.codes[filled]], minlength=len(values))
    return int(np.maximum(after - 2 * before - _SPARE_COPIES, 0).sum())
