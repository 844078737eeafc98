"""One Redis server, and the batching of commands to it."""

import asyncio
from typing import Any, NamedTuple

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

Argument = str | bytes | int | float
Command = tuple[Argument, ...]

_TIMEOUT_S = 5
_LARGEST_BATCH = 1000


class _Request(NamedTuple):
    commands: tuple[Command, ...]
    reply: asyncio.Future[Any]


class Node:
    """Sends all the commands that are waiting as one pipeline, which shares a round trip and an fsync."""

    def __init__(self, url: str) -> None:
        self._redis = Redis.from_url(
            url,
            retry=Retry(NoBackoff(), 1),
            socket_timeout=_TIMEOUT_S,
            socket_connect_timeout=_TIMEOUT_S / 2,
        )
        self._waiting: list[_Request] = []
        self._sender: asyncio.Task[None] | None = None

    def send(self, *commands: Command) -> asyncio.Future[Any]:
        """Send commands with no other between them. The result is the last one's reply, or an exception."""
        loop = asyncio.get_running_loop()
        reply = loop.create_future()
        self._waiting.append(_Request(commands, reply))
        if self._sender is None:
            self._sender = loop.create_task(self._drain())
        return reply

    async def close(self) -> None:
        if self._sender is not None:
            await self._sender
        await self._redis.aclose()

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_LARGEST_BATCH], self._waiting[_LARGEST_BATCH:]
            try:
                replies = await self._exchange(batch)
            except Exception as error:
                # Those who queued meanwhile would only wait out the same time-out again.
                batch, self._waiting = batch + self._waiting, []
                replies = [error] * len(batch)
            for request, reply in zip(batch, replies, strict=True):
                if not request.reply.done():
                    request.reply.set_result(reply)
        self._sender = None

    async def _exchange(self, batch: list[_Request]) -> list[Any]:
        pipeline, ends = self._redis.pipeline(transaction=False), []
        for request in batch:
            for command in request.commands:
                pipeline.execute_command(*command)
            ends.append(len(pipeline) - 1)
        replies = await pipeline.execute(raise_on_error=False)
        return [replies[end] for end in ends]
