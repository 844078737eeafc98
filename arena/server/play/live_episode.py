"""Playing an episode whose log is in Redis. Any worker can, and none answers before Redis has the step."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from arena.episode import replies
from arena.episode.state import Episode, Identity
from arena.episode.step import Outcome, replay, step
from arena.server.limits.threads import run_cpu_bound
from arena.store.logs import Verdict
from arena.wire.errors import ArenaError
from arena.wire.frames import Reply, State
from arena.wire.observation import Action, BaseObservation
from arena.wire.records import Entry

Answer = Reply[BaseObservation]


class Ledger(Protocol):
    """Where one episode's steps are written."""

    async def append(self, episode: Episode, entry: Entry) -> Verdict:
        """Write the step that led to `episode`."""

    async def refresh(self, seat: "Seat") -> "Seat":
        """The seat as Redis has it now."""


class Seat(Struct, frozen=True):
    """A worker's copy of an episode. It may be behind the log, and finds that out when it writes."""

    ledger: Ledger
    identity: Identity
    episode: Episode

    async def opening(self) -> Answer:
        return await run_cpu_bound(
            self.episode.drop.size, lambda: replies.opening_reply(self.episode, self.identity)
        )

    async def state(self) -> State:
        seat = await self.ledger.refresh(self)
        return replies.state(seat.episode, seat.identity)

    async def play(self, action: Action) -> tuple["Seat", Answer]:
        """Take one step. Raises `ArenaError` for what `step` refuses, and if the episode's log is gone."""
        seat, fresh = self, False
        while True:
            try:
                episode, outcome, answer = await run_cpu_bound(
                    seat.episode.drop.size, partial(seat._step, action)
                )
            except ArenaError:
                if fresh:
                    raise
            else:
                if outcome.entry is None and fresh:
                    return seat, answer
                if outcome.entry and await seat.ledger.append(episode, outcome.entry) in (
                    "stored",
                    "completed",
                ):
                    return replace(seat, episode=episode), answer
            # Only the log can confirm a refusal or a repeat, and it explains a write that it did not take.
            seat, fresh = await seat.ledger.refresh(seat), True

    def _step(self, action: Action) -> tuple[Episode, Outcome, Answer]:
        episode, outcome = step(self.episode, action)
        return episode, outcome, replies.step_reply(episode, self.identity, outcome)


async def replayed(episode: Episode, entries: Sequence[Entry]) -> Episode:
    return await run_cpu_bound(
        episode.drop.size * len(entries) // 10, lambda: reduce(replay, entries, episode)
    )


def no_episode() -> ArenaError:
    return ArenaError(
        "There is no episode with that key. Practice episodes expire; reset for a new one.", "NO_EPISODE"
    )
