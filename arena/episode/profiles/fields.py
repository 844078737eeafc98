"""The fields that profiles share."""

from typing import Any

import msgspec

from arena.drops.random_stream import write_seed
from arena.episode.state import Episode, Identity, Place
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
        "grade": _grade_field(episode, identity),
        **_place_fields(identity.place),
    }


def _place_fields(place: Place | None) -> dict[str, Any]:
    if place is None:
        return {}
    return {name: getattr(place, name) for name in ("round", "drop", "drops", "deadline", "attempt")}


def _grade_field(episode: Episode, identity: Identity) -> Grade | dict[str, float] | None:
    if episode.done and identity.place is not None and identity.place.reveals == "score":
        return {"score": episode.position.grade.score}
    return revealed_grade(episode, identity)


def revealed_grade(episode: Episode, identity: Identity) -> Grade | None:
    is_shown = identity.place is None or identity.place.reveals == "grade"
    return episode.position.grade if episode.done and is_shown else None


def grade_info(episode: Episode, identity: Identity) -> dict[str, Any]:
    grade = _grade_field(episode, identity)
    return {} if grade is None else {"grade": msgspec.to_builtins(grade)}


def task_description(episode: Episode) -> str:
    return "\n".join([episode.drop.brief.description, *episode.drop.brief.instructions])


def summary_in_view(episode: Episode) -> TableSummary:
    return next(summary for summary in episode.position.summaries if summary.name == episode.table.name)
