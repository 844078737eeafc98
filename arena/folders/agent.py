"""Agents that read every table, have it edited as a file, send the differences and submit."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, TypeVar

from msgspec.structs import replace

from arena.client.dataframes import view_pages
from arena.client.player import Player
from arena.client.session import Observation
from arena.folders.command import run_command, split_command
from arena.folders.contents import Contents, ProgramFailed
from arena.folders.reading import Tokens, actions_for, read_folder, read_tokens
from arena.folders.writing import write_folder
from arena.wire.errors import ArenaError, quoted
from arena.wire.observation import Action

T = TypeVar("T")
# Yields each action, and is sent the observation that answers it.
_Steps = Generator[Action, Observation, T]

DEFAULT_SECONDS = 1800.0
MOST_SECONDS = 30 * 24 * 3600


class FolderAgent(ABC):
    """Plays one episode. A subclass says how the files get edited."""

    _latest: Observation
    _steps: _Steps[None] | None = None

    @abstractmethod
    def edit(self, contents: Contents) -> list[Action]:
        """Have the drop edited, and return `actions_for` the files. May raise `ProgramFailed`."""

    def __call__(self, observation: Observation) -> Action:
        self._latest = observation
        if "brief" in observation:
            self._steps = self._play(observation)
            return next(self._steps)
        if self._steps is None:
            raise ArenaError("This agent must start from a reset or a resume, in the native profile.")
        return self._steps.send(observation)

    def _play(self, opening: Observation) -> _Steps[None]:
        actions = self.edit((yield from _view_contents(opening)))
        if len(actions) > (left := _steps_left(self._latest)):
            raise ProgramFailed(
                f"Sending the program's changes takes {len(actions)} steps, with {left} left."
            )
        for action in actions:
            _result_of(action, (yield action))
        yield {"op": "submit"}


class CommandAgent(FolderAgent):
    """Runs a program on a temporary folder. `using(command)` gives the class to play with.

    `output` is the end of what the program printed, and `tokens` are those that it says it used.
    """

    arguments: ClassVar[list[str]]
    seconds: float
    output = ""
    tokens: Tokens | None = None

    @classmethod
    def using(cls, command: str, seconds: float | None = None) -> "type[CommandAgent]":
        """`seconds` is for one drop, by default `ARENA_CMD_TIMEOUT`. Raises `ArenaError` for a bad value."""
        fields = {"arguments": split_command(command), "seconds": seconds or _seconds_from_environment()}
        return type(cls.__name__, (cls,), {**fields, "__module__": cls.__module__})

    def edit(self, contents: Contents) -> list[Action]:
        with TemporaryDirectory(prefix="arena-drop-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            write_folder(replace(contents, seconds=self.seconds), folder)
            self.output = run_command(self.arguments, folder, self.seconds)
            try:
                self.tokens = read_tokens(folder)
                return actions_for(contents, read_folder(contents, folder))
            except ProgramFailed as failure:
                raise ProgramFailed(failure.cause, self.output) from None


def command_of(agent: object) -> type[CommandAgent] | None:
    """None for an agent that runs no command."""
    return agent if isinstance(agent, type) and issubclass(agent, CommandAgent) else None


def view_contents(player: Player, opening: Observation) -> Contents:
    """Read every table of the episode that `player` has just opened, by `view` steps."""
    steps = _view_contents(opening)
    try:
        action = next(steps)
        while True:
            action = steps.send(player.step(action).observation)
    except StopIteration as end:
        contents: Contents = end.value
        return contents


def _view_contents(opening: Observation) -> _Steps[Contents]:
    latest = opening

    def view(action: Action) -> _Steps[dict[str, Any]]:
        nonlocal latest
        # The last step ends the episode, so a view there could never lead to an edit.
        if _steps_left(latest) <= 1:
            raise ArenaError(f"The episode's {latest['max_steps']} steps are too few to read its tables.")
        latest = yield action
        return _result_of(action, latest)

    tables = []
    for table in opening["tables"]:
        tables.append((yield from view_pages(table["name"], view)))
    return Contents(f"{opening['task']}@{opening['task_version']}", opening["brief"], tables)


def _result_of(action: Action, answer: Observation) -> dict[str, Any]:
    result: dict[str, Any] = answer["result"]
    if not result["ok"]:
        raise ArenaError(f"A drop folder needs {action['op']}, which was refused: {result['message']}")
    return result


def _steps_left(observation: Observation) -> int:
    return int(observation["max_steps"] - observation["step_count"])


def _seconds_from_environment() -> float:
    text = os.environ.get("ARENA_CMD_TIMEOUT", "").strip()
    try:
        seconds = float(text or DEFAULT_SECONDS)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= MOST_SECONDS:
        raise ArenaError(f"ARENA_CMD_TIMEOUT is in seconds, above 0 and up to 30 days, not {quoted(text)}.")
    return seconds
