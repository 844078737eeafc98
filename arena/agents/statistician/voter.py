"""The plain way to reconcile sources, against which to measure the statistician's."""

from collections.abc import Sequence

import numpy as np

from arena.agents.rules import Rules
from arena.agents.rules.planner import Rehearsal
from arena.agents.statistician.arrays import Tally, paired, ranks
from arena.agents.statistician.linking import link
from arena.agents.statistician.merging import awaits_merging, keep_one_row_each
from arena.agents.statistician.values import EMPTY, Values
from arena.table.column import Column, Indexes, picked
from arena.wire.brief import TableBrief


class Voter(Rules):
    """Links records and takes the commonest report of each cell. It is `rules` where there are no sources."""

    def _repair(self, rehearsal: Rehearsal, tables: Sequence[TableBrief]) -> None:
        super()._repair(rehearsal, [table for table in tables if not table.observed])
        for table in tables:
            if awaits_merging(rehearsal, table):
                _merge_by_vote(rehearsal, table)


def _merge_by_vote(rehearsal: Rehearsal, brief: TableBrief) -> None:
    assert brief.observed
    table = rehearsal.tables[brief.name]
    columns = []
    for rule in brief.graded():
        column = Column.of(table.cells(rule.name))
        values = Values(rule, rehearsal.brief, column.values)
        columns.append((values, values.codes(column.values)[column.codes]))
    records = link(columns, Column.of(table.cells(brief.observed.source)).codes, keys=[])
    decided = {values.rule.name: picked(values.cells, _winners(records, codes)) for values, codes in columns}
    keep_one_row_each(rehearsal, brief, records, decided)


def _winners(records: Indexes, codes: Indexes) -> list[int]:
    """Each record's commonest code. A gap has no vote, and a tie goes to the first row."""
    ballots = paired(records, codes)
    votes = Tally(ballots, (codes != EMPTY).astype(np.float64)).of(ballots)
    rows = np.flatnonzero(ranks(records, votes) == 0)
    winners: list[int] = codes[rows[np.argsort(records[rows])]].tolist()
    return winners
