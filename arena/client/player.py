"""The blocking interface that `Client` and `Local` share."""

import time
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Self

from arena.client.io_requests import Call, Command, Exchange, Pause, RetryableFailure, Script, T
from arena.client.loops import Agent, play_episode
from arena.client.session import Session, StepResult
from arena.client.tables import Tables
from arena.wire.frames import Feedback, State
from arena.wire.observation import Action

if TYPE_CHECKING:
    from pandas import DataFrame


class Player(ABC):
    """Plays one episode at a time. Every method raises `ArenaError` for a refusal."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._tables = Tables(session)

    def reset(
        self,
        task: str | None = None,
        *,
        seed: int | str | None = None,
        rows: int | None = None,
        profile: str | None = "native",
        feedback: Feedback | None = None,
        **fields: object,
    ) -> StepResult:
        """Start an episode. `fields` are the protocol's other fields, such as `episode_id`."""
        return self._run(
            self._session.reset(task=task, seed=seed, rows=rows, profile=profile, feedback=feedback, **fields)
        )

    def resume(self, episode_key: str) -> StepResult:
        """Continue an episode from where it stands."""
        return self._run(self._session.reset(resume=episode_key))

    def step(self, action: Action) -> StepResult:
        """Apply an action, exactly once. A bad one uses a step, and `observation["result"]` says why."""
        return self._run(self._session.step(action))

    def state(self) -> State:
        return self._run(self._session.state())

    def dataframe(self, table: str | None = None) -> "DataFrame":
        """A table as it stands, indexed by row id. It is read by `view` steps, one for each page."""
        return self._run(self._tables.dataframe(table))

    def apply(self, frame: "DataFrame", table: str | None = None) -> StepResult:
        """Make a table hold what the frame does, by `set_cells` and `drop_rows`. Returns the last result."""
        return self._run(self._tables.apply(frame, table))

    def play(self, agent: Agent, task: str | None = None, **terms: Any) -> StepResult:
        """Let an agent play one episode, and return its last result. `terms` are those of `reset`."""
        return self._run(play_episode(self._session, agent, self.reset(task, **terms)))

    def close(self) -> None:
        """Hang up. The episode stays as it is, and a later call continues it."""
        self._session.detach()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _exchange(self, frame: bytes) -> bytes | str | RetryableFailure:
        """Carry out an `Exchange`."""

    def _run(self, script: Script[T]) -> T:
        outcome = None
        while True:
            try:
                command = script.send(outcome)
            except StopIteration as end:
                result: T = end.value
                return result
            outcome = self._obey(command)

    def _obey(self, command: Command) -> object:
        match command:
            case Exchange(frame):
                return self._exchange(frame)
            case Call(function):
                return function()
            case Pause(seconds, hang_up):
                if hang_up:
                    self.close()
                time.sleep(seconds)
                return None
