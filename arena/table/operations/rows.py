"""Operations that drop rows."""

import numpy as np

from arena.table.operations.target import Change, Target
from arena.wire import operations as op


def remove_duplicates(target: Target, operation: op.RemoveDuplicates) -> Change:
    table = target.table
    # As in the `unique` check, a key with a null in it clashes with none.
    keyed = ~table.incomplete(operation.columns or ())
    rows, groups = table.rows[keyed], table.groups(operation.columns or table.columns)[keyed]
    if operation.keep == "none":
        return target.drop(rows[np.bincount(groups)[groups] > 1].tolist())
    if operation.keep == "last":
        rows, groups = rows[::-1], groups[::-1]
    surplus = np.ones(len(rows), np.bool_)
    surplus[np.unique(groups, return_index=True)[1]] = False
    return target.drop(np.sort(rows[surplus]).tolist())


def drop_missing(target: Target, operation: op.DropMissing) -> Change:
    table = target.table
    return target.drop(table.rows[table.incomplete(operation.columns or table.columns)].tolist())


def drop_rows(target: Target, operation: op.DropRows) -> Change:
    target.require_rows(operation.rows)
    return target.drop(sorted(set(operation.rows)))
