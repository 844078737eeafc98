"""uvicorn's connections, changed so that a stopping worker answers its players and waits for no spectator."""

import asyncio
import math
import time
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from arena.server.play.tournament_log import ACCEPTED_AT


class Http(HttpToolsProtocol):
    def shutdown(self) -> None:
        if self.cycle and _is_a_spectator_behind(self.transport, self.cycle.scope["path"]):
            self.transport.abort()
        else:
            super().shutdown()


class WebSocket(WebSocketsSansIOProtocol):
    """At shutdown uvicorn would hang up at once. This waits until the route asks for its next frame."""

    _listening = False
    _stopping = False
    _heard_at = -math.inf

    async def run_asgi(self) -> None:
        ACCEPTED_AT.set(time.time())
        await super().run_asgi()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        # The parser and its connection refer to each other, and would wait for a full collection.
        self.conn.parser.close()

    def send_receive_event_to_app(self) -> None:
        """uvicorn stops reading at each message, which is needless for one that the route is waiting for."""
        self._heard_at = self.loop.time()
        if self._listening and not self.read_paused and self.queue.empty():
            self.read_paused = True
            super().send_receive_event_to_app()
            self.read_paused = False
        else:
            super().send_receive_event_to_app()

    def send_keepalive_ping(self) -> None:
        """A peer is asked for a sign of life only once it has been silent for the whole interval."""
        early = self._heard_at + (self.ping_interval or 0) - self.loop.time()
        if early > 0 and not self.close_sent:
            self.ping_timer = self.loop.call_later(early, self.send_keepalive_ping)
        else:
            super().send_keepalive_ping()

    def shutdown(self) -> None:
        if not self.handshake_complete or self.close_sent:
            super().shutdown()
        elif _is_a_spectator_behind(self.transport, self.scope["path"]):
            self.transport.abort()
        elif self._listening and self.queue.empty():
            super().shutdown()
        else:
            self._stopping = True

    async def receive(self) -> Any:
        if self._stopping and not self.transport.is_closing():
            # Frames that were sent ahead could not be answered, so they are not acted on either.
            while not self.queue.empty():
                self.queue.get_nowait()
            super().shutdown()
            self.queue.put_nowait({"type": "websocket.disconnect", "code": 1012})
        self._listening = True
        try:
            return await super().receive()
        finally:
            self._listening = False


def _is_a_spectator_behind(transport: asyncio.Transport, path: str) -> bool:
    return path.endswith("/feed") and transport.get_write_buffer_size() > 0
