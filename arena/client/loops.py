"""Playing an episode, and playing a tournament: the same loops for every shell."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from arena.client.io_requests import Call, Pause, Script
from arena.client.retry import LONGEST_POLL, delays
from arena.client.session import Observation, Session, StepResult
from arena.wire.errors import ArenaError
from arena.wire.observation import Action

# A class is instantiated for each episode. Any other callable is called as it is.
Agent = Callable[[Observation], Action] | type[Any]
AsyncAgent = Agent | Callable[[Observation], Awaitable[Action]]
OnDrop = Callable[[StepResult], object]
OnWait = Callable[[str], object]

_ENDED_BY_DEADLINE = ("EPISODE_OVER", "NO_OPEN_DROP", "TOURNAMENT_OVER")


class _Attempt:
    """An agent at work on one episode. `latest` outlives a refusal that ends the play."""

    def __init__(self, session: Session, agent: AsyncAgent, opening: StepResult) -> None:
        self._session = session
        self._agent = agent
        self.latest = opening

    def play(self) -> Script[StepResult]:
        act = self._agent
        if isinstance(act, type):
            act = yield Call(act, may_block=True)
        if not callable(act):
            raise ArenaError(
                f"An agent is a callable from observation to action, and this {type(act).__name__} is not."
            )
        while not self.latest.done:
            action = yield Call(partial(act, self.latest.observation), may_block=True)
            self.latest = yield from self._session.step(action)
        return self.latest


def play_episode(session: Session, agent: AsyncAgent, opening: StepResult) -> Script[StepResult]:
    return _Attempt(session, agent, opening).play()


def play_tournament(
    session: Session,
    agent: AsyncAgent,
    tournament: str,
    token: str,
    on_drop: OnDrop | None,
    on_wait: OnWait | None,
) -> Script[list[StepResult]]:
    results: list[StepResult] = []
    while opening := (yield from _next_drop(session, tournament, token, on_wait)):
        attempt = _Attempt(session, agent, opening)
        try:
            yield from attempt.play()
        except ArenaError as refusal:
            if refusal.code not in _ENDED_BY_DEADLINE:
                raise
        results.append(attempt.latest)
        if on_drop is not None:
            yield Call(partial(on_drop, attempt.latest))
    return results


def _next_drop(
    session: Session, tournament: str, token: str, on_wait: OnWait | None
) -> Script[StepResult | None]:
    """The opening of the entrant's first unfinished drop, once there is one; None after the last."""
    waits = delays(LONGEST_POLL)
    while True:
        try:
            return (yield from session.reset(tournament=tournament, token=token))
        except ArenaError as refusal:
            if refusal.code == "TOURNAMENT_OVER":
                return None
            if refusal.code not in _ENDED_BY_DEADLINE:
                raise
            reason = refusal.message
        if on_wait is not None:
            yield Call(partial(on_wait, reason))
            on_wait = None
        yield Pause(next(waits))
