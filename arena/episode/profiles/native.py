"""Our own profile, and the only one in tournaments. The others start from it."""

from typing import Any

from msgspec import Struct

from arena.episode.profiles.fields import grade_info, native_fields
from arena.episode.profiles.rewards import progress
from arena.episode.state import Episode, Identity, Reward
from arena.wire.observation import Observation, Result
from arena.wire.operations import OPERATIONS


class Native:
    name = "native"
    observation: type[Observation] = Observation
    actions: tuple[type[Struct], ...] = tuple(OPERATIONS.values())

    def reward(self, before: Episode, after: Episode, result: Result) -> Reward:
        if after.position is before.position:
            return Reward(0.0)
        return Reward(max(progress(after), -1.0) - max(progress(before), -1.0))

    def is_finished(self, episode: Episode) -> bool:
        return False

    def observe(self, episode: Episode, identity: Identity, result: Result, *, opening: bool) -> Observation:
        shared = native_fields(episode, identity, result, opening)
        return self.observation(**shared, **self.own_fields(episode, identity, result))

    def own_fields(self, episode: Episode, identity: Identity, result: Result) -> dict[str, Any]:
        """What the profile adds to the native observation."""
        return {}

    def info(self, episode: Episode, identity: Identity) -> dict[str, Any]:
        return grade_info(episode, identity)
