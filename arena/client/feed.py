"""Watching a tournament."""

import asyncio
from collections.abc import AsyncGenerator
from typing import get_args
from urllib.parse import urlencode

import msgspec
from websockets.asyncio.client import ClientConnection, connect

from arena.client import sockets
from arena.client.address import Address, tournament_path
from arena.client.io_requests import RetryableFailure
from arena.client.retry import PASSING, PATIENCE, TIMEOUT, Retries
from arena.client.silence import SilenceLimit, receive_async
from arena.wire.errors import ArenaError
from arena.wire.feed import FeedEvent
from arena.wire.frames import ErrorFrame

_DECODER: msgspec.json.Decoder[FeedEvent | ErrorFrame] = msgspec.json.Decoder(FeedEvent | ErrorFrame)
_KNOWN = {kind.__struct_config__.tag for kind in get_args(FeedEvent | ErrorFrame)}
_SETTLED = 10.0
# The socket pings every 20 s, so a feed that is alive is never silent for this long.
_LONGEST_SILENCE = 40.0


class _Typed(msgspec.Struct):
    type: str


async def follow(
    url: str, tournament: str, *, since: str = "", patience: float = PATIENCE
) -> AsyncGenerator[FeedEvent, None]:
    """A snapshot, then each event as it happens. After an outage: all that was missed, or a fresh snapshot.

    The feed stays open after the end, so stop at an event whose `standings` are `final`. Raises
    `ArenaError` for an unknown tournament, and after `patience` seconds without the server.
    """
    address = Address.parse(url)
    path = tournament_path(tournament, "/feed")
    retries = Retries(address.http(), patience)
    while True:
        query = f"?{urlencode({'since': since})}" if since else ""
        try:
            async with connect(
                address.websocket(path + query), **sockets.options(address, TIMEOUT)
            ) as socket:
                retries.reached = True
                silence = SilenceLimit(socket.protocol, _LONGEST_SILENCE, pings_count=True)
                while not isinstance(
                    heard := _read(await _receive(socket, silence, retries)), RetryableFailure
                ):
                    retries.start_afresh()
                    if heard is not None:
                        since = heard.cursor or since
                        yield heard
        except sockets.FAILURES as failure:
            heard = sockets.retryable_failure(failure, address)
        await asyncio.sleep(retries.delay_after(heard))


async def _receive(socket: ClientConnection, silence: SilenceLimit, retries: Retries) -> bytes:
    """A feed may have nothing to say. A connection that stays open for a while ends an outage too."""
    try:
        return await asyncio.wait_for(socket.recv(decode=False), _SETTLED)
    except TimeoutError:
        retries.start_afresh()
        return await receive_async(socket, silence)


def _read(frame: bytes) -> FeedEvent | RetryableFailure | None:
    """None for a kind of event that a later release has added."""
    try:
        if msgspec.json.decode(frame, type=_Typed).type not in _KNOWN:
            return None
        event = _DECODER.decode(frame)
    except msgspec.DecodeError:
        raise ArenaError("The server's feed is not one that an arena gives. Check the URL.") from None
    if not isinstance(event, ErrorFrame):
        return event
    if event.data.code in PASSING:
        return RetryableFailure(event.data.message, event.data.code)
    raise ArenaError(event.data.message, event.data.code)
