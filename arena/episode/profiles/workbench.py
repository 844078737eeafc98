"""The `workbench` profile: a preview, the issues that the checks find, and a reward in six parts."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict

from arena.checks.report import Report
from arena.episode.profiles.fields import revealed_grade, summary_in_view, task_description
from arena.episode.profiles.native import Native
from arena.episode.profiles.rewards import errors, is_wasted, progress
from arena.episode.state import Episode, Identity, Reward
from arena.table.views import fitting, records
from arena.wire.dialects import WorkbenchAction
from arena.wire.observation import Result
from arena.wire.profiles import ActionResult, ColumnSchema, Issue, RewardParts, WorkbenchObservation

QUALITY_WEIGHT = 0.5
RESOLUTION_WEIGHT = 1.0
SCHEMA_WEIGHT = 0.1
DESTRUCTIVE = -0.1
REDUNDANT = -0.05
PER_STEP = -0.01

_PREVIEW_ROWS = 10
_SAMPLES = 5
_SAMPLE_BYTES = 500
_ISSUE_ROWS = 20
_SCHEMA_CHECKS = ("type", "format", "pattern")


class Workbench(Native):
    name = "workbench"
    observation = WorkbenchObservation
    actions = (WorkbenchAction,)

    def reward(self, before: Episode, after: Episode, result: Result) -> Reward:
        was, now = before.position.report, after.position.report
        parts = RewardParts(
            quality_improvement=QUALITY_WEIGHT * (now.quality.overall - was.quality.overall),
            issue_resolution=RESOLUTION_WEIGHT * (max(progress(after), -1.0) - max(progress(before), -1.0)),
            schema_validity=SCHEMA_WEIGHT * (_schema_validity(now) - _schema_validity(was)),
            destructive_penalty=DESTRUCTIVE if errors(after) > errors(before) else 0.0,
            redundant_penalty=REDUNDANT if is_wasted(before, after, result) else 0.0,
            step_penalty=PER_STEP,
        )
        return Reward(sum(asdict(parts).values()), asdict(parts))

    def own_fields(self, episode: Episode, identity: Identity, result: Result) -> dict[str, Any]:
        table, position, grade = episode.table, episode.position, revealed_grade(episode, identity)
        preview = records(table, table.rows[:_PREVIEW_ROWS])
        issues = list(_issues(episode))
        return {
            "task_description": task_description(episode),
            "table_preview": preview,
            "preview_row_ids": table.rows[: len(preview)].tolist(),
            "column_schema": dict(_schema(episode)),
            "detected_issues": issues,
            "quality_metrics": position.report.quality,
            "issues_remaining": len(issues),
            "flagged_rows": position.flags.in_order(),
            "last_action_result": ActionResult(result.ok, result.message),
            "reward_parts": _last_parts(episode),
            "final_score": grade and grade.score,
        }

    def info(self, episode: Episode, identity: Identity) -> dict[str, Any]:
        info = super().info(episode, identity)
        if "grade" in info:
            info["grade"]["final_score"] = info["grade"]["score"]
        return info | {"reward_parts": asdict(_last_parts(episode))}


def _last_parts(episode: Episode) -> RewardParts:
    return RewardParts(**((episode.last and episode.last.reward_parts) or {}))


def _schema_validity(report: Report) -> float:
    passed = [status.passed for status in report.statuses if status.kind in _SCHEMA_CHECKS]
    return sum(passed) / len(passed) if passed and not report.under_floor else 0.0


def _schema(episode: Episode) -> Iterator[tuple[str, ColumnSchema]]:
    for column in summary_in_view(episode).columns:
        samples = [value for value, _ in episode.table.tally(column.name)[:_SAMPLES]]
        yield (
            column.name,
            ColumnSchema(column.type, column.nulls, column.distinct, fitting(samples, _SAMPLE_BYTES)),
        )


def _issues(episode: Episode) -> Iterator[Issue]:
    tables = episode.position.tables
    for check, status in zip(episode.drop.checklist.checks, episode.position.report.statuses, strict=True):
        if not status.passed:
            share = status.failing / len(tables[check.table])
            yield Issue(
                type={"required": "missing", "unique": "duplicates"}.get(check.kind, check.kind),
                column=check.columns[0] if check.columns else None,
                count=status.failing,
                severity="high" if share >= 0.2 else "medium" if share >= 0.05 else "low",
                table=check.table,
                row_ids=check.failing(tables)[:_ISSUE_ROWS].tolist(),
            )
    for brief in episode.drop.brief.tables:
        if (lacking := brief.min_rows - len(tables[brief.name])) > 0:
            yield Issue("too_few_rows", None, lacking, "high", brief.name, [])
