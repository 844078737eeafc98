"""Stages: the named parts of a repair, which an agent runs in order and a recipe runs again."""

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from arena.agents.evidence.proposals import Memory, Proposal
from arena.agents.rules.planner import Rehearsal
from arena.wire.brief import TableBrief


class Scope(Struct, frozen=True):
    """Where a stage runs: on one column or, if that is None, on the whole table."""

    table: TableBrief
    column: str | None = None
    memory: Memory = Memory()


class Stage(Protocol):
    """`remembers` is how many of a column's right values a recipe should keep for the stage."""

    name: str
    reason: str
    per_column: bool
    remembers: int

    def run(self, rehearsal: Rehearsal, scope: Scope) -> list[Proposal]:
        """Repair the rehearsal's copy, and return what was proposed, whether it was applied or not."""


class BriefStage(Struct):
    """A stage that does what the brief says, and so has nothing to propose."""

    name: str
    reason: str
    repair: Callable[[Rehearsal, TableBrief], None]
    per_column: bool = False
    remembers: int = 0

    def run(self, rehearsal: Rehearsal, scope: Scope) -> list[Proposal]:
        table = scope.table
        if scope.column is not None:
            table = replace(table, columns=(table.rule(scope.column),))
        self.repair(rehearsal, table)
        return []


def scopes_of(stage: Stage, table: TableBrief) -> list[Scope]:
    if stage.per_column:
        return [Scope(table, rule.name) for rule in table.columns]
    return [Scope(table)]
