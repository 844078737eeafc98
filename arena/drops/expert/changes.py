"""Choosing the entries of packs for a column, and working out what they do to it."""

import re

import numpy as np
from msgspec import Struct

from arena.checks.equality import is_numeric
from arena.drops.expert.reports import Edit, ReportedColumn, Reports, differ, tidied
from arena.drops.random_stream import Stream
from arena.drops.tasks.packs import Change, Pack
from arena.drops.tasks.spec import ColumnSpec
from arena.table.column import Column, Indexes, Mask
from arena.table.sql import evaluate
from arena.wire.cells import Cell, is_number
from arena.wire.errors import ArenaError, one_line

_SAMPLED_VALUES = 101
# Longer text is prose. Habits leave it alone, which keeps every built-in entry within SQL's budget.
_LONGEST_TEXT = 200
# An expression with none of these words depends on the cell alone.
_BEYOND_THE_CELL = re.compile(
    r"\b(other|position|entered|over|select|_row|rowid|oid|_rowid_)\b", re.IGNORECASE
)


class Step(Struct, frozen=True):
    """One entry of a pack, with its parameters drawn and, if it needs one, its `other` column."""

    name: str
    change: Change
    parameters: dict[str, Cell]
    other: ReportedColumn | None


def draw_step(
    packs: tuple[Pack, ...], reports: Reports, column: ReportedColumn, stream: Stream
) -> Step | None:
    """An entry that fits the column. Each pack that has one is as likely as another, whatever its size."""
    offers = [names for pack in packs if (names := _fitting(pack, column.spec))]
    if not offers:
        return None
    name, change = stream.choice(stream.choice(offers))
    other = None
    if change.other is not None:
        others = [each for each in reports.columns.values() if _can_be_other(each.spec, column.spec, change)]
        if not others:
            return None
        other = stream.choice(others)
    parameters = {key: stream.choice(options) for key, options in change.parameters.items()}
    return Step(name, change, parameters | _from_column(reports.world[column.spec.name], stream), other)


def _fitting(pack: Pack, spec: ColumnSpec) -> list[tuple[str, Change]]:
    """Each entry that fits, as many times as its weight."""
    kinds = spec.all_kinds()
    found = []
    for name, change in pack.changes.items():
        if kinds.intersection(change.fits):
            found += [(name, change)] * change.weight
    return found


def _can_be_other(other: ColumnSpec, spec: ColumnSpec, change: Change) -> bool:
    """If both columns change, they must be of one type, and share a kind that the entry names."""
    kinds = other.all_kinds().intersection(change.other or ())
    if change.other_sql is not None:
        kinds &= spec.all_kinds() if is_numeric(other) == is_numeric(spec) else set()
    return other is not spec and not other.withheld and bool(kinds)


def _from_column(values: list[Cell], stream: Stream) -> dict[str, Cell]:
    """`sample` is one of the column's true values, and `spread` about their interquartile range."""
    sample = [cell for cell in stream.choices(values, _SAMPLED_VALUES) if cell is not None]
    numbers = sorted(cell for cell in sample if is_number(cell))
    spread = numbers[len(numbers) * 3 // 4] - numbers[len(numbers) // 4] if numbers else 0
    return {"sample": sample[0] if sample else None, "spread": spread or 1}


def edits_of(steps: list[Step], reports: Reports, column: ReportedColumn, rows: Indexes) -> list[Edit]:
    """What the steps, one after another, would do to `rows`. Only the last may have an `other` column.

    Raises `ArenaError`, naming the entry, if one of its expressions fails.
    """
    cells: list[Cell] = column.shown[rows].tolist()
    reversible = np.ones(len(rows), np.bool_)
    edits = []
    for step in steps:
        places = [at for at, cell in enumerate(cells) if _takes(step, column, cell, rows[at])]
        if not places:
            return []
        taken = rows[places]
        new, others, undoes = _outcome(step, reports, column, taken, [cells[at] for at in places])
        reversible[places] &= undoes
        if step.other is not None and others is not None:
            edits.append(reports.edit(step.other, taken, others, reversible[places]))
        for at, cell in zip(places, new, strict=True):
            cells[at] = cell
    return [reports.edit(column, rows, cells, reversible), *edits]


def _outcome(
    step: Step, reports: Reports, column: ReportedColumn, rows: Indexes, cells: list[Cell]
) -> tuple[list[Cell], list[Cell] | None, Mask]:
    """The new cells; those of `other`, if it changes too; and where the old ones can be worked out again."""
    before = {
        "value": cells,
        "entered": reports.entered[rows].tolist(),
        "position": list(range(1, len(rows) + 1)),
    }
    others = None
    if step.other is not None:
        before["other"] = step.other.shown[rows].tolist()
    after = before | {"value": _run(step, step.change.sql, before, column)}
    if step.other is not None and step.change.other_sql is not None:
        others = after["other"] = _run(step, step.change.other_sql, before, step.other)
    undone = after["value"] if step.change.undo is None else _run(step, step.change.undo, after, column)
    return after["value"], others, ~differ(column.spec, undone, cells)


def _takes(step: Step, column: ReportedColumn, cell: Cell, row: int) -> bool:
    """SQLite would take text for a number, so a number that has become text is changed no further."""
    if cell is None:
        return step.change.sees_gaps
    if isinstance(cell, str) and len(cell) > _LONGEST_TEXT:
        return False
    if step.other is not None and not _is_of_its_type(step.other.shown[row], step.other.spec):
        return False
    return _is_of_its_type(cell, column.spec)


def _is_of_its_type(cell: Cell, spec: ColumnSpec) -> bool:
    return cell is not None and is_number(cell) == is_numeric(spec)


def _run(step: Step, expression: str, inputs: dict[str, list[Cell]], column: ReportedColumn) -> list[Cell]:
    parameters = step.parameters | {"size": len(inputs["value"])}
    try:
        if _BEYOND_THE_CELL.search(expression):
            return tidied(evaluate(expression, inputs, parameters), column.spec)
        distinct = Column.of(inputs["value"])
        results = tidied(evaluate(expression, {"value": distinct.values}, parameters), column.spec)
        return Column.of(results, distinct.codes).cells()
    except ArenaError as error:
        raise ArenaError(
            f"The pack entry changes.{one_line(step.name)} fails on {column.spec.name!r}: {error.message}"
        ) from None
