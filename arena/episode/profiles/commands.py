"""The `commands` profile: everything as text, and a reward that follows quality."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from arena.episode.profiles.fields import task_description
from arena.episode.profiles.native import Native
from arena.episode.profiles.rewards import is_wasted
from arena.episode.state import Episode, Identity, Reward
from arena.table.table import Table
from arena.table.views import PREVIEW_BYTES, PREVIEW_ROWS, fitting
from arena.wire.dialects import CommandAction
from arena.wire.observation import Result, TableSummary
from arena.wire.profiles import CommandsObservation

WASTED_STEP = -0.01
# What was read is in `result` too, and the two must fit into one reply.
_MOST_SHOWN = 60_000


class Commands(Native):
    name = "commands"
    observation = CommandsObservation
    actions = (CommandAction,)

    def reward(self, before: Episode, after: Episode, result: Result) -> Reward:
        if is_wasted(before, after, result):
            return Reward(WASTED_STEP)
        return Reward(after.position.report.quality.overall - before.position.report.quality.overall)

    def own_fields(self, episode: Episode, identity: Identity, result: Result) -> dict[str, Any]:
        position = episode.position
        return {
            "task_description": task_description(episode),
            "data_preview": "\n".join(line for table in position.tables.values() for line in _preview(table)),
            "data_summary": "\n".join(line for summary in position.summaries for line in _summary(summary)),
            "quality_report": position.report.quality,
            "last_result": "\n".join(_result(result)),
        }


def _preview(table: Table) -> Iterator[str]:
    first = table.rows[:PREVIEW_ROWS]
    last = table.rows[PREVIEW_ROWS:][-PREVIEW_ROWS:]
    yield f"{table.name}: {_json(['row', *table.columns])}"
    yield from _lines(table.read(first), PREVIEW_BYTES // 2)
    if hidden := len(table) - len(first) - len(last):
        yield f"… {hidden} more"
    yield from _lines(table.read(last), PREVIEW_BYTES // 2)


def _summary(summary: TableSummary) -> Iterator[str]:
    yield f"{summary.name}: {summary.row_count} rows, {len(summary.columns)} columns"
    for column in summary.columns:
        yield f"{column.name}: {column.type}, {column.nulls} null, {column.distinct} distinct"


def _result(result: Result) -> Iterator[str]:
    yield result.message if result.ok else f"Error: {result.message}"
    if result.columns is not None:
        is_view = result.truncated is None
        header = ["row", *result.columns] if is_view else result.columns
        yield from _lines([header, *(result.rows or ())], _MOST_SHOWN)
    if result.values is not None:
        yield f"statistics: {_json(result.statistics)}"
        yield f"patterns: {_json(result.patterns)}"
        yield "values:"
        yield from _lines(result.values, _MOST_SHOWN)


def _lines(items: Iterable[object], most_bytes: int) -> list[str]:
    """Each item as JSON, which shows stray spaces and tells "30" from 30."""
    lines = list(map(_json, items))
    shown = fitting(lines, most_bytes)
    return (
        shown if len(shown) == len(lines) else [*shown, f"… {len(lines) - len(shown)} more do not fit here"]
    )


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
