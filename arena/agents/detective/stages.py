"""Running a finder of evidence as a stage: within the brief, and on the agent's copy of the table."""

from collections import defaultdict
from collections.abc import Iterable

from arena.agents.evidence import Context, Field, Finder, Proposal, TableFinder, propose
from arena.agents.rules.cell_repair import Mender
from arena.agents.rules.columns import map_values, mender_of
from arena.agents.rules.planner import Rehearsal
from arena.agents.rules.stages import Scope
from arena.table.column import Column
from arena.wire.brief import ColumnRule, TableBrief
from arena.wire.cells import Cell


class EvidenceStage:
    """Applies the proposals that reach the rehearsal's `least_confidence`."""

    def __init__(self, finder: Finder | TableFinder) -> None:
        self.name, self.reason = finder.name, finder.reason
        self.per_column = isinstance(finder, Finder)
        self.remembers = finder.remembers if isinstance(finder, Finder) else 0
        self._finder = finder
        self._is_style = isinstance(finder, Finder) and finder.style
        self._finds_typos = isinstance(finder, Finder) and finder.typos

    def run(self, rehearsal: Rehearsal, scope: Scope) -> list[Proposal]:
        table = scope.table
        fields = fields_in(rehearsal, table)
        context = Context(list(fields.values()), rehearsal.typos[table.name], scope.memory)
        by_column: dict[str, list[Proposal]] = defaultdict(list)
        for proposal in propose(self._finder, context, scope.column):
            by_column[proposal.column].append(proposal)
        allowed: list[Proposal] = []
        for column, proposals in by_column.items():
            if not _is_silent(table):
                mender = mender_of(rehearsal, table.name, table.rule(column))
                proposals = [each for each in proposals if self._may_make(each, fields[column], mender)]
            sure = [each for each in proposals if each.confidence >= rehearsal.least_confidence]
            _apply(rehearsal, table.name, fields[column], sure)
            if self._finds_typos:
                rehearsal.typos[table.name] += sum(len(each.rows) for each in sure)
            allowed += proposals
        return allowed

    def _may_make(self, proposal: Proposal, field: Field, mender: Mender) -> bool:
        """A brief with rules has the last word: it allows the styles and the gaps that it does not forbid."""
        row = proposal.rows[0]
        old = field.values[int(field.held[row])]
        if self._is_style:
            return not mender.keeps(mender.mend(old)) and mender.keeps(proposal.value)
        if self._finds_typos and old in (mender.rule.allowed or ()):
            return False
        is_optional_gap = field.blank[row] and not field.is_lost[row]
        return not (self.per_column and is_optional_gap)


def fields_in(rehearsal: Rehearsal, table: TableBrief) -> dict[str, Field]:
    """The remaining rows of each column, as evidence."""
    copy = rehearsal.tables[table.name]

    def field_of(rule: ColumnRule) -> Field:
        column = copy.columns[rule.name]
        return Field(
            rule.name,
            Column(column.values, column.codes[copy.rows]),
            required=bool(rule.required or rule.if_missing),
            is_invalid=mender_of(rehearsal, table.name, rule).is_invalid,
        )

    # Rows are only ever dropped, so their number tells which of them remain.
    return {
        rule.name: copy.columns[rule.name].memo(("field", len(copy)), field_of, rule)
        for rule in table.columns
    }


def set_cells(rehearsal: Rehearsal, table: str, cells: Iterable[tuple[int, str, Cell]]) -> None:
    """Set cells that are given by their place among the remaining rows."""
    ids = rehearsal.tables[table].rows
    rehearsal.set_cells(table, ((int(ids[place]), column, value) for place, column, value in cells))


def _apply(rehearsal: Rehearsal, table: str, field: Field, proposals: list[Proposal]) -> None:
    """Map the values that change in all their rows, and set the other cells."""
    pairs: list[tuple[Cell, Cell]] = []
    cells: list[tuple[int, str, Cell]] = []
    for proposal in proposals:
        place = int(field.held[proposal.rows[0]])
        if len(proposal.rows) == field.counts[place]:
            pairs.append((field.values[place], proposal.value))
        else:
            cells += [(row, field.name, proposal.value) for row in proposal.rows]
    map_values(rehearsal, table, field.name, pairs)
    set_cells(rehearsal, table, cells)


def _is_silent(table: TableBrief) -> bool:
    return all(rule == ColumnRule(name=rule.name, description=rule.description) for rule in table.columns)
