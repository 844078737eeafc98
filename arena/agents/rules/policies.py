"""What a brief says of rows taken together: references, dependencies, surplus rows and gaps."""

from arena.agents import guesses
from arena.agents.rules.columns import map_values, mender_of
from arena.agents.rules.planner import Rehearsal
from arena.checks.check import References
from arena.wire import operations as op
from arena.wire.brief import ColumnRule, TableBrief


def rejoin_keys(rehearsal: Rehearsal, table: TableBrief) -> None:
    """Respell the references that differ from a key only in case, spaces or type."""
    for rule in table.columns:
        if rule.references is not None:
            other, column = rule.references
            keys = [key for key, _ in rehearsal.tables[other].tally(column)]
            spellings, exact = {guesses.folded(key): key for key in keys}, set(keys)
            loose = [
                value for value, _ in rehearsal.tables[table.name].tally(rule.name) if value not in exact
            ]
            pairs = [(value, spellings.get(guesses.folded(value), value)) for value in loose]
            map_values(rehearsal, table.name, rule.name, pairs)


def settle_references(rehearsal: Rehearsal, table: TableBrief) -> None:
    # A key that is missing from a part of a table may well be in the rest.
    for rule in table.columns if rehearsal.whole else ():
        if rule.references is None:
            continue
        rows = References(table.name, rule.name, rule.references).failing(rehearsal.tables)
        if rule.if_invalid == "drop_row":
            rehearsal.drop_rows(table.name, rows.tolist())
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
            rehearsal.drop_rows(table.name, copy.select(invalid).tolist())
    if needed := tuple(rule.name for rule in table.columns if rule.if_missing == "drop_row"):
        rehearsal.take(op.DropMissing(table=table.name, columns=needed))


def merge_duplicates(rehearsal: Rehearsal, table: TableBrief) -> None:
    """Keep one row of each record, and fill its gaps from the others."""
    for key in table.unique:
        for rule in table.columns if key else ():
            if rule.name not in key:
                rehearsal.take(op.InferValues(table=table.name, column=rule.name, by=key))
        rehearsal.take(op.RemoveDuplicates(table=table.name, columns=key or None))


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
