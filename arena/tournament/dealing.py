"""Dealing a tournament's drops, so that no two share a record of a fixed table."""

import secrets
from collections.abc import Sequence, Set

from msgspec.structs import replace

from arena.drops.deal import deal, deal_share, share_rows
from arena.drops.drop import Drop
from arena.drops.random_stream import SEED_BITS
from arena.drops.tasks.spec import Sheet, Task
from arena.tournament.rounds import limits_of
from arena.wire.cells import as_text
from arena.wire.errors import ArenaError
from arena.wire.hosting import RoundSpec
from arena.wire.records import DropRecord, digest


def deal_task(task: Task, rounds: Sequence[RoundSpec], used: Set[str]) -> list[DropRecord]:
    """One drop for each item of `rounds`, from a fresh secret seed.

    Of a fixed table, none holds a record whose digest is in `used`. Raises `ArenaError` if the rows run out.
    """
    wanted = [(secrets.randbits(SEED_BITS), spec.rows) for spec in rounds]
    if task.records is None:
        return [_limited(deal(task, *terms), spec) for terms, spec in zip(wanted, rounds, strict=True)]
    digests = record_digests(task.records)
    excluded = {row for row, each in enumerate(digests) if each in used}
    if len(rounds) > 1:
        excluded |= _later_copies(digests)
    try:
        shares = share_rows(task, wanted, excluded)
    except ArenaError as error:
        if not excluded:
            raise
        raise ArenaError(
            f"{error.message} That is without {len(excluded)} rows that earlier drops of the tournament or "
            "its series have taken, or that repeat another row."
        ) from None
    drops = []
    for (seed, _), spec, share in zip(wanted, rounds, shares, strict=True):
        drop = _limited(deal_share(task, seed, share), spec)
        drops.append(replace(drop, records=tuple(sorted({digests[row] for row in share}))))
    return drops


def record_digests(sheet: Sheet) -> list[str]:
    """A name for each row that depends on its cells alone, so it holds in another import of the table."""
    order = sorted(range(len(sheet.columns)), key=sheet.columns.__getitem__)
    return [digest([as_text(row[at]) for at in order])[:16] for row in sheet.rows]


def _later_copies(digests: Sequence[str]) -> set[int]:
    first_rows: dict[str, int] = {}
    return {row for row, each in enumerate(digests) if first_rows.setdefault(each, row) != row}


def _limited(drop: Drop, spec: RoundSpec) -> DropRecord:
    """The drop under a round's limits. They are part of what the agent sees, and so of the fingerprint."""
    record, words = drop.record(), limits_of(spec).in_words()
    if spec.max_steps is not None:
        words.append(f"The step budget is {spec.max_steps}. Reading and refused actions use steps too.")
    if not words:
        return record
    brief = replace(drop.brief, instructions=(*drop.brief.instructions, *words))
    return Drop(
        drop.task, drop.version, drop.seed, spec.max_steps or drop.max_steps, brief, record.tables
    ).record()
