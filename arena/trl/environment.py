"""The class for `GRPOTrainer(environment_factory=)`. TRL offers each public method to the model as a tool."""

import copyreg
from collections.abc import Callable, Iterable
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, cast

from arena.client import Client
from arena.client.player import Player
from arena.client.prompts import MOST_CHARS, Tool, render, tools
from arena.client.session import StepResult
from arena.drops.tasks.catalogue import Catalogue
from arena.local import Local
from arena.trl.methods import method_of
from arena.wire.errors import ArenaError, unknown
from arena.wire.observation import Action
from arena.wire.operations import OPERATIONS

Tasks = str | PathLike[str] | Catalogue | None

_TERMS = ("task", "seed", "rows", "feedback", "fork", "at")


def catalogue_of(tasks: Tasks) -> Catalogue:
    return tasks if isinstance(tasks, Catalogue) else Catalogue([] if tasks is None else [Path(tasks)])


class Environment:
    """One rollout at a time: in process, or on the server at `url`, with `Client`'s `options`.

    `tasks` adds a folder of tasks in process. No reply to the model is longer than `most_chars`.
    """

    TOOLS: ClassVar[tuple[Tool, ...]] = ()

    def __init__(
        self,
        url: str | None = None,
        *,
        tasks: Tasks = None,
        most_chars: int = MOST_CHARS,
        practice_token: str | None = None,
        **options: Any,
    ) -> None:
        if url is not None and tasks is not None:
            raise ArenaError("`tasks` is for play in process. Give the folder to `arena serve --tasks`.")
        self._player: Player = Local(tasks, **options) if url is None else Client(url, **options)
        self._most_chars = most_chars
        self._practice_token = practice_token
        self._latest: StepResult | None = None
        self._reward = 0.0
        self._outage: ArenaError | None = None

    @property
    def latest(self) -> StepResult:
        """The last reply in full, for reward functions of your own."""
        if self._latest is None:
            raise ArenaError("There is no episode yet. Call reset() first.", "NO_EPISODE")
        return self._latest

    def reset(self, **row: Any) -> str:
        """Begin the episode that a row of the data set names, and return the text that ends its prompt."""
        terms: dict[str, Any] = {term: row.get(term) for term in _TERMS}
        self._latest = self._player.reset(**terms, practice_token=self._practice_token)
        self._reward, self._outage = 0.0, None
        return render(self._latest.observation, self._most_chars)

    def get_reward(self) -> float:
        """The sum of the steps' rewards, so a rollout that never submits is paid for the tables it left."""
        # TRL shows a tool's exception to the model and trains on. A lost server must not pass for bad play.
        if self._outage is not None:
            raise self._outage
        return self._reward

    def _play(self, action: Action) -> str:
        if self._outage is not None:
            raise self._outage
        if self.latest.done:
            return "The episode is over. Call no more tools."
        try:
            self._latest = self._player.step(action)
        except ArenaError as error:
            if error.code != "VALIDATION_ERROR":
                self._outage = error
            raise
        self._reward += self._latest.reward or 0.0
        return render(self._latest.observation, self._most_chars)


class _Offering(type):
    """The type of the classes that `environment_class` makes. Pickle finds one again by its operations."""


def _reduce(made: _Offering) -> tuple[Callable[..., Any], tuple[object, ...]] | str:
    if "TOOLS" not in vars(made):
        # A user's subclass, which pickle finds by its name like any other class.
        return made.__qualname__
    return environment_class, ([tool.name for tool in vars(made)["TOOLS"]],)


copyreg.pickle(_Offering, _reduce)


def environment_class(operations: Iterable[str] = OPERATIONS) -> type[Environment]:
    """An environment whose tools are these operations and `submit`. Fewer tools make a shorter prompt.

    The class can be pickled, as asynchronous trainers need. Raises `ArenaError` for an unknown operation.
    """
    names = frozenset({*operations, "submit"})
    if strangers := sorted(names - OPERATIONS.keys()):
        raise ArenaError(unknown("operation", strangers[0], OPERATIONS))
    return _class_offering(names)


@cache
def _class_offering(names: frozenset[str]) -> type[Environment]:
    # In the order in which TRL finds methods, and so lists them in the prompt.
    offered = tuple(sorted((tool for tool in tools() if tool.name in names), key=lambda tool: tool.name))
    methods = {tool.name: method_of(tool) for tool in offered}
    members = {"TOOLS": offered, "__doc__": Environment.__doc__, "__module__": __name__}
    return cast(type[Environment], _Offering("CleanArenaEnv", (Environment,), members | methods))


CleanArenaEnv = environment_class()
