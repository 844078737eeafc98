"""One Redis server, and the batching of commands to it."""

import asyncio
from typing import Any

import hiredis
from redis import exceptions
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

Argument = str | bytes | int | float
Command = tuple[Argument, ...]
_Request = tuple[tuple[Command, ...], asyncio.Future[Any]]

_TIMEOUT_S = 5
_LARGEST_BATCH = 1000


class Node:
    """Sends all the commands that are waiting in one write, so that they share a round trip and an fsync.

    It keeps one of redis-py's connections to itself. A pool, a pipeline and a timer for each reply would cost
    several times as much as the exchange.
    """

    def __init__(self, url: str) -> None:
        self._redis = Redis.from_url(url, retry=Retry(NoBackoff(), 0), socket_connect_timeout=_TIMEOUT_S / 2)
        self._connection = self._redis.connection_pool.make_connection()  # type: ignore[no-untyped-call]
        self._waiting: list[_Request] = []
        self._sender: asyncio.Task[None] | None = None

    def send(self, *commands: Command) -> asyncio.Future[Any]:
        """Send commands with no other between them. The result is the last one's reply, or an exception."""
        reply: asyncio.Future[Any] = asyncio.Future()
        self._waiting.append((commands, reply))
        if self._sender is None:
            self._sender = asyncio.create_task(self._drain())
        return reply

    async def close(self) -> None:
        if self._sender is not None:
            await self._sender
        await self._connection.disconnect()
        await self._redis.aclose()

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_LARGEST_BATCH], self._waiting[_LARGEST_BATCH:]
            try:
                replies = await self._insist(batch)
            except Exception as error:
                # Those who queued meanwhile would only wait out the same time-out again.
                batch, self._waiting = batch + self._waiting, []
                replies = [error] * len(batch)
            for (_, future), reply in zip(batch, replies, strict=True):
                if not future.done():
                    future.set_result(reply)
        self._sender = None

    async def _insist(self, batch: list[_Request]) -> list[Any]:
        """Try twice. Finding that Redis has closed the connection since the last batch is no try."""
        tries = 2
        while True:
            was_open = self._connection.is_connected
            try:
                if not was_open:
                    await self._connect()
                replies = await self._exchange(batch)
            except (exceptions.ConnectionError, exceptions.TimeoutError) as error:
                tries -= not was_open or isinstance(error, exceptions.TimeoutError)
                if not tries:
                    raise
            else:
                if any(isinstance(reply, exceptions.ReadOnlyError) for reply in replies):
                    # After a failover the same address leads to the new primary, but only for a new socket.
                    await self._connection.disconnect(nowait=True)
                return replies

    async def _connect(self) -> None:
        """Each reply of the handshake has the whole time limit."""
        self._connection.socket_timeout = _TIMEOUT_S
        await self._connection.connect()
        self._connection.socket_timeout = None

    async def _exchange(self, batch: list[_Request]) -> list[Any]:
        packed = [_packed(*command) for commands, _ in batch for command in commands]
        try:
            async with asyncio.timeout(_TIMEOUT_S) as limit:
                await self._connection.send_packed_command(packed, check_health=False)
                return await self._replies(batch, limit)
        except BaseException as error:
            # Replies that are still on their way must not be taken for those of the next batch.
            await self._connection.disconnect(nowait=True)
            if isinstance(error, TimeoutError):
                raise exceptions.TimeoutError(f"No answer in {_TIMEOUT_S} s") from None
            raise

    async def _replies(self, batch: list[_Request], limit: asyncio.Timeout) -> list[Any]:
        """The limit is on silence: it is put off, at most once a second, while replies keep coming."""
        replies, now = [], asyncio.get_running_loop().time
        for commands, _ in batch:
            if (due := now() + _TIMEOUT_S) > (limit.when() or due) + 1:
                limit.reschedule(due)
            for command in commands:
                try:
                    reply = await self._redis.parse_response(self._connection, str(command[0]))
                except exceptions.ResponseError as refusal:
                    reply = refusal
            replies.append(reply)
        return replies


def _packed(name: Argument, *arguments: Argument) -> bytes:
    words: Any = (*str(name).split(), *arguments)
    packed: bytes = hiredis.pack_command(words)
    return packed
