"""Drops from a real table: its rows shared out, and its real errors recorded."""

from collections.abc import Container, Sequence
from itertools import islice

from arena.drops.tasks.spec import Pair
from arena.wire.cells import as_text
from arena.wire.errors import ArenaError
from arena.wire.records import ColumnRecord, FaultRecord, TableRecord

# Nobody recorded what kind of fault each real error is.
FAMILY = "imported"


def share_out(
    task: str, order: Sequence[int], wrong: Container[int], sizes: Sequence[int | None]
) -> list[list[int]]:
    """Disjoint, sorted sets of the shuffled rows, each with a `wrong` one. Unsized ones split the rest."""
    total = len(order)
    starters = list(islice((row for row in order if row in wrong), len(sizes)))
    if len(starters) < len(sizes):
        raise ArenaError(
            f"Task {task} has {len(starters)} rows with errors, too few for {len(sizes)} disjoint drops."
        )
    open_ended = sizes.count(None)
    spare = total - sum(size or 1 for size in sizes)
    if spare < 0:
        raise ArenaError(
            f"Task {task} has {total} rows, and its drops would need {total - spare} different ones."
        )
    extras = iter([1 + (spare + index) // open_ended for index in range(open_ended)])
    taken = set(starters)
    rest = (row for row in order if row not in taken)
    return [
        sorted([starter, *islice(rest, (size or next(extras)) - 1)])
        for starter, size in zip(starters, sizes, strict=True)
    ]


def record(name: str, pair: Pair, rows: Sequence[int]) -> TableRecord:
    columns = [
        ColumnRecord(
            column, [pair.dirty.rows[row][at] for row in rows], [pair.truth.rows[row][at] for row in rows]
        )
        for at, column in enumerate(pair.dirty.columns)
    ]
    faults = [
        FaultRecord(FAMILY, column.name, wrong) for column in columns if (wrong := _wrong_cells(column))
    ]
    return TableRecord(name, columns, list(range(len(rows))), faults)


def wrong_rows(pair: Pair) -> set[int]:
    rows = enumerate(zip(pair.dirty.rows, pair.truth.rows, strict=False))
    return {
        at for at, (one, other) in rows if one != other and [*map(as_text, one)] != [*map(as_text, other)]
    }


def _wrong_cells(column: ColumnRecord) -> list[int]:
    pairs = enumerate(zip(column.dirty, column.truth, strict=True))
    return [row for row, (dirty, truth) in pairs if as_text(dirty) != as_text(truth)]
