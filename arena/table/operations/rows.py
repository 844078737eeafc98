"""Operations that drop rows."""

import numpy as np

from arena.table.column import least
from arena.table.operations.target import Change, Target
from arena.wire import operations as op


def remove_duplicates(target: Target, operation: op.RemoveDuplicates) -> Change:
    table = target.table
    # As in the `unique` check, a key with a null in it clashes with none.
    rows = table.complete(operation.columns or ())
    groups = table.groups(operation.columns or table.columns, rows)
    sizes = np.bincount(groups)
    if operation.keep == "none":
        return target.drop(rows[sizes[groups] > 1].tolist())
    ranks = rows if operation.keep == "first" else -rows
    return target.drop(rows[least(groups, ranks, len(sizes), table.dealt)[groups] != ranks].tolist())


def drop_missing(target: Target, operation: op.DropMissing) -> Change:
    table = target.table
    complete = table.marking(table.complete(operation.columns or table.columns))
    return target.drop(table.select(~complete).tolist())


def drop_rows(target: Target, operation: op.DropRows) -> Change:
    target.require_rows(operation.rows)
    return target.drop(sorted(set(operation.rows)))
