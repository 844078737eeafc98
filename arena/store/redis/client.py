"""The one way to Redis, be it one server or a cluster."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from redis.exceptions import NoScriptError, OutOfMemoryError, ReadOnlyError, ResponseError

from arena.store import disk, keys
from arena.store.clock import Clock
from arena.store.redis.batching import Argument
from arena.store.redis.cluster import Router
from arena.store.scripts import NOW, WRITE_WHEN_FULL, Script
from arena.wire.errors import ArenaError
from arena.wire.records import FORMAT

__all__ = ["Argument", "Connection", "opened"]

logger = logging.getLogger("arena.store")

OLDEST_REDIS = 7
_COMPLAINT_S = 10
SAFE_SETTINGS = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
# Declares that it may write, so Redis refuses it whenever it would refuse a step. It costs no fsync.
_PROBE = "#!lua\nreturn 1"


class Connection:
    """Any failure is raised as `UNAVAILABLE`.

    A failure means that the outcome is unknown, and a command may be sent twice, so every write must be
    idempotent. The keys of one command or script must share a hash slot, unless `allows_any_keys`.
    Every script is given a key, since some hosted services refuse one without. `folder` is where Redis keeps
    its data, if that is on this machine.
    """

    def __init__(self, url: str, clock: Clock | None = None, folder: Path | None = None) -> None:
        self._folder = folder
        self._clock = clock or Clock()
        try:
            self.address = _without_secrets(url)
            self._router = Router(url)
        except ValueError:
            raise ArenaError(
                "A Redis URL looks like redis://host:6379/0, rediss://... or unix:///path."
            ) from None
        self._complaint = ""

    @property
    def allows_any_keys(self) -> bool:
        """Whether Redis is known to be one server, where a script may use keys of different hash slots."""
        return self._router.allows_any_keys

    async def open(self) -> None:
        """Make sure that Redis answers, is new enough, and holds no data of a later format."""
        version = await self._version()
        if int(version.split(".")[0]) < OLDEST_REDIS:
            raise ArenaError(f"Redis at {self.address} is {version}; {OLDEST_REDIS} or later is needed.")
        await self._router.survey()
        stored = await self._demand("GET", keys.FORMAT)
        if stored is None:
            await self._demand("SET", keys.FORMAT, FORMAT, "NX")
        elif int(stored) > FORMAT:
            raise ArenaError(
                f"Redis at {self.address} holds data of format {int(stored)}, and this release reads "
                f"format {FORMAT}. Upgrade clean-arena."
            )

    async def close(self) -> None:
        await self._router.close()

    async def call(self, *command: Argument) -> Any:
        return self._checked(await self._router.send(command))

    async def write_when_full(self, command: str, key: str, *arguments: Argument) -> None:
        """A few bytes that a full Redis must take too, since the host needs them to make room."""
        await self.run(WRITE_WHEN_FULL, [key], command, *arguments)

    async def ask_each_primary(self, *command: Argument) -> list[Any]:
        """The replies of the primaries that answer a command, and allow it."""
        replies = await asyncio.gather(*(node.send(command) for node in self._router.primaries))
        return [reply for reply in replies if not isinstance(reply, Exception)]

    async def run(self, script: Script, script_keys: Sequence[str], *arguments: Argument) -> Any:
        sha, source = script.with_clock(self._clock.lua())
        rest = (len(script_keys), *script_keys, *arguments)
        reply = await self._router.send(("EVALSHA", sha, *rest))
        if isinstance(reply, NoScriptError):
            reply = await self._router.send(("EVAL", source, *rest))
        return self._checked(reply)

    async def now(self) -> float:
        """The time that scripts see, in Unix seconds. Every worker shares it."""
        return float(await self.run(NOW, [keys.FORMAT]) / 1000)

    async def scan(self, pattern: str) -> AsyncIterator[list[str]]:
        """The keys that match, on every primary, a page at a time. A key may come twice."""
        for node in self._router.primaries:
            cursor = None
            while cursor != 0:
                page = await node.send(("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 500))
                cursor, found = self._checked(page)
                yield [key.decode() for key in found]

    async def trouble(self) -> str | None:
        """Why a step could not be stored now, or None. It names no address, so anyone may be told."""
        if self._disk_is_full():
            return disk.FULL
        probe_keys = self._router.key_on_each_primary(keys.PROBE_PREFIX)
        probes = [self._router.send(("EVAL", _PROBE, 1, key)) for key in probe_keys]
        for reply in await asyncio.gather(*probes):
            if isinstance(reply, Exception):
                self._router.doubt()
                return _in_words(reply)
        return None

    async def warnings(self) -> list[str]:
        """What went wrong with the stored data lately, oldest first. Empty while Redis cannot be read."""
        stored = await self._router.send(("LRANGE", keys.WARNINGS, 0, -1))
        if isinstance(stored, Exception):
            return []
        return [each.decode() for each in stored]

    async def risks(self) -> str | None:
        """A warning if Redis's settings can lose a step that was answered, or cannot be read."""
        asked = [node.send(("CONFIG GET", *SAFE_SETTINGS)) for node in self._router.primaries]
        unsafe: set[str] = set()
        for settings in await asyncio.gather(*asked):
            if isinstance(settings, Exception):
                wanted = ", ".join(f"{name} {value}" for name, value in SAFE_SETTINGS.items())
                return (
                    f"Redis at {self.address} does not show its settings. To lose no step it needs {wanted}."
                )
            unsafe |= {
                f"{name} is {settings.get(name)}, not {value}"
                for name, value in SAFE_SETTINGS.items()
                if settings.get(name) != value
            }
        if not unsafe:
            return None
        return f"Redis at {self.address} can lose steps that were answered: {'; '.join(sorted(unsafe))}."

    async def _version(self) -> str:
        """From `HELLO`, which every user may send. `INFO` is among the `@dangerous` commands."""
        greeting = await self._demand("HELLO")
        if isinstance(greeting, list):  # As RESP2 writes a map.
            greeting = dict(zip(greeting[::2], greeting[1::2], strict=True))
        version: bytes = greeting[b"version"]
        return version.decode()

    def _disk_is_full(self) -> bool:
        return self._folder is not None and disk.is_full(self._folder)

    async def _demand(self, *command: Argument) -> Any:
        """`call` for the operator, who is told the cause."""
        reply = await self._router.send(command)
        if isinstance(reply, Exception):
            raise ArenaError(f"Cannot use Redis at {self.address}: {reply}", "UNAVAILABLE")
        return reply

    def _checked(self, reply: Any) -> Any:
        if not isinstance(reply, Exception):
            return reply
        cause = disk.FULL if self._disk_is_full() else _in_words(reply)
        # Reads succeed between the refused writes of a full Redis, so success does not end a complaint.
        if (complaint := f"{time.monotonic() // _COMPLAINT_S} {reply}") != self._complaint:
            self._complaint = complaint
            logger.warning("%s Redis at %s failed: %s", cause, self.address, reply)
        raise ArenaError(f"{cause} Send the same request again shortly.", "UNAVAILABLE")


@asynccontextmanager
async def opened(url: str) -> AsyncIterator[Connection]:
    redis = Connection(url)
    try:
        await redis.open()
        yield redis
    finally:
        await redis.close()


def _in_words(failure: Exception) -> str:
    if isinstance(failure, OutOfMemoryError):
        return "The store is full."
    if isinstance(failure, ReadOnlyError):
        return "The store is read-only."
    if isinstance(failure, ResponseError) and str(failure).startswith("MISCONF"):
        return disk.FULL if "No space left" in str(failure) else "The store cannot write to its disk."
    return "The store cannot be reached."


def _without_secrets(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
