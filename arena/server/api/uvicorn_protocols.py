"""The only code that depends on uvicorn's internals, which is why pyproject.toml caps its version.

It does four things that uvicorn has no setting for. A stopping worker answers the steps in progress, and
waits for no spectator. A feed's messages are framed once for all its sockets. A closed socket is freed
without a garbage collection. A handler learns that its client has left, without reading the next frame. The
application works without any of it, under any ASGI server.
"""

import asyncio
from functools import lru_cache
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame, Opcode
from websockets.protocol import State

from arena.server.api import broadcast
from arena.server.api.middleware import ON_DISCONNECT

# A response without end may put a function here in its scope. It is called when the server stops.
ON_SHUTDOWN = "arena.on_shutdown"


class HttpProtocol(HttpToolsProtocol):
    def connection_lost(self, exc: Exception | None) -> None:
        _tell_of_disconnect(self.cycle.scope if self.cycle else {})
        super().connection_lost(exc)

    def shutdown(self) -> None:
        scope: Any = self.cycle.scope if self.cycle else {}
        if _is_slow_spectator(self.transport, scope.get("path", "")):
            self.transport.abort()
            return
        if ON_SHUTDOWN in scope:
            scope[ON_SHUTDOWN]()
        super().shutdown()


class WebSocketProtocol(WebSocketsSansIOProtocol):
    _is_receiving = False
    _is_stopping = False

    async def run_asgi(self) -> None:
        if self.scope["path"].endswith("/feed"):
            self.scope["extensions"][broadcast.EXTENSION] = {"write": self._write_shared}
        try:
            await super().run_asgi()
        finally:
            # It is a reference cycle, which would keep a closed socket until a full collection.
            self.scope["extensions"].pop(broadcast.EXTENSION, None)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        _tell_of_disconnect(getattr(self, "scope", {}))
        # The parser and its connection refer to each other, and would wait for a full collection.
        self.conn.parser.close()

    def shutdown(self) -> None:
        """uvicorn would hang up at once. This waits until the route asks for its next frame."""
        if not self.handshake_complete or self.close_sent:
            super().shutdown()
        elif _is_slow_spectator(self.transport, self.scope["path"]):
            self.transport.abort()
        elif self._is_receiving and self.queue.empty():
            super().shutdown()
        else:
            self._is_stopping = True

    async def receive(self) -> Any:
        if self._is_stopping and not self.transport.is_closing():
            # Frames that were sent ahead could not be answered, so they are not acted on either.
            while not self.queue.empty():
                self.queue.get_nowait()
            super().shutdown()
            self.queue.put_nowait({"type": "websocket.disconnect", "code": 1012})
        self._is_receiving = True
        try:
            return await super().receive()
        finally:
            self._is_receiving = False

    def _write_shared(self, messages: tuple[str, ...]) -> bool:
        """False, with nothing written, if they are too much at once or the socket is behind or closing."""
        if self.conn.state is not State.OPEN or self.transport.is_closing() or not self.writable.is_set():
            return False
        if broadcast.is_too_much(messages):
            return False
        self.transport.write(_framed(messages))
        return True


def _tell_of_disconnect(scope: Any) -> None:
    if ON_DISCONNECT in scope:
        scope[ON_DISCONNECT]()


def _is_slow_spectator(transport: asyncio.Transport, path: str) -> bool:
    return path.endswith("/feed") and transport.get_write_buffer_size() > 0


@lru_cache(maxsize=16)
def _framed(messages: tuple[str, ...]) -> bytes:
    """Uncompressed, which a peer must accept even if it has agreed to compression."""
    return b"".join(Frame(Opcode.TEXT, each.encode()).serialize(mask=False) for each in messages)
