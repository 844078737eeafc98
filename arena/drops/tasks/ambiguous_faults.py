"""Mistakes in a task file that would leave a fault with no one repair."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from arena.drops.column_rules import Crossed, DayMonth, Rule, Scaled
from arena.drops.generate.faults import AnyFault
from arena.drops.generate.faults.rows import Conflicts
from arena.drops.generate.recoverability import is_derivable
from arena.drops.tasks.spec import TableSpec, Task
from arena.wire.errors import ArenaError, unknown

Problems = Iterator[tuple[str, str]]


def relation_problems(task: Task, table: TableSpec) -> Problems:
    """What is wrong with the rules by which a table's columns name each other, each with its key."""
    rules = {rule.name: rule for rule in table.full_rules()}
    before = task.tables[: task.tables.index(table)]
    earlier = [
        f"{each.name}.{rule.name}"
        for each in before
        for rule in each.columns
        if task.sources or not rule.hidden
    ]
    inputs: dict[str, tuple[str, ...]] = {}
    for index, column in enumerate(table.columns):
        try:
            inputs[column.name] = derivation[1] if (derivation := column.derivation()) else ()
        except ArenaError as error:
            yield f"columns[{index}].formula", error.message
            continue
        # In an expert task, the link between two tables may be hidden, and left for the agent to find.
        shown_inputs = () if task.sources and column.copy_of else inputs[column.name]
        for problem in _relations(column, shown_inputs, rules, earlier):
            yield f"columns[{index}]", problem
    try:
        TopologicalSorter(inputs).prepare()
    except CycleError as error:
        # Columns that fix each other are sound as checks, but tell nothing once one of them is wrong.
        if table.faults:
            yield "columns", f"These columns are fixed by each other in a circle: {', '.join(error.args[1])}."


def _relations(
    rule: Rule, inputs: tuple[str, ...], rules: Mapping[str, Rule], earlier: list[str]
) -> Iterator[str]:
    crossed = [habit.other for habit in rule.habits if isinstance(habit, Crossed)]
    named = [*inputs, *rule.sources(), *crossed, *filter(None, [rule.not_before])]
    yield from (unknown("column", name, rules) for name in named if name not in rules)
    if copy := rule.copy_of:
        theirs = (f"{copy.table}.{name}" for name in (copy.column, copy.on))
        yield from (unknown("earlier column", name, earlier) for name in theirs if name not in earlier)
    if sum(map(bool, (rule.copy_of, rule.formula, rule.composed, rule.determined_by, rule.trust))) > 1:
        yield "Give only one of `copy_of`, `formula`, `composed`, `determined_by` and `trust`."
    if (rule.formula or rule.units) and rule.type not in ("integer", "number"):
        yield "A `formula` or `units` need a `type` of integer or number."
    if rule.not_before and rule.type != "date":
        yield '`not_before` needs `type = "date"`.'
    for habit in rule.habits:
        if habit.where[0] in rules and rules[habit.where[0]].habits:
            yield f"A habit cannot go by {habit.where[0]!r}, which has habits of its own."
        if isinstance(habit, Scaled) and rule.type != "integer" and rule.decimals is None:
            yield 'A `scaled` habit needs `decimals` or `type = "integer"`.'
        if isinstance(habit, DayMonth) and rule.type != "date":
            yield 'A `day_month` habit needs `type = "date"`.'
    if crossed and (len(rule.habits) > 1 or any(rules[name].habits for name in crossed if name in rules)):
        yield "Columns that are `crossed` can have no other habit."


def fault_problems(table: TableSpec) -> Problems:
    rules = {rule.name: rule for rule in table.full_rules()}
    for index, fault in enumerate(table.faults):
        if reason := fault.problem(rules) or _clash(fault, table, rules):
            yield f"faults[{index}]", reason


def _clash(fault: AnyFault, table: TableSpec, rules: Mapping[str, Rule]) -> str | None:
    """How a fault would destroy the evidence for another."""
    if fault.by is not None and fault.by not in rules:
        return unknown("column", fault.by, rules)
    if fault.rows_added(1) and not table.unique:
        return "Nothing tells an agent that rows repeat: give the table `unique`."
    if isinstance(fault, Conflicts) and sum(isinstance(each, Conflicts) for each in table.faults) > 1:
        return "A second `conflicts` could outrank the row that holds the truth. Give one a larger share."
    sources = {name for rule in rules.values() for name in rule.sources()}
    repeats = any(each.rows_added(1) for each in table.faults)
    for name in fault.destroys(rules):
        rule = rules[name]
        if name in sources:
            return f"It would destroy {name!r}, by which an agent knows the source of a row."
        dropped = "drop_row" in (rule.if_missing, rule.if_invalid) and not is_derivable(name, rules)
        if repeats and any(name in key for key in table.unique[:1]) and not dropped:
            return f"It would destroy {name!r}, by which an agent knows that rows repeat."
    return None
