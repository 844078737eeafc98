"""A WebSocket client that does as little as it can, since it shares two cores with the server under load."""

import asyncio
import base64
import os
from collections.abc import Callable

from websockets.frames import Opcode

from benchmarks.workload import InvalidRun

LOOPBACK = "127.0.0.1"
_FINAL = _MASKED = 0x80
_TEXT, _PING = _FINAL | Opcode.TEXT, _FINAL | Opcode.PING
# A mask of zeros leaves a payload as it is. The server still does the work of applying it.
_MASK = bytes(4)


class Socket(asyncio.Protocol):
    """Messages go to `listener` if there is one, and else answer the pending `ask`."""

    def __init__(self, listener: Callable[[bytes], None] | None = None) -> None:
        self.closed = False
        self._listener = listener or self._answer
        self._buffer = b""
        self._upgraded = False
        self._pending: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()

    async def open(self, port: int, path: str = "/ws") -> "Socket":
        self._transport, _ = await asyncio.get_running_loop().create_connection(lambda: self, LOOPBACK, port)
        self._transport.write(
            f"GET {path} HTTP/1.1\r\nHost: {LOOPBACK}:{port}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n"
            "Sec-WebSocket-Version: 13\r\n\r\n".encode()
        )
        if not (response := await self._pending).startswith(b"HTTP/1.1 101"):
            raise InvalidRun(f"The server refused a socket: {response[:100]!r}")
        return self

    def ask(self, message: bytes) -> asyncio.Future[bytes]:
        if self.closed:
            raise InvalidRun("The server closed a socket.")
        self._pending = asyncio.get_running_loop().create_future()
        self._send(Opcode.TEXT, message)
        return self._pending

    def close(self) -> None:
        self._transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed = True
        if not self._pending.done():
            self._pending.set_exception(InvalidRun("The server closed a socket."))

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        if not self._upgraded:
            if b"\r\n\r\n" not in self._buffer:
                return
            response, self._buffer = self._buffer.split(b"\r\n\r\n", 1)
            self._upgraded = True
            self._answer(response)
        self._buffer = self._buffer[self._take_frames(self._buffer) :]

    def _take_frames(self, data: bytes) -> int:
        """Handle the whole frames in `data`, and return where they end."""
        at = 0
        while at + 2 <= len(data):
            start, length = at + 2, data[at + 1]
            if length >= 126:
                start += 2 if length == 126 else 8
                length = int.from_bytes(data[at + 2 : start])
            if start + length > len(data):
                break
            if data[at] == _TEXT:
                self._listener(data[start : start + length])
            elif data[at] == _PING:
                self._send(Opcode.PONG, data[start : start + length])
            else:
                self.close()
            at = start + length
        return at

    def _answer(self, message: bytes) -> None:
        if not self._pending.done():
            self._pending.set_result(message)

    def _send(self, opcode: Opcode, payload: bytes) -> None:
        size = len(payload)
        length = bytes([_MASKED | size]) if size < 126 else bytes([_MASKED | 126]) + size.to_bytes(2)
        self._transport.write(bytes([_FINAL | opcode]) + length + _MASK + payload)
