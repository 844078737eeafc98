"""Sending the same messages to many sockets, framed once for all of them.

ASGI frames each message anew for each socket, and writes it by itself. `WebSocket` offers a way round that,
as an extension in the scope. Under any other server `send_shared` gives the same bytes through plain ASGI.
"""

import asyncio
from functools import lru_cache

from starlette import websockets
from websockets.frames import Frame, Opcode
from websockets.protocol import State

from arena.server.api import uvicorn_protocols
from arena.store.feed import Offer

EXTENSION = "arena.broadcast"
# What a reader who has stopped can be left holding, besides one message and the transport's own allowance.
_MOST_IN_A_WRITE = 64 << 10


class WebSocket(uvicorn_protocols.WebSocket):
    async def run_asgi(self) -> None:
        if self.scope["path"].endswith("/feed"):
            self.scope["extensions"][EXTENSION] = {"write": self._write}
        try:
            await super().run_asgi()
        finally:
            # It is a reference cycle, which would keep a closed socket until a full collection.
            self.scope["extensions"].pop(EXTENSION, None)

    def _write(self, messages: tuple[str, ...]) -> bool:
        """False, with nothing written, if they are too much at once or the socket is behind or closing."""
        if self.conn.state is not State.OPEN or self.transport.is_closing() or not self.writable.is_set():
            return False
        if _is_too_much(messages):
            return False
        self.transport.write(_framed(messages))
        return True


def offer_of(socket: websockets.WebSocket) -> Offer | None:
    """The way to write to a socket without waiting, if its server has one."""
    offer: Offer | None = (socket.scope.get("extensions") or {}).get(EXTENSION, {}).get("write")
    return offer


async def send_shared(socket: websockets.WebSocket, messages: tuple[str, ...], patience_s: float) -> None:
    """Send messages that other sockets get too. Raises `TimeoutError` if the reader has stopped."""
    if _is_too_much(messages):
        for message in messages:
            await send_shared(socket, (message,), patience_s)
        return
    offer = offer_of(socket)
    if offer is None or not offer(messages):
        await send_each(socket, messages, patience_s)


async def send_each(socket: websockets.WebSocket, messages: tuple[str, ...], patience_s: float) -> None:
    async with asyncio.timeout(patience_s):
        for message in messages:
            await socket.send_text(message)


def _is_too_much(messages: tuple[str, ...]) -> bool:
    return len(messages) > 1 and sum(map(len, messages)) > _MOST_IN_A_WRITE


@lru_cache(maxsize=16)
def _framed(messages: tuple[str, ...]) -> bytes:
    """Uncompressed, which a peer must accept even if it has agreed to compression."""
    return b"".join(Frame(Opcode.TEXT, each.encode()).serialize(mask=False) for each in messages)
