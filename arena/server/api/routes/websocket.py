"""`/ws`: one reply to each request, and no other frames."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import get_args

import msgspec
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from arena.server.api.bodies import decode, problem, too_large, unpack
from arena.server.api.idling import idle_watch
from arena.server.api.mcp.websocket import McpSocket
from arena.server.limits.connections import ConnectionSlot
from arena.server.limits.quotas import visit
from arena.server.limits.threads import run_cpu_bound
from arena.server.play.live_episode import Seat
from arena.server.services import is_contest, services
from arena.server.settings import MIB, flag_of
from arena.wire import frames
from arena.wire.errors import ArenaError, unknown

_TYPES = [str(kind.__struct_config__.tag) for kind in get_args(frames.Request)]
# How long a socket for which there is no place has to show that it is an entrant's.
_GRACE_S = 10
_LONGEST_RESET = 10_000
_TRY_AGAIN_LATER = 1013


class Conversation:
    """One socket's requests. An error leaves it at the episode that it had."""

    def __init__(self, socket: WebSocket, slot: ConnectionSlot) -> None:
        self._services = services(socket)
        self._limiter = self._services.limiter
        self._slot = slot
        self._mcp = McpSocket(socket)
        self._seat: Seat | None = None

    async def answer(self, data: str | bytes) -> bytes | None:
        """The reply to a frame, or None if the frame asks to close."""
        try:
            self._take_in(data)
            return await self._reply_to(data)
        except Exception as error:
            # A refusal may wait for nothing, and a stream of them must not keep the loop to itself.
            await asyncio.sleep(0)
            return msgspec.json.encode(frames.ErrorFrame(problem(error)))
        finally:
            self._limiter.settle()

    def _take_in(self, data: str | bytes) -> None:
        visit().begin(size := len(data) if data.isascii() or isinstance(data, bytes) else len(data.encode()))
        if self._seat is not None and self._seat.identity.place is not None:
            self._limiter.charge_player(self._seat.identity)
        if size > self._limiter.limits.message_mib * MIB:
            raise ArenaError(f"{too_large('frame', self._limiter.limits, 'message_mib')}.")

    async def _reply_to(self, data: str | bytes) -> bytes | None:
        if not self._slot.is_admitted and not _asks_to_compete(data):
            raise self._limiter.no_room()
        if (reply := await self._mcp.answer(data, self._seat)) is not None:
            return reply
        request = await unpack(partial(_read_request, data), self._limiter)
        if isinstance(request, frames.CloseRequest):
            return None
        return await run_cpu_bound(0, partial(msgspec.json.encode, await self._respond(request)))

    async def _respond(self, request: frames.Request) -> frames.Response:
        if isinstance(request, frames.ResetRequest):
            return await self._reset(request.data or frames.Reset())
        self._seat = await self._mcp.current(self._seat)
        if self._seat is None:
            raise ArenaError(
                "This connection has no episode. Send a reset; with `resume` and a key it continues one.",
                "NO_EPISODE",
            )
        if isinstance(request, frames.StepRequest):
            self._seat, answer = await self._seat.play(request.data)
            return frames.ObservationFrame(answer)
        return frames.StateFrame(await self._seat.state())

    async def _reset(self, reset: frames.Reset) -> frames.Response:
        if not is_contest(reset):
            # Before the drop is dealt, so that a refusal costs nothing.
            self._slot.require_room(self._limiter.charge_address())
        seat = await self._services.seat(reset)
        self._slot.hold(seat)
        self._seat = seat
        await self._mcp.adopt(seat)
        return frames.ObservationFrame(await seat.opening())


async def play(socket: WebSocket) -> None:
    await socket.accept()
    limiter = services(socket).limiter
    with ConnectionSlot(limiter, "play") as slot, suppress(WebSocketDisconnect, TimeoutError):
        try:
            await _converse(socket, slot, limiter.limits.idle_seconds)
        except TimeoutError:
            async with asyncio.timeout(_GRACE_S):
                await socket.close(reason=f"Idle for too long ({flag_of('idle_seconds')}). Resume to go on.")


async def _converse(socket: WebSocket, slot: ConnectionSlot, idle_s: float) -> None:
    conversation, reply = Conversation(socket, slot), None
    async with idle_watch() as watch:
        while True:
            # A client that does not take its reply is as idle as one that sends nothing.
            watch.start(idle_s if slot.is_admitted else _GRACE_S)
            if reply is not None:
                await socket.send_text(reply.decode())
                if not slot.is_admitted:
                    return await socket.close(_TRY_AGAIN_LATER)
            message = await socket.receive()
            watch.stop()
            if message["type"] != "websocket.receive":
                return None
            reply = await conversation.answer(message.get("text") or message.get("bytes") or "")
            if reply is None:
                return await socket.close()


def _asks_to_compete(data: str | bytes) -> bool:
    with suppress(ArenaError):
        request: frames.Request | None = decode(data, frames.Request) if len(data) < _LONGEST_RESET else None
        return isinstance(request, frames.ResetRequest) and is_contest(request.data or frames.Reset())
    return False


def _read_request(data: str | bytes) -> frames.Request:
    try:
        return decode(data, frames.Request)
    except ArenaError:
        frame: object = decode(data, object)
        if isinstance(frame, dict) and frame.get("type") not in _TYPES:
            raise ArenaError(unknown("frame type", frame.get("type"), _TYPES), "UNKNOWN_TYPE") from None
        raise


ROUTES = [WebSocketRoute("/ws", play)]
