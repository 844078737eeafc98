"""The agent that does what the brief says. It knows no task and no column by name."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from arena.agents import policies
from arena.agents.columns import mend_column
from arena.agents.rehearsal import Rehearsal
from arena.agents.survey import Survey
from arena.client.session import Observation
from arena.wire import operations as op
from arena.wire.brief import Brief
from arena.wire.errors import ArenaError
from arena.wire.observation import Action

# Each relies on those before it: a median, for one, is taken once every surplus row is gone.
_POLICIES = (
    policies.infer_determined,
    policies.drop_beyond_mending,
    policies.drop_duplicates,
    policies.fill_gaps,
)


class Rules:
    """Reads the tables, rehearses the whole repair on its own copy, and then takes the steps."""

    _survey: Survey | None = None
    _plan: Iterator[op.Edit] | None = None

    def __call__(self, observation: Observation) -> Action:
        if "brief" in observation:
            self._brief = msgspec.convert(observation["brief"], Brief)
            self._survey, self._plan = Survey(observation, _steps_left(observation) // 2), None
        if self._survey is None:
            raise ArenaError("The rules agent must start from a reset or a resume, in the native profile.")
        if self._plan is None:
            if view := self._survey.next_view(observation):
                return _action(view)
            self._plan = iter(self._make_plan(self._survey, observation))
        return _action(next(self._plan, op.Submit()))

    def _make_plan(self, survey: Survey, observation: Observation) -> list[op.Edit]:
        rehearsal = Rehearsal(self._brief, survey.tables())
        whole = not survey.unfinished
        _mend_worst_first(rehearsal, observation)
        # A key that is missing from a part of a table may well be in the rest.
        for policy in (policies.settle_references, *_POLICIES) if whole else _POLICIES:
            for table in self._brief.tables:
                policy(rehearsal, table)
        return rehearsal.plan(_steps_left(observation), whole=whole)


def _mend_worst_first(rehearsal: Rehearsal, observation: Observation) -> None:
    failing: Counter[tuple[str, str]] = Counter()
    for check in observation["checks"]:
        failing.update({(check["table"], column): check["failing"] for column in check["columns"]})
    columns = [(table.name, rule) for table in rehearsal.brief.tables for rule in table.columns]
    for table, rule in sorted(columns, key=lambda each: -failing[each[0], each[1].name]):
        if failing[table, rule.name] or rule.aliases:
            mend_column(rehearsal, table, rule)


def _steps_left(observation: Observation) -> int:
    return int(observation["max_steps"] - observation["step_count"])


def _action(operation: op.Operation) -> Action:
    action: Action = msgspec.to_builtins(operation)
    return action
