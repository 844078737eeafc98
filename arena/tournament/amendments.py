"""Rejudging. An amendment is laid over the drops and results, which stay as they were first recorded."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.drops.truth import SURPLUS
from arena.tournament.plan import Slot
from arena.tournament.standings import EpisodeResult
from arena.wire.errors import ArenaError, unknown
from arena.wire.hosting import AmendmentSpec
from arena.wire.records import DropRecord, TableRecord, canonical


class Amendment(Struct, frozen=True):
    """`results` are those of a corrected drop, graded again."""

    spec: AmendmentSpec
    at: float
    results: tuple[EpisodeResult, ...] = ()

    @property
    def slot(self) -> Slot:
        return self.spec.round, self.spec.drop


def amended(results: Iterable[EpisodeResult], amendments: Iterable[Amendment]) -> list[EpisodeResult]:
    """Each episode's latest result."""
    layers = (results, *(each.results for each in amendments))
    return list({each.episode: each for layer in layers for each in layer}.values())


def corrected(record: DropRecord, slot: Slot, amendments: Sequence[Amendment]) -> DropRecord:
    """A drop with every correction to its truth. Raises `ArenaError` for one that does not fit it."""
    for each in amendments:
        if each.slot == slot and each.spec.kind == "correct_truth":
            table = _table_meant(record, each.spec.table)
            mended = _with_truth(table, each.spec)
            record = replace(record, tables=[mended if other is table else other for other in record.tables])
    return record


def _table_meant(record: DropRecord, name: str | None) -> TableRecord:
    tables = {table.name: table for table in record.tables}
    if name is None and len(tables) > 1:
        raise ArenaError(f"This drop has several tables. Name one: {', '.join(tables)}.")
    if name is not None and name not in tables:
        raise ArenaError(unknown("table", name, tables))
    return record.tables[0] if name is None else tables[name]


def _with_truth(table: TableRecord, spec: AmendmentSpec) -> TableRecord:
    truths = {column.name: list(column.truth) for column in table.columns}
    copies: dict[int, list[int]] = {}
    for row, origin in enumerate(table.origin):
        copies.setdefault(origin, []).append(row)
    for row, column, value in spec.cells:
        if column not in truths:
            raise ArenaError(unknown("column", column, truths))
        if not 0 <= row < len(table.origin):
            raise ArenaError(f"There is no row {row}: ids run from 0 to {len(table.origin) - 1}.")
        if table.origin[row] == SURPLUS:
            raise ArenaError(f"Row {row} should be dropped, so its cells have no truth to correct.")
        for copy in copies[table.origin[row]]:
            truths[column][copy] = value
    mended = replace(table, columns=[replace(each, truth=truths[each.name]) for each in table.columns])
    if canonical(mended) == canonical(table):
        raise ArenaError("The truth already holds those values.", "CONFLICT")
    return mended
