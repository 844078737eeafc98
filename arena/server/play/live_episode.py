"""A worker's copy of an episode, and the log in Redis that it is a copy of."""

from functools import partial
from typing import Protocol

from msgspec import Struct

from arena.episode.state import Episode, Identity
from arena.server.limits.caller import RequestContext
from arena.server.limits.log_reads import Replayed
from arena.server.limits.memory import Footprint, footprint_of
from arena.server.limits.threads import run_cpu_bound
from arena.store.logs import Verdict
from arena.store.sessions import SessionUse
from arena.wire.errors import ArenaError
from arena.wire.frames import Reply
from arena.wire.observation import BaseObservation

Answer = Reply[BaseObservation]


class StepLog(Protocol):
    """Where one episode's steps are stored. Practice has one kind, and tournaments another."""

    async def append(
        self, caller: RequestContext, live: "LiveEpisode", entry: bytes, session: SessionUse | None
    ) -> Verdict:
        """Try to store `entry`, the step that led to `live`. Raises `ArenaError` if a budget forbids."""

    async def catch_up(self, caller: RequestContext, live: "LiveEpisode") -> "LiveEpisode":
        """Return `live` with every step that Redis has. Raises `ArenaError` if the caller cannot go on."""

    async def claim(self, caller: RequestContext, live: "LiveEpisode") -> "LiveEpisode":
        """Make the caller the episode's player, where only one may play at a time."""


class LiveEpisode(Struct, frozen=True):
    """It may be behind its log, since any worker can take any step. A write finds that out."""

    log: StepLog
    identity: Identity
    episode: Episode
    footprint: Footprint
    # The bytes of its entries in Redis.
    stored: int

    @property
    def replayed(self) -> Replayed:
        return Replayed(self.episode, self.stored)

    @classmethod
    async def of(
        cls, caller: RequestContext, log: StepLog, identity: Identity, replayed: Replayed
    ) -> "LiveEpisode":
        """Measure an episode that was just dealt or read, and note its cost on `caller`."""
        episode = replayed.episode
        cells = episode.drop.size * episode.step_count // 10
        footprint = await run_cpu_bound(caller, cells, partial(footprint_of, episode.position))
        caller.cost = max(caller.cost, footprint.cost)
        return cls(log, identity, episode, footprint, replayed.stored)


def no_episode() -> ArenaError:
    return ArenaError(
        "There is no episode with that key. Practice episodes expire; reset for a new one.", "NO_EPISODE"
    )
