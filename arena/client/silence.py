"""Waiting for a message for as long as it keeps arriving, however slowly."""

import asyncio
import time

from websockets.asyncio.client import ClientConnection as AsyncConnection
from websockets.frames import CTRL_OPCODES, Frame
from websockets.protocol import Protocol
from websockets.sync.client import ClientConnection


class SilenceLimit:
    """Allows a connection `seconds` without a byte. Pings and pongs count only if `pings_count`.

    websockets reports nothing until a frame is whole, so this listens where bytes enter its parser.
    """

    def __init__(self, protocol: Protocol, seconds: float, *, pings_count: bool = False) -> None:
        self._seconds = seconds
        self.restart()
        parse = protocol.receive_data

        def receive_data(data: bytes | bytearray) -> None:
            parse(data)
            if pings_count or not _only_control_frames(protocol):
                self.restart()

        protocol.receive_data = receive_data  # type: ignore[method-assign]

    def restart(self) -> None:
        self._ends_at = time.monotonic() + self._seconds

    def seconds_left(self) -> float:
        return max(0.0, self._ends_at - time.monotonic())


def receive(socket: ClientConnection, limit: SilenceLimit) -> bytes:
    """The next message. Raises `TimeoutError` once the limit is reached."""
    limit.restart()
    while True:
        try:
            return socket.recv(limit.seconds_left(), decode=False)
        except TimeoutError:
            if not limit.seconds_left():
                raise


async def receive_async(socket: AsyncConnection, limit: SilenceLimit) -> bytes:
    """`receive`, for asyncio. A request that is still going out is no silence either."""
    limit.restart()
    while True:
        unsent = socket.transport.get_write_buffer_size()
        try:
            async with asyncio.timeout(limit.seconds_left()):
                return await socket.recv(decode=False)
        except TimeoutError:
            if socket.transport.get_write_buffer_size() < unsent:
                limit.restart()
            if not limit.seconds_left():
                raise


def _only_control_frames(protocol: Protocol) -> bool:
    parsed = protocol.events
    return bool(parsed) and all(isinstance(each, Frame) and each.opcode in CTRL_OPCODES for each in parsed)
