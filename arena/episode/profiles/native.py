"""Our own profile, and the only one in tournaments."""

from msgspec.structs import asdict

from arena.episode.episode import Episode, Identity
from arena.episode.profiles.fields import base_fields
from arena.wire.observation import Observation, Result


class Native:
    name = "native"

    def reward(self, before: Episode, after: Episode, result: Result) -> float:
        if after.position is before.position:
            return 0.0
        if after.feedback == "checks":
            return after.position.check_score - before.position.check_score
        return max(after.position.error_drop, -1.0) - max(before.position.error_drop, -1.0)

    def is_finished(self, episode: Episode) -> bool:
        return False

    def observe(self, episode: Episode, identity: Identity, result: Result, *, opening: bool) -> Observation:
        position = episode.position
        return Observation(
            **base_fields(episode, identity),
            brief=episode.drop.brief if opening else None,
            tables=position.summaries,
            checks=position.report.statuses,
            check_score=position.check_score,
            quality=position.report.quality,
            result=result,
            grade=position.grade if episode.done and identity.place is None else None,
            **(asdict(identity.place) if identity.place else {}),
        )
