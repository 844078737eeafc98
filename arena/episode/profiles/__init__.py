"""The profiles, by name."""

from arena.episode.episode import Profile
from arena.episode.profiles.gym import Gym
from arena.episode.profiles.native import Native
from arena.wire.errors import ArenaError
from arena.wire.spelling import unknown

NATIVE: Profile = Native()
_OTHERS: tuple[Profile, ...] = (Gym(),)
PROFILES: dict[str, Profile] = {profile.name: profile for profile in (NATIVE, *_OTHERS)}


def profile_named(name: str) -> Profile:
    if name not in PROFILES:
        raise ArenaError(unknown("profile", name, PROFILES))
    return PROFILES[name]
