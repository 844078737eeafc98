"""From the reports of several sources to one row for each record."""

from collections.abc import Sequence

import numpy as np

from arena.agents.evidence.fields import Floats
from arena.agents.rules.planner import Rehearsal
from arena.agents.statistician import scopes
from arena.agents.statistician.arrays import combined, totals
from arena.agents.statistician.columns import ColumnModel
from arena.agents.statistician.linking import link
from arena.agents.statistician.merging import awaits_merging, keep_one_row_each
from arena.agents.statistician.relations import Reconciled, Relations
from arena.agents.statistician.reports import Reports
from arena.agents.statistician.values import EMPTY, days_of
from arena.table.column import Column, Indexes, Mask
from arena.wire.brief import TableBrief

# How often trust is revised after each linking. The second linking sees the values with their habits undone.
_ROUNDS = (2, 2)
_MOST_CATEGORIES = 12
# Reports that are stale agree with each other, as copies do.
_STALE_TOGETHER = 0.3


def reconcile(rehearsal: Rehearsal) -> None:
    """In each table that has sources, leave each record one row, with the values of least expected cost."""
    reconciled: dict[str, Sequence[ColumnModel]] = {}
    for brief in rehearsal.brief.tables:
        if awaits_merging(rehearsal, brief):
            # NaN stands for what is unknown, and is meant to spread through the arithmetic.
            with np.errstate(all="ignore"):
                reconciled[brief.name] = _reconcile_table(rehearsal, brief, reconciled)


def _reconcile_table(rehearsal: Rehearsal, brief: TableBrief, reconciled: Reconciled) -> list[ColumnModel]:
    assert brief.observed
    table = rehearsal.tables[brief.name]
    columns = []
    for rule in brief.graded():
        is_changing = rule.name in brief.observed.changing
        columns.append(ColumnModel(rule, rehearsal.brief, Column.of(table.cells(rule.name)), is_changing))
    sources = Column.of(table.cells(brief.observed.source)).codes
    entered = np.array(list(map(days_of, table.cells(brief.observed.entered))))
    for rounds in _ROUNDS:
        reports = _link(brief, columns, sources, entered)
        for column in columns:
            column.start(reports)
        relations = Relations(brief, columns, reconciled)
        for _ in range(rounds):
            _revise(columns, reports, relations)
    _weigh(columns, reports, relations)
    decided = {column.name: column.decided_cells() for column in columns}
    keep_one_row_each(rehearsal, brief, reports.records, decided)
    return columns


def _link(brief: TableBrief, columns: Sequence[ColumnModel], sources: Indexes, entered: Floats) -> Reports:
    readings = {column.name: column.readings() for column in columns}
    keys = [combined(*(readings[name] for name in key)) for key in brief.unique if key]
    records = link([(column.values, readings[column.name]) for column in columns], sources, keys)
    categories: list[Mask] = []
    for codes in readings.values():
        common = scopes.categories(codes, _MOST_CATEGORIES)
        if 2 * np.count_nonzero(common) > len(codes):
            categories += common
    return Reports(sources, entered, records, categories)


def _revise(columns: Sequence[ColumnModel], reports: Reports, relations: Relations) -> None:
    _weigh(columns, reports, relations)
    doubted = [column.is_doubted() & (column.written != EMPTY) for column in columns]
    in_the_row = np.sum(doubted, axis=0)
    for column, own in zip(columns, doubted, strict=True):
        elsewhere = in_the_row - own
        others = [other for other in columns if other is not column]
        column.learn(others, [elsewhere > 1, elsewhere > 3], relations.suspicion(column))


def _weigh(columns: Sequence[ColumnModel], reports: Reports, relations: Relations) -> None:
    copying = _copying(columns, reports)
    relations.refresh()
    for column in columns:
        column.weigh(relations.clues(column), np.maximum(copying, _STALE_TOGETHER * column.is_changing))


def _copying(columns: Sequence[ColumnModel], reports: Reports) -> Floats:
    """For each two reports of a record, how often one's source has just the same fault as the other's."""
    one, other = reports.one, reports.other
    faults, shared = np.zeros(len(one)), np.zeros(len(one))
    for column in columns:
        is_fault = column.is_doubted()[one]
        faults += is_fault
        shared += is_fault & (column.written[one] == column.written[other])
    pairs = combined(reports.sources[one] + 1, reports.sources[other] + 1)
    return (totals(pairs, shared) / (totals(pairs, faults) + 5))[pairs]
