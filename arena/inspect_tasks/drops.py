"""What both tasks share: a sample for each drop, and our grade as its score."""

import os
from pathlib import Path

import msgspec
from anyio import to_thread
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score
from inspect_ai.solver import TaskState

from arena.client.loops import Agent
from arena.client.session import StepResult
from arena.drops.tasks.catalogue import Catalogue
from arena.eval.suites import choose_drops
from arena.eval.trials import Trial, TrialResult, open_trial, plan_suite, run_trial
from arena.local import Local
from arena.wire.observation import CHECKS_ONLY

_SPOILT_REPLIES = {
    "max_tokens": "The model's last reply was cut off at the limit on tokens.",
    "model_length": "The conversation outgrew the model's context.",
    "content_filter": "The model's last reply was filtered by the provider.",
}


class Drops:
    """The drops that a task's arguments choose. Raises `ArenaError` for a bad argument.

    The key of secret seeds comes only from `ARENA_SUITE_KEY`, since Inspect logs every argument.
    """

    def __init__(
        self, task: str | list[str] | None, suite: str | None, seeds: int | None, tasks: str | None
    ) -> None:
        self._key = os.environ.get("ARENA_SUITE_KEY") or None
        self._catalogue = Catalogue([Path(tasks)] if tasks else [])
        names = [task] if isinstance(task, str) else task or []
        self.suite, self.conditions = choose_drops(suite, names, seeds, self._key)
        self._trials = {
            f"{trial.task}-{trial.seed}": trial
            for trial in plan_suite(["inspect"], self.suite, self._catalogue)
        }

    def samples(self, prompt: str) -> list[Sample]:
        return [
            Sample(prompt, id=name, metadata={"task": trial.task, "seed": trial.seed})
            for name, trial in self._trials.items()
        ]

    def most_steps(self) -> int:
        return max(self._catalogue.get(each.task).max_steps for each in self.suite.tasks)

    async def open(self, state: TaskState) -> tuple[Local, StepResult]:
        return await to_thread.run_sync(open_trial, self._trial(state), self._catalogue, self._key)

    async def score(self, state: TaskState, agent: Agent) -> Score:
        """Deal the sample's drop afresh, and grade what `agent` makes of it."""
        trial = self._trial(state)
        played = await to_thread.run_sync(lambda: run_trial(trial, agent, self._catalogue, key=self._key))
        result = played.outcome
        assert isinstance(result, TrialResult)
        notes = result.warnings()
        if state.output.choices and state.output.stop_reason in _SPOILT_REPLIES:
            notes.append(_SPOILT_REPLIES[state.output.stop_reason])
        if result.grade.checks_only:
            notes.append(f"{trial.task} is {CHECKS_ONLY}.")
        return Score(
            value=result.grade.score,
            explanation=" ".join(notes) or None,
            metadata={"fingerprint": result.fingerprint, "grade": msgspec.to_builtins(result.grade)},
        )

    def _trial(self, state: TaskState) -> Trial:
        return self._trials[str(state.sample_id)]
