"""The fields that every profile's observation has."""

from typing import Any

from arena.drops.stream import write_seed
from arena.episode.episode import Episode, Identity


def base_fields(episode: Episode, identity: Identity) -> dict[str, Any]:
    drop = episode.drop
    return {
        "episode_id": identity.id,
        "episode_key": identity.key,
        "task": drop.task,
        "task_version": drop.version,
        "fingerprint": drop.fingerprint,
        "step_count": episode.step_count,
        "max_steps": drop.max_steps,
        "seed": None if identity.place else write_seed(drop.seed),
    }
