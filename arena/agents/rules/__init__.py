"""The agent that does what the brief says. It knows no task and no column by name."""

from collections.abc import Iterator, Sequence

import msgspec

from arena.agents.rules import cross_column, policies
from arena.agents.rules.columns import mend_columns
from arena.agents.rules.planner import Rehearsal
from arena.agents.rules.reader import Survey
from arena.agents.rules.stages import BriefStage, Stage, scopes_of
from arena.client.session import Observation
from arena.wire import operations as op
from arena.wire.brief import Brief, TableBrief
from arena.wire.errors import ArenaError
from arena.wire.observation import Action

READING: tuple[Stage, ...] = (
    BriefStage("crossed_cells", "Two cells each keep only the other's column rule", cross_column.uncross),
    BriefStage("column_rule", "The value breaks its column's rule", mend_columns, per_column=True),
    BriefStage("key_spelling", "The reference is a key in other case or spacing", policies.rejoin_keys),
)
# Each relies on those before it: a median, for one, is taken once every surplus row is gone.
POLICIES: tuple[Stage, ...] = (
    BriefStage("references", "The reference leads nowhere", policies.settle_references),
    BriefStage(
        "determined_by",
        "The rules say that other columns settle this one",
        policies.infer_determined,
        per_column=True,
    ),
    BriefStage("date_order", "The dates are not in the order that the rules ask", cross_column.order_dates),
    BriefStage("formulas", "The number breaks a formula of the rules", cross_column.work_out_formulas),
    BriefStage("invalid_rows", "The rules drop a row with such a value", policies.drop_beyond_mending),
    BriefStage("duplicate_keys", "The rules allow one row for each key", policies.merge_duplicates),
    BriefStage("gaps", "The rules say how to fill a gap here", policies.fill_gaps, per_column=True),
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
        self._repair(rehearsal, self._brief.tables)
        return rehearsal.plan(_steps_left(observation))

    def _repair(self, rehearsal: Rehearsal, tables: Sequence[TableBrief]) -> None:
        for stage in self.stages:
            for table in tables:
                for scope in scopes_of(stage, table):
                    stage.run(rehearsal, scope)


def _steps_left(observation: Observation) -> int:
    return int(observation["max_steps"] - observation["step_count"])


def _action(operation: op.Operation) -> Action:
    action: Action = msgspec.to_builtins(operation)
    return action
