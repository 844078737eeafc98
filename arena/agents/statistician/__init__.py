"""The agent that weighs the reports of several sources. It knows no task, pack or generator."""

from arena.agents.detective import Detective
from arena.agents.evidence import Proposal
from arena.agents.rules.planner import Rehearsal
from arena.agents.rules.stages import BriefStage, Scope, Stage
from arena.agents.statistician.reconciling import reconcile

__all__ = ["Statistician"]


class _WithoutSources:
    """A stage that leaves alone the tables whose rows are reports."""

    def __init__(self, stage: Stage) -> None:
        self.name, self.reason = stage.name, stage.reason
        self.per_column, self.remembers = stage.per_column, stage.remembers
        self._stage = stage

    def run(self, rehearsal: Rehearsal, scope: Scope) -> list[Proposal]:
        return [] if scope.table.observed else self._stage.run(rehearsal, scope)


class Statistician(Detective):
    """Leaves one row for each record where the brief names sources, and is `detective` elsewhere."""

    stages = (
        *map(_WithoutSources, Detective.stages),
        BriefStage("reports", "The other reports and the rest of the table say otherwise", reconcile),
    )
