"""The wire types that some profiles take and give. Schemas and typed clients are made from these."""

from collections.abc import Iterable

from msgspec import Struct

from arena.episode.state import Profile


def action_types(profiles: Iterable[Profile]) -> list[type[Struct]]:
    return list(dict.fromkeys(kind for profile in profiles for kind in profile.actions))


def observation_types(profiles: Iterable[Profile]) -> list[type[Struct]]:
    return list(dict.fromkeys(profile.observation for profile in profiles))
