"""The agent that weighs the reports of several sources. It knows no task, pack or generator."""

from collections.abc import Sequence

from arena.agents.detective import Detective
from arena.agents.rules.planner import Rehearsal
from arena.agents.statistician.reconciling import reconcile
from arena.wire.brief import TableBrief

__all__ = ["Statistician"]


class Statistician(Detective):
    """Leaves one row for each record where the brief names sources, and is `detective` elsewhere."""

    def _repair(self, rehearsal: Rehearsal, tables: Sequence[TableBrief]) -> None:
        super()._repair(rehearsal, [table for table in tables if not table.observed])
        reconcile(rehearsal)
