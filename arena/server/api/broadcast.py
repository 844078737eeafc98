"""Sending the same messages to many sockets, framed once for all of them.

ASGI frames each message anew for each socket, and writes it by itself. `uvicorn_protocols` offers a way
round that, as an extension in the scope. Under any other server the same bytes go through plain ASGI.
"""

import asyncio

from starlette import websockets

from arena.store.feed import Offer

EXTENSION = "arena.broadcast"
# What a reader who has stopped can be left holding, besides one message and the transport's own allowance.
_MOST_IN_A_WRITE = 64 << 10


def offer_of(socket: websockets.WebSocket) -> Offer | None:
    """The way to write to a socket without waiting, if its server has one."""
    offer: Offer | None = (socket.scope.get("extensions") or {}).get(EXTENSION, {}).get("write")
    return offer


async def send_shared(socket: websockets.WebSocket, messages: tuple[str, ...], timeout_s: float) -> None:
    """Send messages that other sockets get too. Raises `TimeoutError` if the reader has stopped."""
    if is_too_much(messages):
        for message in messages:
            await send_shared(socket, (message,), timeout_s)
        return
    offer = offer_of(socket)
    if offer is None or not offer(messages):
        await send_each(socket, messages, timeout_s)


async def send_each(socket: websockets.WebSocket, messages: tuple[str, ...], timeout_s: float) -> None:
    async with asyncio.timeout(timeout_s):
        for message in messages:
            await socket.send_text(message)


def is_too_much(messages: tuple[str, ...]) -> bool:
    return len(messages) > 1 and sum(map(len, messages)) > _MOST_IN_A_WRITE
