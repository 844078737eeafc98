"""A user's table while steps run on it. Each step gives its changes, before any verdict on them."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

import msgspec
from msgspec.structs import replace

from arena.agents.detective import Detective
from arena.agents.evidence import Memory, Proposal
from arena.agents.rules.planner import Rehearsal
from arena.agents.rules.stages import Scope
from arena.checks.formula import formula_of
from arena.cleaning.changes import SAFE, Change, Edit, differences
from arena.cleaning.recipes import Rule, Step, in_words
from arena.drops.deal import deal
from arena.drops.importing import task_from_dirty
from arena.drops.tasks.spec import MAX_ROWS, Sheet
from arena.drops.text_values import text_in
from arena.episode.edits import change_of
from arena.episode.profiles import NATIVE
from arena.episode.state import Episode, Position, begin
from arena.table.files import Grid
from arena.table.table import Table, apply
from arena.wire import operations as op
from arena.wire.brief import ColumnRule, Locale
from arena.wire.errors import ArenaError, BadAction, unknown

STAGES = {stage.name: stage for stage in Detective.stages}
# An agent that is short of steps falls back on single cells, which no recipe can use again.
_MORE_STEPS = 2
# A proposal that is less sure than this is not worth a reader's time.
_WORTH_ASKING = 0.25
# The owner's rules are taken for right, but reading a damaged value by them is still a guess.
_BY_THE_RULES = 0.95
_EXAMPLES = 30


def episode_on(
    grid: Grid, rules: Sequence[ColumnRule], locale: Locale, max_steps: int | None = None
) -> Episode:
    """An episode with no truth and no rule but `rules`. Raises `ArenaError` if the table is empty or huge."""
    if not 1 <= len(grid.rows) <= MAX_ROWS:
        raise ArenaError(
            f"A table to clean has from 1 to {MAX_ROWS:,} rows, and this has {len(grid.rows):,}."
        )
    given = {rule.name: _within(rule, grid.columns) for rule in rules}
    own = [given.get(name, ColumnRule(name=name)) for name in grid.columns]
    task = task_from_dirty("table", Sheet(grid.columns, [list(row) for row in grid.rows]), own)
    task = replace(task, locale=locale, max_steps=max_steps or _MORE_STEPS * task.max_steps)
    return begin(deal(task, 0), NATIVE, "checks")


def _within(rule: ColumnRule, columns: Sequence[str]) -> ColumnRule:
    """The rule, less what it says of other tables and of columns that are not here."""
    formula = formula_of(rule)
    return replace(
        rule,
        references=None,
        determined_by=rule.determined_by if set(rule.determined_by) <= set(columns) else (),
        not_before=rule.not_before if rule.not_before in columns else None,
        formula=rule.formula if formula and set(formula.inputs) <= set(columns) else None,
    )


class Workspace:
    """The table of an episode that has not been played. Rules look at its `columns` and at no others.

    No verdict reaches this copy, so deciding on one change never brings up another that nobody has seen.
    """

    def __init__(self, episode: Episode, columns: Collection[str]) -> None:
        drop = episode.drop
        [brief] = drop.brief.tables
        self.brief = replace(brief, columns=tuple(rule for rule in brief.columns if rule.name in columns))
        self._episode = episode
        self._rehearsal = Rehearsal(drop.brief, drop.tables, whole=True, least_confidence=SAFE)

    @property
    def table(self) -> Table:
        return self._rehearsal.tables[self.brief.name]

    def run(self, step: Step) -> tuple[list[Change], int]:
        """The step's changes, and how many cells it could not read. Raises `BadAction` if it is refused."""
        if isinstance(step.do, Rule):
            return self._run_rule(step.do), 0
        before, tables = self.table, self._rehearsal.tables
        episode = replace(self._episode, position=Position(self._episode.drop, tables))
        outcome = change_of(episode, [step.do])
        self._rehearsal.tables = apply(tables, outcome.effects)
        reason = step.reason or f"The step is {in_words(step)}, and its author gave no reason"
        is_of_whole_rows = isinstance(step.do, op.RemoveDuplicates) and step.do.columns is None
        twins = _twins(before, self.table) if is_of_whole_rows else {}
        changes = []
        for row, edits in differences(before, self.table).items():
            evidence = step.evidence or "None was given"
            if row in twins:
                evidence = f"Every cell is the same as in row {twins[row] + 1}"
            changes.append(
                Change(
                    row=row, edits=tuple(edits), reason=reason, evidence=evidence, confidence=step.confidence
                )
            )
        return changes, outcome.unreadable

    def memory(self, rule: Rule, changes: Sequence[Change]) -> Memory:
        """What a rule should know on the next table: its repairs here, and the values that it left alone."""
        repairs = sum(change.is_safe for change in changes)
        if rule.column is None:
            return Memory(repairs)
        doubted = {edit.before for change in changes for edit in change.edits}
        tally = sorted(self.table.tally(rule.column), key=lambda each: -each[1])
        values: dict[str, int] = {}
        for value, rows in tally[: STAGES[rule.name].remembers]:
            if isinstance(value, str) and value not in doubted and (rows > 1 or len(values) < _EXAMPLES):
                values[value] = rows
        return Memory(repairs, values)

    def _run_rule(self, rule: Rule) -> list[Change]:
        if rule.name not in STAGES:
            raise BadAction(unknown("rule", rule.name, STAGES))
        stage, before = STAGES[rule.name], self.table
        if stage.per_column == (rule.column is None):
            raise BadAction(f"This rule takes {'a' if stage.per_column else 'no'} `column`.")
        if rule.column is not None and all(each.name != rule.column for each in self.brief.columns):
            raise BadAction(unknown("column", rule.column, [each.name for each in self.brief.columns]))
        proposals = stage.run(self._rehearsal, Scope(self.brief, rule.column, rule.memory))
        if proposals:
            return _proposed(proposals, before, stage.reason)
        return [
            Change(
                row=row,
                edits=tuple(edits),
                reason=stage.reason,
                evidence=self._rules_in_words([edit.column for edit in edits]),
                confidence=_BY_THE_RULES,
            )
            for row, edits in differences(before, self.table).items()
        ]

    def _rules_in_words(self, columns: Sequence[str]) -> str:
        """The rules of the columns that were edited or, for a dropped row, those that drop rows."""
        rules = [self.brief.rule(name) for name in columns]
        if not rules:
            rules = [rule for rule in self.brief.columns if "drop_row" in (rule.if_invalid, rule.if_missing)]
        return "; ".join(map(_rule_in_words, rules))


def _rule_in_words(rule: ColumnRule) -> str:
    terms = msgspec.to_builtins(replace(rule, description=""))
    name = terms.pop("name")
    words = ", ".join(f"{key} = {msgspec.json.encode(value).decode()[:60]}" for key, value in terms.items())
    return f"{name} has the rule {words}" if words else f"{name} is named in another column's rule"


def _proposed(proposals: Sequence[Proposal], table: Table, reason: str) -> list[Change]:
    """One change for a row's safe proposals, and one for its doubtful ones."""
    by_row: dict[tuple[int, bool], list[Proposal]] = defaultdict(list)
    for proposal in proposals:
        if proposal.confidence >= _WORTH_ASKING:
            for place in proposal.rows:
                by_row[int(table.rows[place]), proposal.confidence >= SAFE].append(proposal)
    changes = []
    for (row, _), own in sorted(by_row.items()):
        edits = []
        for proposal in own:
            column = table.columns[proposal.column]
            edits.append(
                Edit(proposal.column, text_in(column.values[column.codes[row]]), text_in(proposal.value))
            )
        evidence = "; ".join(dict.fromkeys(proposal.evidence for proposal in own))
        # Rounded down, so that no suggestion shows the confidence of a safe change.
        confidence = min(0.99, math.floor(100 * min(proposal.confidence for proposal in own)) / 100)
        if any(edit.before != edit.after for edit in edits):
            changes.append(
                Change(row=row, edits=tuple(edits), reason=reason, evidence=evidence, confidence=confidence)
            )
    return changes


def _twins(before: Table, after: Table) -> dict[int, int]:
    """For each row, one with the same cells that remains."""
    groups = dict(zip(before.rows.tolist(), before.groups(before.columns, before.rows).tolist(), strict=True))
    remaining = {groups[row]: row for row in after.rows.tolist()}
    return {row: remaining[group] for row, group in groups.items() if group in remaining}
