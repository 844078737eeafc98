"""`/ws`: one reply to each request, and no other frames."""

from contextlib import suppress
from typing import get_args

import msgspec
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from arena.server.messages import decode, problem
from arena.server.seats import Seat
from arena.server.services import Services, services
from arena.wire import frames
from arena.wire.errors import ArenaError
from arena.wire.spelling import unknown

_TYPES = [str(kind.__struct_config__.tag) for kind in get_args(frames.Request)]


class Conversation:
    """One socket's requests. An error leaves it at the episode that it had."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._seat: Seat | None = None

    async def answer(self, data: str | bytes) -> bytes | None:
        """The reply to a frame, or None if the frame asks to close."""
        try:
            request = _read_request(data)
            if isinstance(request, frames.CloseRequest):
                return None
            return msgspec.json.encode(await self._respond(request))
        except Exception as error:
            return msgspec.json.encode(frames.ErrorFrame(problem(error)))

    async def _respond(self, request: frames.Request) -> frames.Response:
        if isinstance(request, frames.ResetRequest):
            self._seat = await self._services.seat(request.data or frames.Reset())
            return frames.ObservationFrame(await self._seat.opening())
        if self._seat is None:
            raise ArenaError(
                "This connection has no episode. Send a reset; with `resume` and a key it continues one.",
                "NO_EPISODE",
            )
        if isinstance(request, frames.StepRequest):
            self._seat, answer = await self._seat.play(request.data)
            return frames.ObservationFrame(answer)
        return frames.StateFrame(await self._seat.state())


async def play(socket: WebSocket) -> None:
    await socket.accept()
    conversation = Conversation(services(socket))
    with suppress(WebSocketDisconnect):
        while (message := await socket.receive())["type"] == "websocket.receive":
            reply = await conversation.answer(message.get("text") or message.get("bytes") or "")
            if reply is None:
                await socket.close()
                return
            await socket.send_text(reply.decode())


def _read_request(data: str | bytes) -> frames.Request:
    try:
        return decode(data, frames.Request)
    except ArenaError:
        frame: object = decode(data, object)
        if isinstance(frame, dict) and frame.get("type") not in _TYPES:
            raise ArenaError(unknown("frame type", frame.get("type"), _TYPES), "UNKNOWN_TYPE") from None
        raise


ROUTES = [WebSocketRoute("/ws", play)]
