"""Deriving cells from other cells: of their row, of their peers, or of another table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from decimal import Decimal
from graphlib import TopologicalSorter

from arena.checks.cells import validity_of
from arena.checks.check import is_before
from arena.checks.formula import Formula, as_decimal, decimals_of, formula_of, rounded
from arena.drops.column_rules import Composed, CopyOf, Rule
from arena.drops.generate.columns import Template
from arena.drops.random_stream import Stream
from arena.proof.solver.table import Row, WorkingTable
from arena.wire.cells import Cell, by_value

# The value that the evidence gives for a row's cell; None where it gives none, or several.
Derivation = Callable[[Row], Cell]


def derive_cells(table: WorkingTable, solved: Mapping[str, WorkingTable]) -> None:
    """Each column is settled before those that it fixes."""
    for rule in table.rules.values():
        # Under these policies the brief says that a date which is too early cannot be mended.
        if rule.not_before is not None and rule.if_invalid not in ("null", "drop_row"):
            _put_in_order(table, rule, table.rules[rule.not_before])
        _work_backwards(table, rule)
    derivations = {name: rule.derivation() for name, rule in table.rules.items()}
    inputs = {name: how[1] for name, how in derivations.items() if how}
    for name in TopologicalSorter(inputs).static_order():
        if name in inputs:
            derived = _derivation(table, table.rules[name], inputs[name], solved)
            for row in table.rows.values():
                if (
                    all(row[each] is not None for each in inputs[name])
                    and (value := derived(row)) is not None
                ):
                    row[name] = value


def _derivation(
    table: WorkingTable, rule: Rule, inputs: tuple[str, ...], solved: Mapping[str, WorkingTable]
) -> Derivation:
    if rule.copy_of is not None:
        return _original(rule.copy_of, solved[rule.copy_of.table])
    if formula := formula_of(rule):
        return lambda row: formula.value([row[name] for name in inputs])
    if rule.composed is not None:
        return _composition(rule.composed)
    return _majority(table, rule.name, inputs)


def _original(copy: CopyOf, parent: WorkingTable) -> Derivation:
    values: dict[Hashable, set[Cell]] = defaultdict(set)
    for row in parent.rows.values():
        values[by_value(row[copy.on])].add(row[copy.column])
    single = {key: found.pop() for key, found in values.items() if len(found) == 1}
    return lambda row: single.get(by_value(row[copy.key]))


def _composition(composed: Composed) -> Derivation:
    template, unused = Template(text=composed.text, slug=composed.slug), Stream()
    return lambda row: template.make(1, unused, {name: [cell] for name, cell in row.items()})[0]


def _majority(table: WorkingTable, column: str, by: tuple[str, ...]) -> Derivation:
    def key(row: Row) -> Hashable:
        return tuple(by_value(row[name]) for name in by)

    votes: dict[Hashable, Counter[Cell]] = defaultdict(Counter)
    for row in table.rows.values():
        if row[column] is not None:
            votes[key(row)][row[column]] += 1
    leaders = {group: tally.most_common(1)[0] for group, tally in votes.items()}
    winners = {group: value for group, (value, count) in leaders.items() if 2 * count > votes[group].total()}
    return lambda row: winners.get(key(row))


def _put_in_order(table: WorkingTable, later: Rule, earlier: Rule) -> None:
    fits_later, fits_earlier = validity_of(later), validity_of(earlier)
    for row in table.rows.values():
        start, end = row[later.name], row[earlier.name]
        if is_before(start, end) and fits_earlier(start) and fits_later(end):
            row[earlier.name], row[later.name] = start, end


def _work_backwards(table: WorkingTable, rule: Rule) -> None:
    """Find an input that is null or invalid from the results that it went into."""
    formulas = {name: formula_of(each) for name, each in table.rules.items()}
    usable = {name: formula for name, formula in formulas.items() if formula and rule.name in formula.linear}
    if not usable:
        return
    is_valid = validity_of(rule)
    for row in table.rows.values():
        if row[rule.name] is None or not is_valid(row[rule.name]):
            found = {_solve(formula, row, result, rule) for result, formula in usable.items()} - {None}
            if len(found) == 1:
                row[rule.name] = found.pop()


def _solve(formula: Formula, row: Row, result: str, rule: Rule) -> Cell:
    """The one value, at the column's decimals, for which the formula gives the row's result."""

    def cells(value: Cell) -> list[Cell]:
        return [value if name == rule.name else row[name] for name in formula.inputs]

    at_zero, at_one = formula.exact(cells(0)), formula.exact(cells(1))
    if at_zero is None or at_one is None or at_zero == at_one or type(row[result]) not in (int, float):
        return None
    decimals = decimals_of(rule)
    estimate = (as_decimal(row[result]) - at_zero) / (at_one - at_zero)
    nearby = {rounded(estimate + Decimal(step).scaleb(-decimals), decimals) for step in range(-2, 3)}
    fitting = [value for value in nearby if formula.value(cells(value)) == row[result]]
    return fitting[0] if len(fitting) == 1 else None
