"""JSON Schemas of the wire types. `python -m arena.wire.schemas FOLDER` writes them."""

import json
import sys
from pathlib import Path
from typing import Any

import msgspec

from arena.wire import (
    dialects,
    export,
    feed,
    frames,
    hosted,
    hosting,
    observation,
    operations,
    profiles,
    records,
    series,
    warmups,
)

DOCUMENTS: dict[str, Any] = {
    "request": frames.Request,
    "response": frames.NativeResponse,
    "operation": operations.Operation,
    "observation": observation.Observation,
    "grade": observation.Grade,
    "problem": frames.Problem,
    "feed-event": feed.FeedEvent,
    "tournament-spec": hosting.TournamentSpec,
    "created": hosting.Created,
    "entrant-spec": hosting.EntrantSpec,
    "invitation": hosting.Invitation,
    "tournament": hosting.TournamentDetails,
    "tournament-list": hosting.TournamentList,
    "standings": hosting.Standings,
    "leaderboard": warmups.Leaderboard,
    "own-attempts": warmups.OwnAttempts,
    "own-program": hosted.OwnProgram,
    "run-queue": hosted.RunQueue,
    "run-taken": hosted.Taken,
    "run-report": hosted.RunReport,
    "series-standings": series.SeriesStandings,
    "task-list": hosting.TaskList,
    "head-to-head": hosting.HeadToHead,
    "amendment-spec": hosting.AmendmentSpec,
    "seeds": export.Seeds,
    "episode-record": export.EpisodeRecord,
    "drop-record": records.DropRecord,
    "checks-action": dialects.ChecksAction,
    "checks-observation": profiles.ChecksObservation,
    "commands-action": dialects.CommandAction,
    "commands-observation": profiles.CommandsObservation,
    "analyst-action": dialects.AnalystAction,
    "analyst-observation": profiles.AnalystObservation,
    "workbench-action": dialects.WorkbenchAction,
    "workbench-observation": profiles.WorkbenchObservation,
    "gym-action": dialects.GymAction,
    "gym-observation": profiles.GymObservation,
}

# What may ride along with an operation, and is taken off before it is read.
_ENVELOPE = {
    "step": {"description": "The number that this step will have", "type": "integer", "minimum": 1},
    "metadata": {"description": "Ignored", "type": "object"},
}


def schema_of(kind: Any) -> dict[str, Any]:
    schema = msgspec.json.schema(kind)
    for operation in operations.OPERATIONS.values():
        if operation.__name__ in schema.get("$defs", ()):
            schema["$defs"][operation.__name__]["properties"] |= _ENVELOPE
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def files() -> dict[str, str]:
    return {f"{name}.json": json.dumps(schema_of(kind), indent=1) + "\n" for name, kind in DOCUMENTS.items()}


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files().items():
        (folder / name).write_text(text)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
