"""The `analyst` profile: the whole table, a count of its errors, and a reward for each one mended."""

from typing import Any

from arena.episode.profiles.native import Native
from arena.episode.profiles.rewards import errors, is_wasted
from arena.episode.state import Episode, Identity, Reward
from arena.table.views import records
from arena.wire.dialects import AnalystAction
from arena.wire.observation import Result
from arena.wire.profiles import AnalystObservation

PER_ERROR_FIXED = 0.15
EFFICIENCY = 0.05
INEFFECTIVE = -0.05
# For each error added, so that it outweighs the most that mending one can earn: 0.15 + 0.05.
PER_ERROR_ADDED = -0.25
COMPLETION = 0.5


class Analyst(Native):
    name = "analyst"
    observation = AnalystObservation
    actions = (AnalystAction,)

    def reward(self, before: Episode, after: Episode, result: Result) -> Reward:
        fixed = errors(before) - errors(after)
        if fixed > 0:
            return Reward(
                round(PER_ERROR_FIXED * fixed + EFFICIENCY + COMPLETION * self.is_finished(after), 2)
            )
        if fixed < 0:
            return Reward(PER_ERROR_ADDED * -fixed)
        tried = is_wasted(before, after, result) or after.position is not before.position
        return Reward(INEFFECTIVE if tried else 0.0)

    def is_finished(self, episode: Episode) -> bool:
        shows_progress = episode.feedback == "truth" or episode.drop.report.failing > 0
        return shows_progress and not errors(episode)

    def own_fields(self, episode: Episode, identity: Identity, result: Result) -> dict[str, Any]:
        return {"dataset": records(episode.table, episode.table.rows), "remaining_errors": errors(episode)}
