"""Merging the rows of a record, and the brief's policies for what nothing tells."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping

from arena.checks.cells import validity_of
from arena.checks.check import is_before
from arena.drops.column_rules import Rule, Trust
from arena.proof.solver.table import Row, WorkingTable
from arena.table.operations.fill import typical
from arena.table.ranges import compare
from arena.wire.cells import Cell, by_value, is_number


def merge_records(table: WorkingTable) -> None:
    """Keep one row of each record. Rows that still disagree, with no rule for who is right, are all kept."""
    sources = {rule.trust.by for rule in table.rules.values() if rule.trust}
    for key in table.keys:
        records: dict[Hashable, list[int]] = defaultdict(list)
        for row_id, row in table.rows.items():
            if len(key) == len(row) or all(row[name] is not None for name in key):
                records[tuple(by_value(row[name]) for name in key)].append(row_id)
        for first, *others in (ids for ids in records.values() if len(ids) > 1):
            rows = [table.rows[row_id] for row_id in (first, *others)]
            told = {name: _trusted_values(table, name, rows) for name in table.rules if name not in sources}
            if all(len(set(map(by_value, values))) == 1 for values in told.values()):
                rows[0].update({name: values[0] for name, values in told.items()})
                for row_id in others:
                    del table.rows[row_id]


def _trusted_values(table: WorkingTable, column: str, rows: list[Row]) -> list[Cell]:
    """The values of a record's rows that have the best claim to be right."""
    trust, holders = table.rules[column].trust, [row for row in rows if row[column] is not None]
    if trust and holders:
        best = _most_trusted(trust, [row[trust.by] for row in holders])
        rows = [row for row in holders if row[trust.by] == best] or holders
    return [row[column] for row in rows]


def _most_trusted(trust: Trust, sources: list[Cell]) -> Cell:
    if trust.order:
        return next((source for source in trust.order if source in sources), None)
    return max(sources, key=str)


def soundness_of(
    table: WorkingTable, rule: Rule, solved: Mapping[str, WorkingTable]
) -> Callable[[Cell], bool]:
    """A test that a cell is valid, and refers to nothing that is not there."""
    is_valid = validity_of(rule)
    if rule.references is None:
        return is_valid
    name, column = rule.references
    parent = table if name == table.name else solved.get(name)
    if parent is None:
        return is_valid
    known = {None, *(by_value(row[column]) for row in parent.rows.values())}
    return lambda cell: is_valid(cell) and by_value(cell) in known


def mend_signs(table: WorkingTable) -> None:
    for name, rule in table.rules.items():
        if rule.if_invalid == "absolute":
            for row in table.rows.values():
                row[name] = abs(cell) if is_number(cell := row[name]) else cell


def apply_policies(table: WorkingTable, solved: Mapping[str, WorkingTable]) -> None:
    rules = table.rules.values()
    dropped: set[int] = set()
    for rule in rules:
        is_sound = soundness_of(table, rule, solved)
        for row_id, row in table.rows.items():
            early = rule.not_before is not None and is_before(row[rule.name], row[rule.not_before])
            invalid = early or not is_sound(row[rule.name])
            if invalid:
                row[rule.name] = _after_policy(row[rule.name], rule)
            missing = row[rule.name] is None
            if (invalid and rule.if_invalid == "drop_row") or (missing and rule.if_missing == "drop_row"):
                dropped.add(row_id)
    table.rows = {row_id: row for row_id, row in table.rows.items() if row_id not in dropped}
    for rule in rules:
        _fill(table, rule)


def _after_policy(cell: Cell, rule: Rule) -> Cell:
    side = compare(cell, rule.min, rule.max)
    if rule.if_invalid == "clamp" and side:
        return rule.min if side < 0 else rule.max
    return None if rule.if_invalid == "null" else cell


def _fill(table: WorkingTable, rule: Rule) -> None:
    gaps = [row for row in table.rows.values() if row[rule.name] is None]
    tally = Counter(row[rule.name] for row in table.rows.values() if row[rule.name] is not None)
    filler = rule.default
    if gaps and (
        (rule.if_missing == "mode" and tally)
        or (rule.if_missing in ("mean", "median") and any(map(is_number, tally)))
    ):
        filler = typical(list(tally.items()), str(rule.if_missing), rule)
    for row in gaps:
        row[rule.name] = filler
