"""`/ws`: one reply to each request, and no other frames."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import get_args

import msgspec
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from arena.episode import replies
from arena.episode.reset import parse_reset
from arena.server.api.bodies import charge_decoding, run_decoder, too_large
from arena.server.api.errors import problem
from arena.server.api.mcp.websocket import McpSocket
from arena.server.api.middleware import caller_of
from arena.server.limits.actions import may_grow
from arena.server.limits.connections import ConnectionSlot
from arena.server.limits.idle import idle_limit
from arena.server.limits.threads import run_cpu_bound
from arena.server.play.episodes import is_for_tournament
from arena.server.play.live_episode import LiveEpisode
from arena.server.services import services_of
from arena.server.settings import MIB, flag_of
from arena.wire import frames
from arena.wire.decoding import decode
from arena.wire.errors import ArenaError, unknown
from arena.wire.observation import Action

_TYPES = [str(kind.__struct_config__.tag) for kind in get_args(frames.Request)]
# How long a socket for which there is no place has to show that it is an entrant's.
_GRACE_S = 10
_LONGEST_RESET = 10_000
_TRY_AGAIN_LATER = 1013


async def play(socket: WebSocket) -> None:
    # In its own task, so that each frame does not wake every layer of the application above it.
    await asyncio.create_task(_play(socket))


async def _play(socket: WebSocket) -> None:
    await socket.accept()
    with (
        ConnectionSlot(services_of(socket).limiter, "play") as slot,
        suppress(WebSocketDisconnect, TimeoutError),
    ):
        try:
            await PlaySocket(socket, slot).serve()
        except TimeoutError:
            async with asyncio.timeout(_GRACE_S):
                await socket.close(reason=f"Idle for too long ({flag_of('idle_seconds')}). Resume to go on.")


routes = [WebSocketRoute("/ws", play)]


class PlaySocket:
    """One socket's requests. An error leaves it at the episode that it had."""

    def __init__(self, socket: WebSocket, slot: ConnectionSlot) -> None:
        services = services_of(socket)
        self._socket = socket
        self._slot = slot
        self._caller = caller_of(socket)
        self._episodes = services.episodes
        self._limiter = services.limiter
        self._mcp = McpSocket(services, self._caller, socket.query_params.get("session_id"))
        self._live: LiveEpisode | None = None

    async def serve(self) -> None:
        """Answer frames until either side closes. Raises `TimeoutError` if the client is idle too long."""
        reply: bytes | None = None
        async with idle_limit() as idle:
            while True:
                # A client that does not take its reply is as idle as one that sends nothing.
                idle.begin_wait(self._limiter.limits.idle_seconds if self._slot.is_admitted else _GRACE_S)
                if reply is not None:
                    self._caller.charge_reply(len(reply))
                    await self._socket.send_text(reply.decode())
                    if not self._slot.is_admitted:
                        return await self._socket.close(_TRY_AGAIN_LATER)
                message = await self._socket.receive()
                idle.end_wait()
                if message["type"] != "websocket.receive":
                    return None
                reply = await self._answer(message.get("text") or message.get("bytes") or "")
                if reply is None:
                    return await self._socket.close()

    async def _answer(self, data: str | bytes) -> bytes | None:
        """The reply to a frame, or None if the frame asks to close."""
        try:
            self._admit(data)
            reply = await self._dispatch(data)
        except Exception as error:
            # A refusal may wait for nothing, and a stream of them must not keep the loop to itself.
            await asyncio.sleep(0)
            reply = msgspec.json.encode(frames.ErrorFrame(problem(error)))
        if self._live is not None:
            self._slot.note_growth(self._live.footprint.history)
        await self._limiter.settle(self._caller, "practice")
        charge_decoding(self._caller)
        return reply

    def _admit(self, data: str | bytes) -> None:
        size = len(data) if data.isascii() or isinstance(data, bytes) else len(data.encode())
        self._caller.begin(size)
        if self._live is not None and self._live.identity.place is not None:
            self._limiter.charge_player(self._caller, self._live.identity)
        if size > self._limiter.limits.message_mib * MIB:
            raise ArenaError(f"{too_large('frame', self._limiter.limits, 'message_mib')}.")
        if not self._slot.is_admitted and not _is_tournament_reset(data):
            raise self._limiter.no_room()

    async def _dispatch(self, data: str | bytes) -> bytes | None:
        mcp_reply = await self._mcp.answer(data, self._live)
        if mcp_reply is not None:
            return mcp_reply
        request = await run_decoder(self._caller, self._limiter, partial(_read_request, data))
        match request:
            case frames.StepRequest():
                response = await self._step(request.data)
            case frames.ResetRequest():
                response = await self._reset(request.data or frames.Reset())
            case frames.StateRequest():
                response = await self._state()
            case frames.CloseRequest():
                return None
        return await run_cpu_bound(self._caller, 0, partial(msgspec.json.encode, response))

    async def _step(self, action: Action) -> frames.Response:
        if self._live is not None and may_grow(action, self._live.episode.step_count):
            self._slot.require_room_to_grow()
        if self._mcp.session is not None:
            # A tool may have begun another episode, and the session knows which.
            with _unless_no_episode():
                live, answer = await self._mcp.session.step(action)
                self._follow(live)
                return frames.ObservationFrame(answer)
        self._live, answer = await self._episodes.step(self._caller, self._own_episode(), action)
        return frames.ObservationFrame(answer)

    async def _state(self) -> frames.Response:
        live = None
        if self._mcp.session is not None:
            with _unless_no_episode():
                live = await self._mcp.session.current()
        live = live or await self._episodes.catch_up(self._caller, self._own_episode())
        self._follow(live)
        return frames.StateFrame(replies.state(live.episode, live.identity))

    async def _reset(self, reset: frames.Reset) -> frames.Response:
        asked = parse_reset(reset)
        self._caller.offer_practice_token(reset.practice_token)
        if not is_for_tournament(asked):
            # Before the drop is dealt, so that a refusal costs nothing.
            self._slot.require_room(self._limiter.charge_address(self._caller))
        live = await self._episodes.open(self._caller, asked)
        self._hold(live)
        if self._mcp.session is not None:
            await self._mcp.session.bind(live)
        return frames.ObservationFrame(await self._episodes.opening_reply(self._caller, live))

    def _hold(self, live: LiveEpisode) -> None:
        """Make an episode this socket's. Raises `ArenaError` if its player has too much in play."""
        self._slot.hold(self._limiter.charge_player(self._caller, live.identity), live.footprint)
        self._live = live

    def _follow(self, live: LiveEpisode) -> None:
        """Keep a later state of this socket's episode, or the other one that its MCP session has begun."""
        if self._live is None or live.identity.key != self._live.identity.key:
            self._hold(live)
        self._live = live

    def _own_episode(self) -> LiveEpisode:
        if self._live is None:
            raise ArenaError(
                "This connection has no episode. Send a reset; with `resume` and a key it continues one.",
                "NO_EPISODE",
            )
        return self._live


@contextmanager
def _unless_no_episode() -> Iterator[None]:
    """Carry on after the block if an MCP session turns out to have no episode."""
    try:
        yield
    except ArenaError as error:
        if error.code != "NO_EPISODE":
            raise


def _is_tournament_reset(data: str | bytes) -> bool:
    if len(data) >= _LONGEST_RESET:
        return False
    try:
        request = _read_request(data)
        if not isinstance(request, frames.ResetRequest):
            return False
        return is_for_tournament(parse_reset(request.data or frames.Reset()))
    except ArenaError:
        return False


def _read_request(data: str | bytes) -> frames.Request:
    try:
        return decode(data, frames.Request)
    except ArenaError:
        frame: object = decode(data, object)
        if isinstance(frame, dict) and frame.get("type") not in _TYPES:
            raise ArenaError(unknown("frame type", frame.get("type"), _TYPES), "UNKNOWN_TYPE") from None
        raise
