"""The proof for one expert drop: its truth is sound, its ceiling can be played, and nothing leaks."""

import math

from arena.drops.drop import Drop
from arena.proof.check_drop import Failure, truth_failures
from arena.proof.leaks import leaks
from arena.proof.solver import Playthrough, Rows
from arena.wire.errors import ArenaError


def prove_expert_drop(drop: Drop) -> tuple[list[Failure], int]:
    """What is wrong with the drop, and how many steps it took to read it and to play its ceiling."""
    failures = list(truth_failures(drop))
    failures += [Failure(drop.seed, leak.message, leak.table, leak.column) for leak in leaks(drop)]
    play = Playthrough(drop)
    try:
        play.repair(play.read(), ceiling_rows(drop))
    except ArenaError as error:
        return [*failures, Failure(drop.seed, error.message)], play.episode.step_count
    score = play.episode.position.grade.score
    if drop.ceiling is None or not math.isclose(score, drop.ceiling, abs_tol=1e-9):
        failures.append(Failure(drop.seed, f"The ceiling is given as {drop.ceiling}, but scores {score}."))
    return failures, play.episode.step_count


def ceiling_rows(drop: Drop) -> Rows:
    """One row for each record: its true values where evidence of them survives, and nulls elsewhere."""
    tables = {}
    for name, table in drop.clean_tables().items():
        truth = drop.truths[name]
        rows = [dict(zip(table.columns, row[1:], strict=True)) for row in table.read(table.rows)]
        row_of = dict(zip(truth.origin[table.rows].tolist(), rows, strict=True))
        for column, records in (truth.unrecoverable or {}).items():
            for record in records:
                row_of[record][column] = None
        tables[name] = dict(zip(table.rows.tolist(), rows, strict=True))
    return tables
