"""All that ties a table's cells to each other and to other tables."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

import numpy as np

from arena.agents.evidence.fields import Floats
from arena.agents.statistician import formulas, references
from arena.agents.statistician.arrays import Tally, combined, paired
from arena.agents.statistician.beliefs import BY_ITS_GROUP, Clue
from arena.agents.statistician.columns import ColumnModel
from arena.agents.statistician.dependencies import GroupClue, find_dependencies
from arena.agents.statistician.formulas import NO_RECORD, Operand
from arena.agents.statistician.series import SeriesClue, SeriesModel
from arena.agents.statistician.values import EMPTY
from arena.table.column import Indexes
from arena.wire.brief import TableBrief

# The columns of each table that is already reconciled, by the table's name.
Reconciled = Mapping[str, Sequence[ColumnModel]]


class Relations:
    """Found once from the columns' beliefs, and then asked for clues as those beliefs improve."""

    def __init__(self, brief: TableBrief, columns: Sequence[ColumnModel], reconciled: Reconciled) -> None:
        self._brief, self._columns = brief, columns
        self._named = {column.name: column for column in columns}
        self._dependencies = {}
        for column in columns:
            others = [other for other in columns if other is not column]
            self._dependencies[column] = find_dependencies(column, others)
        self._lookups: list[references.Lookup] = []
        borrowed = list(self._previous_records())
        for column in columns:
            table, key = column.values.rule.references or ("", "")
            if table in reconciled:
                borrowed += self._refer(column, reconciled[table], key)
        own = [Operand(column, np.arange(len(column.belief.best))) for column in columns]
        self._equations = formulas.find_equations(own, borrowed, list(formulas.told_equations(own)))
        self._series: SeriesModel | None = None

    def refresh(self) -> None:
        """Fit the series anew, if the table has any."""
        series = self._brief.observed and self._brief.observed.series
        if series:
            within = [self._named[name] for name in series.within]
            self._series = SeriesModel(self._named[series.along], within, self._columns)

    def clues(self, column: ColumnModel) -> dict[Hashable, Clue]:
        """What the relations say of a column, each under a name for `Belief.without`."""
        clues: dict[Hashable, Clue] = {}
        if self._series and (clue := self._series.clue(column)):
            clues[SeriesClue] = clue
        elif self._dependencies[column]:
            clues[BY_ITS_GROUP] = GroupClue(column, self._dependencies[column])
        for lookup in self._lookups:
            if lookup.target is column:
                clues[frozenset((lookup.given, column))] = lookup.clue()
        for equation in self._equations:
            for place, operand in enumerate(equation.operands):
                if operand.column is column:
                    clues[equation, operand] = formulas.EquationClue(equation, place)
        return clues

    def suspicion(self, column: ColumnModel) -> Floats:
        """For each record, the chance that its likeliest value is wrong however many sources report it."""
        return self._series.runs_astray(column) if self._series else np.zeros(len(column.belief.best))

    def _refer(self, key: ColumnModel, theirs: Sequence[ColumnModel], name: str) -> Iterator[Operand]:
        """Note what the other table says, and give its numbers as operands."""
        [their_key] = [column for column in theirs if column.name == name]
        keys = key.values.codes(their_key.decided_cells())
        key.expect(keys)
        copies = []
        for other in theirs:
            for column in self._columns:
                if other is not their_key and column is not key and column.values.is_like(other.values):
                    copies.append((column, column.values.codes(other.decided_cells())))
        self._lookups += references.find_lookups(key, keys, copies)
        records = _records_with(keys, key.belief.best)
        for other in theirs:
            if other.values.is_number:
                yield Operand(other, records)

    def _previous_records(self) -> Iterator[Operand]:
        """Where a key counts the records off, each number of the record before: a balance builds on it."""
        for key in self._brief.unique:
            counter = self._named[key[-1]] if key else None
            if counter is None or counter.values.rule.type != "integer":
                continue
            best = counter.belief.best
            groups = combined(np.ones_like(best), *(self._named[name].belief.best for name in key[:-1]))
            before = counter.values.codes_of_numbers(counter.values.numbers[best] - 1)
            records = _records_with(paired(groups, best), paired(groups, before) * (before != EMPTY))
            for column in self._columns:
                if column.values.is_number and column is not counter:
                    yield Operand(column, records)


def _records_with(keys: Indexes, wanted: Indexes) -> Indexes:
    """For each wanted key, the one record that has it, or `NO_RECORD`."""
    holders = Tally(keys, np.ones(len(keys))).of(wanted)
    places = Tally(keys, np.arange(len(keys), dtype=np.float64)).of(wanted).astype(np.intp)
    return np.where((holders == 1) & (wanted != EMPTY), places, NO_RECORD)
