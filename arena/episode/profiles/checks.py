"""The `checks` profile: the whole table in view, and a reward for each check that comes to pass."""

from typing import Any

from arena.episode.profiles.fields import summary_in_view, task_description
from arena.episode.profiles.native import Native
from arena.episode.state import Episode, Identity, Reward
from arena.table.views import records
from arena.wire.dialects import ChecksAction
from arena.wire.observation import ColumnType, Result
from arena.wire.profiles import ChecksObservation, ColumnInfo, Dtype

_DTYPES: dict[ColumnType, Dtype] = {
    "text": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "mixed": "mixed",
    "empty": "empty",
}


class Checks(Native):
    name = "checks"
    observation = ChecksObservation
    actions = (ChecksAction,)

    def reward(self, before: Episode, after: Episode, result: Result) -> Reward:
        return Reward(after.position.check_score - before.position.check_score)

    def is_finished(self, episode: Episode) -> bool:
        # Where every check passes as dealt, passing them is no sign that the work is done.
        return episode.drop.report.failing > 0 and episode.position.check_score == 1

    def own_fields(self, episode: Episode, identity: Identity, result: Result) -> dict[str, Any]:
        total, score = episode.drop.report.failing, episode.position.check_score
        return {
            "current_data": records(episode.table, episode.table.rows),
            "column_info": {
                column.name: ColumnInfo(_DTYPES[column.type], column.nulls, column.distinct)
                for column in summary_in_view(episode).columns
            },
            "total_issues": total,
            "issues_fixed": round(score * total),
            "score": score,
            "task_description": task_description(episode),
            "last_action_result": result.message if result.ok else f"Error: {result.message}",
        }
