"""The one way to Redis."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import NoScriptError, RedisError

from arena.store import keys
from arena.store.scripts import Script
from arena.wire.errors import ArenaError
from arena.wire.records import FORMAT

Argument = str | bytes | int | float
logger = logging.getLogger("arena.store")

OLDEST_REDIS = 7
_TIMEOUT_S = 5
_LARGEST_BATCH = 1000


class Connection:
    """Sends all the commands that are waiting as one pipeline, so that they share a round trip and an fsync.

    A failure means that the outcome is unknown, and a command may be sent twice, so every write must be
    idempotent. Any failure is raised as `UNAVAILABLE`.
    """

    def __init__(self, url: str) -> None:
        try:
            self.address = _without_secrets(url)
            self._redis = Redis.from_url(
                url,
                retry=Retry(NoBackoff(), 1),
                socket_timeout=_TIMEOUT_S,
                socket_connect_timeout=_TIMEOUT_S / 2,
            )
        except ValueError:
            raise ArenaError(
                "A Redis URL looks like redis://host:6379/0, rediss://... or unix:///path."
            ) from None
        self._waiting: list[tuple[tuple[Argument, ...], asyncio.Future[Any]]] = []
        self._sender: asyncio.Task[None] | None = None
        self._complaint = ""

    async def open(self) -> None:
        """Make sure that Redis answers, is new enough, and holds no data of a later format."""
        try:
            version = str((await self._redis.info("server"))["redis_version"])
            if int(version.split(".")[0]) < OLDEST_REDIS:
                raise ArenaError(f"Redis at {self.address} is {version}; {OLDEST_REDIS} or later is needed.")
            stored = await self._redis.get(keys.FORMAT)
            if stored is None:
                await self._redis.set(keys.FORMAT, FORMAT, nx=True)
            elif int(stored) > FORMAT:
                raise ArenaError(
                    f"Redis at {self.address} holds data of format {int(stored)}, and this release reads "
                    f"format {FORMAT}. Upgrade clean-arena."
                )
        except (RedisError, OSError, TypeError) as error:
            raise ArenaError(f"Cannot use Redis at {self.address}: {error}", "UNAVAILABLE") from None

    async def close(self) -> None:
        if self._sender is not None:
            await self._sender
        await self._redis.aclose()

    async def call(self, *command: Argument) -> Any:
        return self._checked(await self._send(command))

    async def run(self, script: Script, script_keys: Sequence[str], *arguments: Argument) -> Any:
        rest = (len(script_keys), *script_keys, *arguments)
        reply = await self._send(("EVALSHA", script.sha, *rest))
        if isinstance(reply, NoScriptError):
            reply = await self._send(("EVAL", script.source, *rest))
        return self._checked(reply)

    async def now(self) -> float:
        """Redis's clock, which every worker shares."""
        seconds, microseconds = await self.call("TIME")
        return float(seconds + microseconds / 1e6)

    def _send(self, command: tuple[Argument, ...]) -> asyncio.Future[Any]:
        loop = asyncio.get_running_loop()
        reply = loop.create_future()
        self._waiting.append((command, reply))
        if self._sender is None:
            self._sender = loop.create_task(self._drain())
        return reply

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_LARGEST_BATCH], self._waiting[_LARGEST_BATCH:]
            try:
                pipeline = self._redis.pipeline(transaction=False)
                for command, _ in batch:
                    pipeline.execute_command(*command)
                replies = await pipeline.execute(raise_on_error=False)
            except Exception as error:
                # Those who queued meanwhile would only wait out the same time-out again.
                batch, self._waiting = batch + self._waiting, []
                replies = [error] * len(batch)
            for (_, future), reply in zip(batch, replies, strict=True):
                if not future.done():
                    future.set_result(reply)
        self._sender = None

    def _checked(self, reply: Any) -> Any:
        if not isinstance(reply, Exception):
            self._complaint = ""
            return reply
        if str(reply) != self._complaint:
            self._complaint = str(reply)
            logger.warning("Redis at %s failed: %s", self.address, reply)
        raise ArenaError("The store cannot be reached. Send the same request again shortly.", "UNAVAILABLE")


def _without_secrets(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
