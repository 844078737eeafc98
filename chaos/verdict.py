"""What must hold of a disturbed playing, given an undisturbed one."""

import subprocess
import sys
from pathlib import Path

import msgspec

from chaos.game import Record


def judge(calm: Record, stormy: Record, commitment: str, folder: Path) -> dict[str, bool]:
    return {
        "The final standings are equal": stormy.standings.final and stormy.standings == calm.standings,
        "Every step got the same answer": stormy.answers == calm.answers,
        "Every stored log and result is equal": _episodes(stormy) == _episodes(calm),
        "`arena audit` passes": _passes_audit(stormy, commitment, folder),
        "The spectator ends with the same board": stormy.watched == calm.standings,
        "The spectator heard of no step twice, and missed none": _heard_all(stormy),
    }


def _episodes(record: Record) -> object:
    """Without their times, which differ from one playing to the next."""
    episodes = msgspec.json.decode(record.export)["episodes"]
    for episode in episodes:
        del episode["started_at"]
        for step in episode["steps"]:
            del step["at"]
    return episodes


def _heard_all(record: Record) -> bool:
    """A second snapshot stands in for events that the feed no longer held."""
    once = len(set(record.heard)) == len(record.heard)
    return once and (set(record.heard) == set(record.answers) or record.snapshots > 1)


def _passes_audit(record: Record, commitment: str, folder: Path) -> bool:
    (export := folder / "export.json").write_bytes(record.export)
    command = [sys.executable, "-m", "arena", "audit", str(export), "--commitment", commitment]
    with (folder / "audit.log").open("wb") as log:
        return subprocess.run(command, stdout=log, stderr=log).returncode == 0
