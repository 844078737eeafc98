"""What a brief says of rows taken together: references, dependencies, surplus rows and gaps."""

import numpy as np

from arena.agents.columns import map_values, mender_of
from arena.agents.rehearsal import Rehearsal, batches
from arena.checks.check import References, Unique
from arena.table.column import Indexes
from arena.wire import operations as op
from arena.wire.brief import ColumnRule, TableBrief


def settle_references(rehearsal: Rehearsal, table: TableBrief) -> None:
    # A key that is missing from a part of a table may well be in the rest.
    for rule in table.columns if rehearsal.whole else ():
        if rule.references is None:
            continue
        rows = References(table.name, rule.name, rule.references).failing(rehearsal.tables)
        if rule.if_invalid == "drop_row":
            _drop(rehearsal, table, rows)
        elif rule.if_invalid == "null":
            dangling = dict.fromkeys(rehearsal.tables[table.name].columns[rule.name].cells(rows))
            map_values(rehearsal, table.name, rule.name, dangling.items())


def infer_determined(rehearsal: Rehearsal, table: TableBrief) -> None:
    for rule in table.columns:
        if by := rule.determined_by:
            rehearsal.take(op.InferValues(table=table.name, column=rule.name, by=by, overwrite=True))


def drop_beyond_mending(rehearsal: Rehearsal, table: TableBrief) -> None:
    for rule in table.columns:
        if rule.if_invalid == "drop_row":
            copy = rehearsal.tables[table.name]
            invalid = copy.columns[rule.name].where(mender_of(rehearsal, table.name, rule).is_invalid)
            _drop(rehearsal, table, copy.select(invalid))
    if needed := tuple(rule.name for rule in table.columns if rule.if_missing == "drop_row"):
        rehearsal.take(op.DropMissing(table=table.name, columns=needed))


def drop_duplicates(rehearsal: Rehearsal, table: TableBrief) -> None:
    for key in table.unique:
        copy = rehearsal.tables[table.name]
        if not copy.incomplete(key).any():
            rehearsal.take(op.RemoveDuplicates(table=table.name, columns=key or None))
            continue
        # The operation would take all the rows that lack a key for one record.
        clashing = Unique(table.name, key, tuple(copy.columns)).failing(rehearsal.tables)
        firsts = copy.rows[np.unique(copy.groups(key), return_index=True)[1]]
        _drop(rehearsal, table, np.setdiff1d(clashing, firsts))


def fill_gaps(rehearsal: Rehearsal, table: TableBrief) -> None:
    for rule in table.columns:
        if operation := _filling(table.name, rule):
            rehearsal.take(operation)


def _filling(table: str, rule: ColumnRule) -> op.FillMissing | None:
    if rule.if_missing is None or rule.if_missing == "drop_row":
        return None
    if rule.if_missing == "default":
        return op.FillMissing(table=table, column=rule.name, value=rule.default)
    return op.FillMissing(table=table, column=rule.name, strategy=rule.if_missing)


def _drop(rehearsal: Rehearsal, table: TableBrief, rows: Indexes) -> None:
    for batch in batches(rows.tolist()):
        rehearsal.take(op.DropRows(table=table.name, rows=batch))
