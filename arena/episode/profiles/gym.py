"""The `gym` profile: a vector of features, masks, and small dense rewards."""

from typing import Any

from arena.episode.dialects.gym import ACTION_SIZES, ACTIONS
from arena.episode.profiles.features import FEATURE_COUNT, FEATURE_NAMES, action_mask, features
from arena.episode.profiles.native import Native
from arena.episode.profiles.rewards import is_wasted, progress
from arena.episode.state import Episode, Identity, Reward
from arena.wire.dialects import GymAction, GymVector
from arena.wire.observation import Result
from arena.wire.profiles import GymObservation

__all__ = ["ACTIONS", "ACTION_SIZES", "FEATURE_COUNT", "FEATURE_NAMES", "Gym", "action_mask", "features"]

MAX_REWARD = 0.1
WASTED_STEP = -0.001


class Gym(Native):
    name = "gym"
    observation = GymObservation
    actions = (GymAction, GymVector)

    def reward(self, before: Episode, after: Episode, result: Result) -> Reward:
        if is_wasted(before, after, result):
            return Reward(WASTED_STEP)
        # Scaled, not clipped: a clipped loss could be won back in small steps, at a profit.
        return Reward(MAX_REWARD / 2 * (_standing(after) - _standing(before)))

    def own_fields(self, episode: Episode, identity: Identity, result: Result) -> dict[str, Any]:
        return {
            "features": features(episode),
            "action_mask": action_mask(episode),
            "selected_table": episode.table.name,
            "merges_cleanly": _merges_cleanly(episode),
        }


def _standing(episode: Episode) -> float:
    """Progress, with harm squeezed into (-1, 0) so that more of it always costs more."""
    made = progress(episode)
    return made if made >= 0 else made / (1 - made)


def _merges_cleanly(episode: Episode) -> bool | None:
    """Whether each reference to another table finds exactly one row there."""
    joins = [
        ((table.name, rule.name), rule.references)
        for table in episode.drop.brief.tables
        for rule in table.columns
        if rule.references is not None and rule.references[0] != table.name
    ]
    if not joins:
        return None
    report = episode.position.report
    failing = {(each.table, *each.columns, each.kind) for each in report.statuses if not each.passed}
    return not report.under_floor and all(
        failing.isdisjoint([(*child, "references"), (*child, "required"), (*parent, "unique")])
        for child, parent in joins
    )
