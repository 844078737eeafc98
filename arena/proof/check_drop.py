"""The proof for one drop."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.checks.words import as_json
from arena.drops.deal import DropWithRules
from arena.drops.drop import Drop
from arena.drops.truth import LOST, SURPLUS
from arena.proof.solver import Playthrough, Rows, derive
from arena.referee.grading import grade
from arena.table.table import Table, Tables
from arena.wire.cells import Cell, by_value
from arena.wire.errors import ArenaError
from arena.wire.records import FaultRecord


class Failure(Struct, frozen=True, omit_defaults=True):
    """One thing that a proof found, and as much as is known of where."""

    seed: int
    message: str
    table: str | None = None
    column: str | None = None
    row: int | None = None
    fault: str | None = None

    def __str__(self) -> str:
        places = ((name, getattr(self, name)) for name in ("seed", "table", "column", "row", "fault"))
        return ", ".join(f"{name} {at}" for name, at in places if at is not None) + f": {self.message}"


def truth_failures(drop: Drop) -> Iterator[Failure]:
    """The truth must pass every check, and score 1."""
    clean = drop.clean_tables()
    for check in drop.checklist.checks:
        if failing := check.failing(clean).tolist():
            message = f"The truth fails the check {check.id} in {len(failing)} of its rows."
            yield Failure(drop.seed, message, check.table, "+".join(check.columns) or None, failing[0])
    report = drop.checklist.run(clean)
    if report.under_floor or grade(drop, report).score != 1:
        yield Failure(drop.seed, "The truth does not score 1, or has fewer rows than the floor.")


def prove_drop(dealing: DropWithRules) -> tuple[list[Failure], int]:
    """What stands in the way of solving a generated drop, and how many steps the solution took."""
    drop, play = dealing.drop, Playthrough(dealing.drop)
    failures = [*truth_failures(drop), *_rules_broken_by_truth(dealing)]
    try:
        dirty = play.read()
        play.repair(dirty, derive(drop.brief, dirty, dealing.rules))
    except ArenaError as error:
        return [*failures, Failure(drop.seed, error.message)], play.episode.step_count
    position = play.episode.position
    if position.grade.score != 1:
        failures += _errors(drop, position.tables)
    return failures, play.episode.step_count


def _rules_broken_by_truth(dealing: DropWithRules) -> Iterator[Failure]:
    """No check holds the truth to the rules that are told only in words, so this does."""
    drop = dealing.drop
    # A habit is what a source did to the truth, so there is none to undo.
    rules = {table: [replace(rule, habits=()) for rule in each] for table, each in dealing.rules.items()}
    clean: Rows = {name: _rows(table) for name, table in drop.clean_tables().items()}
    for table, rows in derive(drop.brief, clean, rules).items():
        for row_id, row in rows.items():
            for column, told in row.items():
                if by_value(told) != by_value(true := clean[table][row_id][column]):
                    message = f"The truth is {as_json(true)}, but the brief's rules make it {as_json(told)}."
                    yield Failure(drop.seed, message, table, column, row_id)


def _errors(drop: Drop, tables: Tables) -> Iterator[Failure]:
    for name, truth in drop.truths.items():
        table = tables[name]
        best = truth.survivors(table).best
        graded = set(best.tolist())
        for column, coded in table.columns.items():
            shown, derived, true = (
                c.cells() for c in (drop.tables[name].columns[column], coded, truth.columns[column])
            )
            for row in graded.intersection(table.select(truth.wrong(column, coded)).tolist()):
                fault = _families(truth.faults, column, row)
                message = (
                    f"{as_json(shown[row])} should be {as_json(true[row])}, "
                    f"but the evidence gives {as_json(derived[row])}."
                )
                yield Failure(drop.seed, message, name, column, row, fault)
        for row in sorted(set(table.rows.tolist()) - graded):
            fault = _families(truth.faults, None, row) if truth.origin[row] == SURPLUS else "duplicates"
            yield Failure(drop.seed, "It should be gone, and nothing shows that.", name, None, row, fault)
        for row in drop.clean_tables()[name].rows.tolist():
            if best[truth.origin[row]] == LOST:
                yield Failure(drop.seed, "It is real, but the brief says to drop it.", name, None, row)


def _families(faults: Sequence[FaultRecord], column: str | None, row: int) -> str:
    """The families of the faults on a cell, or with no `column`, on a row."""
    families = [fault.family for fault in faults if column in (None, fault.column) and row in fault.rows]
    return " + ".join(dict.fromkeys(families)) or "none"


def _rows(table: Table) -> dict[int, dict[str, Cell]]:
    cells = zip(*map(table.cells, table.columns), strict=True)
    return {
        row_id: dict(zip(table.columns, row, strict=True))
        for row_id, row in zip(table.rows.tolist(), cells, strict=True)
    }
