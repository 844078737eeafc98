"""What a brief says of the cells of one row: which column each belongs in, their order and their sums."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from arena.agents.rules.columns import mender_of
from arena.agents.rules.planner import Rehearsal
from arena.checks.cells import validity_of
from arena.checks.check import order_check
from arena.checks.formula import Formula, as_decimal, decimals_of, formula_of, rounded
from arena.wire.brief import ColumnRule, TableBrief
from arena.wire.cells import Cell, is_number

# A row id, its result and its inputs.
Sum = tuple[int, Cell, list[Cell]]


def uncross(rehearsal: Rehearsal, table: TableBrief) -> None:
    """Exchange two cells if neither can be read in its own column, and each can in the other's."""
    copy = rehearsal.tables[table.name]
    menders = {rule.name: mender_of(rehearsal, table.name, rule) for rule in table.columns}
    readable = {name: lru_cache(None, typed=True)(mender.can_read) for name, mender in menders.items()}
    strays = {name: ~column.where(readable[name]) for name, column in copy.columns.items()}
    for one, other in combinations(strays, 2):
        rows = copy.read(copy.select(strays[one] & strays[other]), (one, other))
        crossed = [row for row, a, b in rows if readable[one](b) and readable[other](a)]
        ids = np.array(crossed, np.intp)
        strays[one][ids] = strays[other][ids] = False
        _exchange(rehearsal, table.name, one, other, ids.tolist())


def order_dates(rehearsal: Rehearsal, table: TableBrief) -> None:
    for rule in table.columns:
        if rule.not_before is None:
            continue
        rows = order_check(table.name, rule.name, rule.not_before).failing(rehearsal.tables).tolist()
        if rule.if_invalid == "drop_row":
            rehearsal.drop_rows(table.name, rows)
        elif rule.if_invalid == "null":
            rehearsal.set_cells(table.name, [(row, rule.name, None) for row in rows])
        else:
            _exchange(rehearsal, table.name, rule.name, rule.not_before, rows)


def work_out_formulas(rehearsal: Rehearsal, table: TableBrief) -> None:
    """Lost inputs from their results, last formula first; then every result from its inputs."""
    formulas = [(rule, formula) for rule in table.columns if (formula := formula_of(rule))]
    formulas.sort(key=lambda each: _depth(table, each[0]))
    for rule, formula in reversed(formulas):
        rehearsal.set_cells(table.name, _lost_inputs(table, formula, _sums(rehearsal, table, rule, formula)))
    for rule, formula in formulas:
        results = [
            (row, rule.name, value)
            for row, result, inputs in _sums(rehearsal, table, rule, formula)
            if (value := formula.value(inputs)) is not None and value != result
        ]
        rehearsal.set_cells(table.name, results)


def _sums(rehearsal: Rehearsal, table: TableBrief, rule: ColumnRule, formula: Formula) -> Iterator[Sum]:
    copy = rehearsal.tables[table.name]
    for row, result, *inputs in zip(
        copy.rows.tolist(), *map(copy.cells, (rule.name, *formula.inputs)), strict=True
    ):
        yield row, result, inputs


def _depth(table: TableBrief, rule: ColumnRule) -> int:
    formula = formula_of(rule)
    return 1 + max((_depth(table, table.rule(name)) for name in formula.inputs), default=0) if formula else 0


def _lost_inputs(table: TableBrief, formula: Formula, sums: Iterator[Sum]) -> Iterator[tuple[int, str, Cell]]:
    tests = [validity_of(table.rule(name)) for name in formula.inputs]
    for row, result, inputs in sums:
        lost = [at for at, cell in enumerate(inputs) if not (is_number(cell) and tests[at](cell))]
        if is_number(result) and len(lost) == 1:
            rule = table.rule(formula.inputs[lost[0]])
            if rule.name in formula.linear and (value := _solved(formula, rule, result, inputs)) is not None:
                yield row, rule.name, value


def _solved(formula: Formula, rule: ColumnRule, result: Cell, inputs: Sequence[Cell]) -> Cell:
    """The result is a straight line in this input, so two points on it give the input."""

    def given(value: Cell) -> list[Cell]:
        return [
            value if name == rule.name else cell for name, cell in zip(formula.inputs, inputs, strict=True)
        ]

    at_zero, at_one = formula.exact(given(0)), formula.exact(given(1))
    if at_zero is None or at_one is None or at_zero == at_one:
        return None
    value = rounded((as_decimal(result) - at_zero) / (at_one - at_zero), decimals_of(rule))
    return value if formula.value(given(value)) == result and validity_of(rule)(value) else None


def _exchange(rehearsal: Rehearsal, table: str, one: str, other: str, rows: list[int]) -> None:
    held = rehearsal.tables[table].read(np.array(rows, np.intp), (one, other))
    cells = [
        cell for row, (_, a, b) in zip(rows, held, strict=True) for cell in ((row, one, b), (row, other, a))
    ]
    rehearsal.set_cells(table, cells)
