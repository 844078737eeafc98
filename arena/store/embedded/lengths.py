"""Noticing that Redis's append-only files are shorter than they were.

Redis takes a file that ends between two commands for a whole one, so their lengths are kept beside them.
"""

from contextlib import suppress
from pathlib import Path

import msgspec

# The record is padded and overwritten in place, so that it can be kept up on a full disk.
_RECORD_BYTES = 512

Lengths = dict[str, int]


class LengthRecord:
    """The length that each append-only file of one folder is known to have reached."""

    def __init__(self, folder: Path) -> None:
        self._files = folder / "appendonlydir"
        self._path = folder / "lengths.json"
        self._last_seen: Lengths = {}
        try:
            self._known = msgspec.json.decode(self._path.read_bytes(), type=Lengths)
        except (OSError, msgspec.DecodeError):
            self._known = {}

    def missing_bytes(self) -> int:
        """How much shorter the files are than they were. Ask while no Redis is running on them."""
        found = self._measure()
        newest = max(map(_generation, found), default=0)
        missing = 0
        for name, length in self._known.items():
            was_compacted = name not in found and _generation(name) < newest
            if not was_compacted:
                missing += max(0, length - found.get(name, 0))
        return missing

    def reset(self) -> None:
        """Take the files as they are for whole."""
        self._last_seen = self._measure()
        self._save(self._last_seen)

    def update(self) -> None:
        """Record growth. A length counts once it is seen twice: Redis takes back a write that fails."""
        found = self._measure()
        if not found:
            return
        reached = {}
        for name, length in found.items():
            seen_twice = min(length, self._last_seen.get(name, 0))
            reached[name] = max(seen_twice, self._known.get(name, 0))
        self._last_seen = found
        if reached != self._known:
            self._save(reached)

    def _measure(self) -> Lengths:
        found = {}
        for file in self._files.glob("appendonly.aof.*.aof"):
            with suppress(FileNotFoundError):
                found[file.name] = file.stat().st_size
        return found

    def _save(self, lengths: Lengths) -> None:
        """If that fails, the earlier record stands, and a later loss is understated."""
        self._known = lengths
        with suppress(OSError), self._path.open("r+b" if self._path.exists() else "wb") as file:
            file.write(msgspec.json.encode(lengths).ljust(_RECORD_BYTES))
            file.truncate()


def _generation(name: str) -> int:
    """The 3 of `appendonly.aof.3.incr.aof`. Each compaction writes files with a higher number."""
    return int(name.split(".")[2])
