"""Noticing that Redis's append-only files are shorter than they were, and saying so.

Redis takes a file that ends between two commands for a whole one, so their lengths are kept beside them.
"""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import redis

from arena.store import keys

# The record is padded and overwritten in place, so that it can be kept up on a full disk.
_RECORD_BYTES = 512
_WARNING_LIFETIME_S = 7 * 24 * 3600
_MOST_WARNINGS = 10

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


def describe_loss(missing_bytes: int, redis_log: str) -> str | None:
    """A warning, or None if nothing was lost. `redis_log` is what Redis logged as it loaded its files."""
    opening = f"At a start on {datetime.now(UTC):%Y-%m-%d %H:%M} UTC, Redis's append-only file was cut short"
    if missing_bytes:
        return (
            f"{opening}: at least {missing_bytes:,} bytes that had been written are gone. "
            "Steps, results and host's calls that were answered may be missing."
        )
    if "aof-load-truncated is enabled" in redis_log:
        return (
            f"{opening} in the middle of a write, which was dropped. After a crash that write had not been "
            "answered. If the file was copied or damaged, steps that were answered may be missing."
        )
    return None


def store_warning(client: redis.Redis, warning: str) -> None:
    """Keep a warning in Redis, where every worker's `/health` finds it. Raises `RedisError`."""
    with client.pipeline() as writes:
        writes.rpush(keys.WARNINGS, warning)
        writes.ltrim(keys.WARNINGS, -_MOST_WARNINGS, -1)
        writes.expire(keys.WARNINGS, _WARNING_LIFETIME_S)
        writes.execute()


def _generation(name: str) -> int:
    """The 3 of `appendonly.aof.3.incr.aof`. Each compaction writes files with a higher number."""
    return int(name.split(".")[2])
