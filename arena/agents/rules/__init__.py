"""The agent that does what the brief says. It knows no task and no column by name."""

from collections.abc import Callable, Iterator

import msgspec

from arena.agents.rules import cross_column, policies
from arena.agents.rules.columns import mend_columns
from arena.agents.rules.planner import Rehearsal
from arena.agents.rules.reader import Survey
from arena.client.session import Observation
from arena.wire import operations as op
from arena.wire.brief import Brief, TableBrief
from arena.wire.errors import ArenaError
from arena.wire.observation import Action

Stage = Callable[[Rehearsal, TableBrief], None]

READING: tuple[Stage, ...] = (cross_column.uncross, mend_columns, policies.rejoin_keys)
# Each relies on those before it: a median, for one, is taken once every surplus row is gone.
POLICIES: tuple[Stage, ...] = (
    policies.settle_references,
    policies.infer_determined,
    cross_column.order_dates,
    cross_column.work_out_formulas,
    policies.drop_beyond_mending,
    policies.merge_duplicates,
    policies.fill_gaps,
)


class Rules:
    """Reads the tables, rehearses the whole repair on its own copy, and then takes the steps."""

    stages: tuple[Stage, ...] = (*READING, *POLICIES)
    _survey: Survey | None = None
    _plan: Iterator[op.Edit] | None = None

    def __call__(self, observation: Observation) -> Action:
        if "brief" in observation:
            self._brief = msgspec.convert(observation["brief"], Brief)
            self._survey, self._plan = Survey(observation, _steps_left(observation) // 2), None
        if self._survey is None:
            raise ArenaError("This agent must start from a reset or a resume, in the native profile.")
        if self._plan is None:
            if view := self._survey.next_view(observation):
                return _action(view)
            self._plan = iter(self._make_plan(self._survey, observation))
        return _action(next(self._plan, op.Submit()))

    def _make_plan(self, survey: Survey, observation: Observation) -> list[op.Edit]:
        rehearsal = Rehearsal(self._brief, survey.tables(), whole=not survey.unfinished)
        for stage in self.stages:
            for table in self._brief.tables:
                stage(rehearsal, table)
        return rehearsal.plan(_steps_left(observation))


def _steps_left(observation: Observation) -> int:
    return int(observation["max_steps"] - observation["step_count"])


def _action(operation: op.Operation) -> Action:
    action: Action = msgspec.to_builtins(operation)
    return action
