"""The fields that profiles share."""

from typing import Any

import msgspec
from msgspec.structs import asdict

from arena.drops.random_stream import write_seed
from arena.episode.state import Episode, Identity
from arena.wire.observation import Grade, Result, TableSummary


def native_fields(episode: Episode, identity: Identity, result: Result, opening: bool) -> dict[str, Any]:
    """The native observation, to which every other profile adds."""
    position = episode.position
    drop, report = position.drop, position.report
    return {
        "episode_id": identity.id,
        "episode_key": identity.key,
        "task": drop.task,
        "task_version": drop.version,
        "fingerprint": drop.fingerprint,
        "step_count": episode.step_count,
        "max_steps": drop.max_steps,
        "seed": None if identity.place else write_seed(drop.seed),
        "checks_only": drop.checks_only,
        "brief": drop.brief if opening else None,
        "tables": position.summaries,
        "checks": report.statuses,
        "check_score": position.check_score,
        "quality": report.quality,
        "result": result,
        "grade": revealed_grade(episode, identity),
        **(asdict(identity.place) if identity.place else {}),
    }


def revealed_grade(episode: Episode, identity: Identity) -> Grade | None:
    return episode.position.grade if episode.done and identity.place is None else None


def grade_info(episode: Episode, identity: Identity) -> dict[str, Any]:
    grade = revealed_grade(episode, identity)
    return {} if grade is None else {"grade": msgspec.to_builtins(grade)}


def task_description(episode: Episode) -> str:
    return "\n".join([episode.drop.brief.description, *episode.drop.brief.instructions])


def summary_in_view(episode: Episode) -> TableSummary:
    return next(summary for summary in episode.position.summaries if summary.name == episode.table.name)
