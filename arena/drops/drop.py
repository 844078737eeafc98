"""A drop: dirty tables, a brief, and the hidden truth."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from msgspec import Raw

from arena.checks.report import Checklist, Report
from arena.drops.truth import COST_OF_A_GAP, AveragedTruth, Truth
from arena.table.column import BLOCK, Column, Indexes
from arena.table.memo import once
from arena.table.table import Table, Tables
from arena.wire.brief import Brief
from arena.wire.cells import Cell
from arena.wire.records import ColumnRecord, DropRecord, TableRecord, canonical, digest


class Drop:
    """Immutable, so that every episode on it shares its columns and all that was worked out for them."""

    def __init__(
        self,
        task: str,
        version: int,
        seed: int,
        max_steps: int,
        brief: Brief,
        tables: list[TableRecord],
        *,
        checks_only: bool = False,
        checklist: Checklist | None = None,
    ) -> None:
        """With `checks_only` nobody knows the truth: `truths` only repeats what was dealt.

        `checklist` is that of `brief`, if another drop has made it already.
        """
        self.checks_only = checks_only
        self.task = task
        self.version = version
        self.seed = seed
        self.max_steps = max_steps
        self.brief = brief
        self._checklist = checklist
        self.tables: Tables = {
            table.name: Table.of(table.name, {column.name: column.dirty for column in table.columns})
            for table in tables
        }
        self.truths: Mapping[str, Truth] = {table.name: self._truth(table) for table in tables}
        self.size = sum(len(table) * len(table.columns) for table in self.tables.values())
        told = checklist.canonical_brief if checklist else brief
        self.fingerprint = digest([told, max_steps, list(map(_encoded, tables))])

    @classmethod
    def from_record(cls, record: DropRecord) -> "Drop":
        drop = cls(
            record.task,
            record.version,
            int(record.seed, 16),
            record.max_steps,
            record.brief,
            record.tables,
            checks_only=record.checks_only,
        )
        # A later release may give the brief more fields. The drop is still the one that was dealt.
        drop.fingerprint = record.fingerprint
        return drop

    def __getstate__(self) -> dict[str, object]:
        """Checks cannot be pickled, so they are made and run again."""
        kept = {name: value for name, value in vars(self).items() if name not in ("checklist", "report")}
        return kept | {"_checklist": None}

    def record(self) -> DropRecord:
        return DropRecord(
            task=self.task,
            version=self.version,
            seed=f"{self.seed:032x}",
            fingerprint=self.fingerprint,
            max_steps=self.max_steps,
            brief=self.brief,
            tables=[self._table_record(name) for name in self.tables],
            checks_only=self.checks_only,
        )

    @once
    def checklist(self) -> Checklist:
        return self._checklist or Checklist(self.brief)

    @once
    def report(self) -> Report:
        """The checks on the tables as dealt."""
        return self.checklist.run(self.tables)

    def has_errors(self) -> bool:
        return any(
            truth.real_rows < len(self.tables[name])
            or any(truth.wrong(column, coded).any() for column, coded in self.tables[name].columns.items())
            for name, truth in self.truths.items()
        )

    def errors_by_family(self) -> Counter[str]:
        counts = (truth.errors_by_family(self.tables[name]) for name, truth in self.truths.items())
        return sum(counts, Counter())

    def cost(self, tables: Tables) -> float:
        """What stands between some state of the drop's tables and the truth, by its scoring version."""
        # Not `sum`, which rounds floats differently from Python 3.12 on.
        total: float = 0
        for name, truth in self.truths.items():
            total += truth.cost(tables[name])
        return total

    def cost_by_family(self) -> dict[str, float]:
        return sum_by_family(truth.cost_by_family(self.tables[name]) for name, truth in self.truths.items())

    def largest_family_share(self) -> float:
        return max(self.cost_by_family().values(), default=0) / (self.cost(self.tables) or 1)

    @once
    def ceiling(self) -> float | None:
        """In an expert task: the score for every value of which evidence survives, with the rest emptied."""
        found = [truth.unrecoverable for truth in self.truths.values() if truth.unrecoverable is not None]
        if not found:
            return None
        emptied = sum(len(rows) for columns in found for rows in columns.values())
        return max(0.0, 1 - COST_OF_A_GAP * emptied / (self.cost(self.tables) or 1))

    def clean_tables(self) -> Tables:
        """The truth as tables: one row for each real row."""
        return {name: Table(name, truth.columns, _one_of_each(truth)) for name, truth in self.truths.items()}

    def _truth(self, table: TableRecord) -> Truth:
        dealt = self.tables[table.name].columns
        columns = {
            each.name: dealt[each.name] if each.truth is each.dirty else Column.of(each.truth)
            for each in table.columns
        }
        kind = AveragedTruth if self.brief.scoring == 2 else Truth
        return kind(
            table.name,
            self.brief,
            columns,
            np.fromiter(table.origin, np.intp, len(table.origin)),
            table.faults,
            table.unrecoverable,
        )

    def _table_record(self, name: str) -> TableRecord:
        truth = self.truths[name]
        columns = [
            ColumnRecord(column, coded.cells(), truth.columns[column].cells())
            for column, coded in self.tables[name].columns.items()
        ]
        return TableRecord(name, columns, truth.origin.tolist(), list(truth.faults), truth.unrecoverable)


def sum_by_family(parts: Iterable[Mapping[str, float]]) -> dict[str, float]:
    total: dict[str, float] = {}
    for part in parts:
        for family, cost in part.items():
            total[family] = total.get(family, 0) + cost
    return total


def _encoded(table: TableRecord) -> list[Raw]:
    return [Raw(_in_blocks(column.dirty)) for column in table.columns]


def _in_blocks(cells: list[Cell]) -> bytes:
    """`canonical`, but other threads get a turn in between."""
    if len(cells) <= BLOCK:
        return canonical(cells)
    blocks = [canonical(cells[start : start + BLOCK])[1:-1] for start in range(0, len(cells), BLOCK)]
    return b"[%b]" % b",".join(blocks)


def _one_of_each(truth: Truth) -> Indexes:
    origins, first = np.unique(truth.origin, return_index=True)
    return np.sort(first[origins >= 0])
