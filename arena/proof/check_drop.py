"""The proof for one drop."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from arena.checks.words import as_json
from arena.drops.deal import Dealing
from arena.drops.drop import Drop
from arena.drops.evidence import Evidence
from arena.drops.truth import LOST, SURPLUS
from arena.proof.solver import Named, Play, Rows, derive
from arena.referee.grading import grade
from arena.table.table import Table, Tables
from arena.wire.cells import Cell, by_value
from arena.wire.errors import ArenaError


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


def prove_drop(dealing: Dealing) -> tuple[list[Failure], int]:
    """What stands in the way of solving a generated drop, and how many steps the solution took."""
    drop, play = dealing.drop, Play(dealing.drop)
    failures = [*truth_failures(drop), *_broken_words(dealing)]
    try:
        dirty = play.read()
        play.repair(dirty, derive(drop.brief, dirty, dealing.rules, _named(dealing)))
    except ArenaError as error:
        return [*failures, Failure(drop.seed, error.message)], play.episode.step_count
    position = play.episode.position
    if position.grade.score != 1:
        failures += _errors(dealing, position.tables)
    return failures, play.episode.step_count


def _named(dealing: Dealing) -> Named:
    """The evidence for each column, without the rows: the checker has to find those as an agent does."""
    named: dict[str, dict[str, set[Evidence]]] = defaultdict(lambda: defaultdict(set))
    for clue in dealing.clues:
        named[clue.table][clue.column].add(clue.mark.evidence)
    return named


def _broken_words(dealing: Dealing) -> Iterator[Failure]:
    """No check holds the truth to the rules that are told only in words, so this does."""
    drop = dealing.drop
    named: Named = {
        table: {rule.name: ["null_marks", "case", *(rule.derivation() or ())[:1]] for rule in rules}
        for table, rules in dealing.rules.items()
    }
    clean: Rows = {name: _rows(table) for name, table in drop.clean_tables().items()}
    for table, rows in derive(drop.brief, clean, dealing.rules, named).items():
        for row_id, row in rows.items():
            for column, told in row.items():
                if by_value(told) != by_value(true := clean[table][row_id][column]):
                    message = f"The truth is {as_json(true)}, but the brief's rules make it {as_json(told)}."
                    yield Failure(drop.seed, message, table, column, row_id)


def _errors(dealing: Dealing, tables: Tables) -> Iterator[Failure]:
    drop = dealing.drop
    for name, truth in drop.truths.items():
        table = tables[name]
        best = truth.survivors(table).best
        graded = set(best.tolist())
        for column, coded in table.columns.items():
            shown, derived, true = (
                c.cells() for c in (drop.tables[name].columns[column], coded, truth.columns[column])
            )
            for row in graded.intersection(table.select(truth.wrong(column, coded)).tolist()):
                fault, evidence = _marks(dealing, name, column, row)
                message = (
                    f"{as_json(shown[row])} should be {as_json(true[row])}, "
                    f"but the evidence ({evidence}) gives {as_json(derived[row])}."
                )
                yield Failure(drop.seed, message, name, column, row, fault)
        for row in sorted(set(table.rows.tolist()) - graded):
            fault = _marks(dealing, name, None, row)[0] if truth.origin[row] == SURPLUS else "duplicates"
            yield Failure(drop.seed, "It should be gone, and nothing shows that.", name, None, row, fault)
        for row in drop.clean_tables()[name].rows.tolist():
            if best[truth.origin[row]] == LOST:
                yield Failure(drop.seed, "It is real, but the brief says to drop it.", name, None, row)


def _marks(dealing: Dealing, table: str, column: str | None, row: int) -> tuple[str, str]:
    """The families of the faults on a cell or a row, and the evidence that they name."""
    here = (clue for clue in dealing.clues if clue.table == table and column in (None, clue.column))
    marks = [clue.mark for clue in here if row in clue.rows]
    families, evidence = (dict.fromkeys(getattr(m, key) for m in marks) for key in ("family", "evidence"))
    return " + ".join(families) or "none", ", ".join(evidence) or "of other rows' faults"


def _rows(table: Table) -> dict[int, dict[str, Cell]]:
    cells = zip(*map(table.cells, table.columns), strict=True)
    return {
        row_id: dict(zip(table.columns, row, strict=True))
        for row_id, row in zip(table.rows.tolist(), cells, strict=True)
    }
