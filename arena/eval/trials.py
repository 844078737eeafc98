"""Trials: one agent on one drop. Each stands alone, so they may be run in any order, or kept and reused."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from time import monotonic

from msgspec import Struct, convert, json
from msgspec.structs import asdict, replace

from arena.agents.llm import Message, ModelAgent, ProviderError, Usage
from arena.client.loops import Agent
from arena.client.player import Player
from arena.client.session import Observation, StepResult
from arena.drops.tasks.catalogue import Catalogue
from arena.eval.suites import Suite, SuiteTask, dealt_seed
from arena.folders.agent import CommandAgent
from arena.folders.contents import ProgramFailed
from arena.local import Local
from arena.wire.errors import ArenaError
from arena.wire.observation import Action, Grade


class Trial(Struct, frozen=True, omit_defaults=True):
    """`task` is `id@version`. Under a key, `seed` is only the drop's number. `repeat` counts from 0."""

    agent: str
    task: str
    seed: int
    repeat: int = 0
    rows: int | None = None

    @property
    def drop(self) -> tuple[str, int]:
        return self.task, self.seed

    def __str__(self) -> str:
        repeat = f", repeat {self.repeat}" if self.repeat else ""
        return f"{self.agent} on {self.task}, seed {self.seed}{repeat}"


class TrialResult(Struct, frozen=True, kw_only=True, tag="scored"):
    """`mode` is how a model gave its actions. `failure` says why the agent did not end the episode itself."""

    trial: Trial
    fingerprint: str
    steps: int
    grade: Grade
    usage: Usage | None = None
    mode: str | None = None
    failure: str | None = None
    dealt_rows: int | None = None
    max_steps: int | None = None
    seconds: float | None = None
    date: str | None = None

    def warnings(self) -> list[str]:
        """Why this score is no ordinary one."""
        warnings = self.usage.warnings() if self.usage else []
        return [self.failure, *warnings] if self.failure else warnings


class Unscored(Struct, frozen=True, tag="unscored"):
    """A trial that its provider failed. It is no evidence about the model."""

    trial: Trial
    reason: str
    lasting: bool = False


class Step(Struct, frozen=True):
    action: Action
    ok: bool
    message: str
    reward: float
    done: bool


class Transcript(Struct, frozen=True):
    """`messages` is the chat with a model, and `output` the end of what a program printed.

    No observation is kept, since each holds the episode's key.
    """

    outcome: TrialResult | Unscored
    steps: list[Step]
    messages: list[Message]
    output: str = ""


OnStep = Callable[[Step], object]


def plan_trials(agents: Iterable[str], tasks: Iterable[str], seeds: int, catalogue: Catalogue) -> list[Trial]:
    """Every agent, once, on seeds 0 to `seeds` - 1 of every task."""
    return plan_suite(agents, Suite(tasks=tuple(map(SuiteTask, tasks)), seeds=seeds), catalogue)


def plan_suite(agents: Iterable[str], suite: Suite, catalogue: Catalogue, repeats: int = 1) -> list[Trial]:
    """Every agent on every drop of the suite. What is named twice is played once.

    A fixed table is one drop whatever the seed, so it has only seed 0: more would pass for more evidence.
    """
    names = list(dict.fromkeys(agents))
    sizes = {catalogue.get(each.task).key: each.rows for each in suite.tasks}
    if not names or not sizes or suite.seeds < 1 or repeats < 1:
        raise ArenaError("An evaluation needs at least one agent, one task, one seed and one repeat.")
    return [
        Trial(agent, task, seed, repeat, rows)
        for task, rows in sizes.items()
        for seed in range(suite.seeds if catalogue.get(task).deals_faults else 1)
        for repeat in range(repeats)
        for agent in names
    ]


def open_trial(trial: Trial, catalogue: Catalogue, key: str | None = None) -> tuple[Local, StepResult]:
    """Deal the trial's drop, with a tournament's feedback."""
    player = Local(catalogue)
    seed = dealt_seed(trial.task, trial.seed, key)
    return player, player.reset(trial.task, seed=seed, rows=trial.rows, feedback="checks")


def run_trial(
    trial: Trial,
    agent: Agent,
    catalogue: Catalogue,
    on_step: OnStep | None = None,
    *,
    key: str | None = None,
    seconds: float | None = None,
) -> Transcript:
    """Play within `seconds`. An exception of a Python agent's is passed on, and never scored."""
    player, opening = open_trial(trial, catalogue, key)
    return record(trial, agent, player, opening, on_step, seconds, hide_seed=key is not None)


def record(
    trial: Trial,
    agent: Agent,
    player: Player,
    opening: StepResult,
    on_step: OnStep | None,
    seconds: float | None = None,
    *,
    hide_seed: bool = False,
) -> Transcript:
    """Let an agent play the episode that `player` has opened, and write down what happens.

    If a program fails, or the agent takes over `seconds`, the tables are submitted as they stand.
    """
    attempt = _Attempt(trial, agent, seconds)
    latest = opening
    steps: list[Step] = []
    while not latest.done:
        if hide_seed:
            latest.observation.pop("seed", None)
        try:
            action = attempt.next_action(latest.observation)
        except ProviderError as error:
            return attempt.transcript(Unscored(trial, error.message, error.lasting), steps)
        latest = player.step(action)
        steps.append(_step(action, latest))
        if on_step is not None:
            on_step(steps[-1])
    return attempt.transcript(attempt.result(opening.observation, latest.observation), steps)


class _Attempt:
    """One agent at work on one trial, on the clock."""

    def __init__(self, trial: Trial, agent: Agent, seconds: float | None) -> None:
        self._trial = trial
        self._began = monotonic()
        self._act = agent() if isinstance(agent, type) else agent
        if not callable(self._act):
            raise ArenaError(f"{trial.agent} is no agent: a {type(self._act).__name__} cannot be called.")
        self._model = self._act if isinstance(self._act, ModelAgent) else None
        self._command = self._act if isinstance(self._act, CommandAgent) else None
        if self._command and seconds:
            self._command.seconds = seconds
        # A command keeps its own time. A model's time is its provider's, so only its steps are limited.
        self._seconds = None if self._command or self._model else seconds
        self._failure: ProgramFailed | None = None

    def next_action(self, observation: Observation) -> Action:
        try:
            action: Action = self._act(observation)
            if self._seconds is not None and monotonic() - self._began > self._seconds:
                raise ProgramFailed(f"The agent timed out: it took over {self._seconds:g} seconds.")
        except ProgramFailed as failure:
            self._failure = failure
            return {"op": "submit"}
        return action

    def result(self, first: Observation, last: Observation) -> TrialResult:
        result = TrialResult(
            trial=self._trial,
            fingerprint=last["fingerprint"],
            steps=last["step_count"],
            grade=convert(last["grade"], Grade),
            failure=self._failure.message if self._failure else None,
            dealt_rows=sum(table["row_count"] for table in first["tables"]),
            max_steps=last["max_steps"],
            seconds=round(monotonic() - self._began, 3),
            date=datetime.now(UTC).date().isoformat(),
        )
        if self._model:
            return replace(result, usage=self._model.usage, mode=self._model.mode)
        if self._command and self._command.tokens:
            return replace(result, usage=Usage(**asdict(self._command.tokens)))
        return result

    def transcript(self, outcome: TrialResult | Unscored, steps: list[Step]) -> Transcript:
        messages = self._model.messages if self._model else []
        return Transcript(outcome, steps, messages, self._command.output if self._command else "")


def _step(action: Action, answer: StepResult) -> Step:
    result = answer.observation["result"]
    # A copy in plain values: the agent may reuse its dict, or have NumPy's numbers in it.
    sent = json.decode(json.encode(dict(action), enc_hook=lambda value: value.tolist()))
    return Step(sent, result["ok"], result["message"], answer.reward or 0.0, answer.done)
