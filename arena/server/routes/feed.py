"""A tournament's feed."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import msgspec
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from arena.server.messages import problem
from arena.server.services import Services, services
from arena.wire.errors import ArenaError
from arena.wire.frames import ErrorFrame

_PATIENCE_WITH_A_READER_S = 30


async def feed(socket: WebSocket) -> None:
    await socket.accept()
    sending = asyncio.create_task(_send_feed(socket))
    leaving = asyncio.create_task(_until_gone(socket))
    try:
        await asyncio.wait((sending, leaving), return_when=asyncio.FIRST_COMPLETED)
    finally:
        sending.cancel()
        leaving.cancel()


async def events(arena: Services, tournament_id: str, since: str | None) -> AsyncGenerator[list[str], None]:
    """Encoded events without end: the whole gap after `since` if it is still kept, else a snapshot first."""
    plan = await arena.records.plan(tournament_id)
    latest = (await arena.tournaments.look(plan.id)).cursor
    known = (
        since is not None and since.isascii() and since.isdigit() and len(since) < 20 and int(since) <= latest
    )
    cursor = int(since or 0) if known else None
    with arena.feeds.follow(plan.id, latest) as followed:
        while True:
            batch = None if cursor is None else await followed.after(cursor)
            if cursor is None or batch is None:
                snapshot = await arena.boards.snapshot(plan)
                cursor, batch = int(snapshot.cursor), [msgspec.json.encode(snapshot).decode()]
            else:
                cursor += len(batch)
            yield batch


async def _send_feed(socket: WebSocket) -> None:
    source = events(services(socket), socket.path_params["id"], socket.query_params.get("since"))
    with suppress(WebSocketDisconnect, TimeoutError):
        try:
            async with aclosing(source):
                async for batch in source:
                    async with asyncio.timeout(_PATIENCE_WITH_A_READER_S):
                        for event in batch:
                            await socket.send_text(event)
        except ArenaError as error:
            await socket.send_text(msgspec.json.encode(ErrorFrame(problem(error))).decode())
            await socket.close()


async def _until_gone(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass


ROUTES = [WebSocketRoute("/tournaments/{id}/feed", feed)]
