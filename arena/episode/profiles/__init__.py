"""The profiles, by name."""

from arena.episode.profiles.analyst import Analyst
from arena.episode.profiles.checks import Checks
from arena.episode.profiles.commands import Commands
from arena.episode.profiles.gym import Gym
from arena.episode.profiles.native import Native
from arena.episode.profiles.workbench import Workbench
from arena.episode.state import Profile
from arena.wire.errors import ArenaError, unknown

NATIVE: Profile = Native()
_OTHERS: tuple[Profile, ...] = (Checks(), Commands(), Analyst(), Workbench(), Gym())
PROFILES: dict[str, Profile] = {profile.name: profile for profile in (NATIVE, *_OTHERS)}


def profile_named(name: str) -> Profile:
    if name not in PROFILES:
        raise ArenaError(unknown("profile", name, PROFILES))
    return PROFILES[name]
