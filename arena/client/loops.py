"""Playing an episode, and playing a tournament: the same loops for every shell."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from arena.client.io_requests import Call, Pause, Script
from arena.client.retry import LONGEST_POLL, delays
from arena.client.session import Observation, Session, StepResult
from arena.wire.announcements import NothingToPlay
from arena.wire.errors import ArenaError
from arena.wire.observation import Action

# A class is instantiated for each episode. Any other callable is called as it is.
Agent = Callable[[Observation], Action] | type[Any]
AsyncAgent = Agent | Callable[[Observation], Awaitable[Action]]
OnDrop = Callable[[StepResult], object]
OnWait = Callable[[str], object]
OnAnnouncement = Callable[[str], object]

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


class TournamentPlay:
    """One entrant's agent in one tournament. The callbacks are those of `Client.play_tournament`."""

    def __init__(
        self,
        session: Session,
        agent: AsyncAgent,
        tournament: str,
        token: str,
        on_drop: OnDrop | None,
        on_wait: OnWait | None = None,
        on_announcement: OnAnnouncement | None = None,
    ) -> None:
        self._session = session
        self._agent = agent
        self._entry = {"tournament": tournament, "token": token}
        self._on_drop = on_drop
        self._on_wait = on_wait
        self._on_announcement = on_announcement
        self._heard = 0

    def to_the_end(self) -> Script[list[StepResult]]:
        results = []
        while opening := (yield from self._next_drop()):
            results.append((yield from self._play(opening)))
        return results

    def again(self) -> Script[list[StepResult]]:
        """One more attempt at each drop of the open warm-up that allows one. Raises if none does."""
        opening = yield from self._session.reset(again=True, **self._entry)
        first = opening.observation
        results = [(yield from self._play(opening))]
        for drop in range(1, first["drops"] + 1):
            if drop == first["drop"] or not results[-1].done:
                continue
            try:
                opening = yield from self._session.reset(again=True, drop=drop, **self._entry)
            except ArenaError as refusal:
                if refusal.code not in (*_ENDED_BY_DEADLINE, "CONFLICT"):
                    raise
            else:
                results.append((yield from self._play(opening)))
        return results

    def _play(self, opening: StepResult) -> Script[StepResult]:
        attempt = _Attempt(self._session, self._agent, opening)
        try:
            yield from attempt.play()
        except ArenaError as refusal:
            if refusal.code not in _ENDED_BY_DEADLINE:
                raise
        if self._on_drop is not None:
            yield Call(partial(self._on_drop, attempt.latest))
        return attempt.latest

    def _next_drop(self) -> Script[StepResult | None]:
        """The opening of the entrant's first unfinished drop, once there is one; None after the last."""
        waits, on_wait = delays(LONGEST_POLL), self._on_wait
        while True:
            heard = None if self._on_announcement is None else self._heard
            try:
                return (yield from self._session.reset(heard=heard, **self._entry))
            except ArenaError as refusal:
                if refusal.code not in _ENDED_BY_DEADLINE:
                    raise
                yield from self._pass_on_announcements(refusal)
                if refusal.code == "TOURNAMENT_OVER":
                    return None
                reason = refusal.message
            if on_wait is not None:
                yield Call(partial(on_wait, reason))
                on_wait = None
            yield Pause(next(waits))

    def _pass_on_announcements(self, refusal: ArenaError) -> Script[None]:
        if isinstance(refusal, NothingToPlay) and self._on_announcement is not None:
            for announcement in refusal.announcements:
                self._heard = announcement.number
                yield Call(partial(self._on_announcement, announcement.text))
