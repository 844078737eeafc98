"""Our ceiling: Starlette and msgspec, echoing each request once Redis has it on disk."""

import sys
from contextlib import suppress
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from arena.cli.serve import exit_in_good_order_on_sigterm
from arena.store.embedded.process import embedded_redis
from arena.store.redis.client import Connection
from benchmarks.sockets import LOOPBACK


def application(redis: Connection) -> Starlette:
    async def echo(socket: WebSocket) -> None:
        await socket.accept()
        with suppress(WebSocketDisconnect):
            async for text in socket.iter_text():
                reply = {"type": "observation", "data": msgspec.json.decode(text)["data"]}
                await redis.call("RPUSH", f"log:{id(socket)}", text)
                await socket.send_text(msgspec.json.encode(reply).decode())

    return Starlette(routes=[WebSocketRoute("/ws", echo), Route("/health", Response())])


if __name__ == "__main__":
    exit_in_good_order_on_sigterm()
    with embedded_redis(Path(sys.argv[1])) as url:
        app = application(Connection(url))
        uvicorn.run(app, host=LOOPBACK, port=int(sys.argv[2]), ws="websockets-sansio", log_level="warning")
