"""Trials: one agent on one drop. Each stands alone, so they may be run in any order, or kept and reused."""

from collections.abc import Callable, Iterable

from msgspec import Struct, convert, json

from arena.agents.llm import Message, ModelAgent, ProviderError, Usage
from arena.client.loops import Agent
from arena.client.player import Player
from arena.client.session import StepResult
from arena.drops.tasks.catalogue import Catalogue
from arena.local import Local
from arena.wire.errors import ArenaError
from arena.wire.observation import Action, Grade


class Trial(Struct, frozen=True):
    """`task` is `id@version`."""

    agent: str
    task: str
    seed: int

    def __str__(self) -> str:
        return f"{self.agent} on {self.task}, seed {self.seed}"


class TrialResult(Struct, frozen=True, kw_only=True, tag="scored"):
    trial: Trial
    fingerprint: str
    steps: int
    grade: Grade
    usage: Usage | None = None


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
    """`messages` is the chat with a model. No observation is kept, since each holds the episode's key."""

    outcome: TrialResult | Unscored
    steps: list[Step]
    messages: list[Message]


OnStep = Callable[[Step], object]


def plan_trials(agents: Iterable[str], tasks: Iterable[str], seeds: int, catalogue: Catalogue) -> list[Trial]:
    """Every agent on seeds 0 to `seeds` - 1 of every task. What is named twice is played once.

    A fixed table is one drop whatever the seed. It is played once, as repeats would pass for more evidence.
    """
    names = list(dict.fromkeys(agents))
    chosen = {task.key: task for task in map(catalogue.get, tasks)}
    if not names or not chosen or seeds < 1:
        raise ArenaError("An evaluation needs at least one agent, one task and one seed.")
    return [
        Trial(agent, key, seed)
        for key, task in chosen.items()
        for seed in range(seeds if task.deals_faults else 1)
        for agent in names
    ]


def run_trial(trial: Trial, agent: Agent, catalogue: Catalogue, on_step: OnStep | None = None) -> Transcript:
    """Play with a tournament's feedback. An exception of the agent's is passed on, and never scored."""
    player = Local(catalogue)
    opening = player.reset(trial.task, seed=trial.seed, feedback="checks")
    return record(trial, agent, player, opening, on_step)


def record(
    trial: Trial, agent: Agent, player: Player, latest: StepResult, on_step: OnStep | None
) -> Transcript:
    """Let an agent play the episode that `player` has opened, and write down what happens."""
    act = agent() if isinstance(agent, type) else agent
    if not callable(act):
        raise ArenaError(f"{trial.agent} is no agent: a {type(act).__name__} cannot be called.")
    model = act if isinstance(act, ModelAgent) else None
    steps: list[Step] = []
    try:
        while not latest.done:
            action = act(latest.observation)
            latest = player.step(action)
            steps.append(_step(action, latest))
            if on_step is not None:
                on_step(steps[-1])
    except ProviderError as error:
        outcome: TrialResult | Unscored = Unscored(trial, error.message, error.lasting)
    else:
        outcome = _result(trial, latest, model.usage if model else None)
    return Transcript(outcome, steps, model.messages if model else [])


def _result(trial: Trial, last: StepResult, usage: Usage | None) -> TrialResult:
    seen = last.observation
    grade = convert(seen["grade"], Grade)
    return TrialResult(
        trial=trial, fingerprint=seen["fingerprint"], steps=seen["step_count"], grade=grade, usage=usage
    )


def _step(action: Action, answer: StepResult) -> Step:
    result = answer.observation["result"]
    # A copy in plain values: the agent may reuse its dict, or have NumPy's numbers in it.
    sent = json.decode(json.encode(dict(action), enc_hook=lambda value: value.tolist()))
    return Step(sent, result["ok"], result["message"], answer.reward or 0.0, answer.done)
