"""A tournament's feed, on a WebSocket and as Server-Sent Events.

A spectator holds only a cursor into the worker's copy of the feed, so a slow one holds up nobody else.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import msgspec
from msgspec import Struct
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from arena.server.api.bodies import problem
from arena.server.api.broadcast import offer_of, send_each, send_shared
from arena.server.limits.connections import ConnectionSlot
from arena.server.services import Services, services
from arena.store.feed import Offer, Reader
from arena.wire.errors import ArenaError
from arena.wire.frames import ErrorFrame

PATIENCE_WITH_A_READER_S = 30.0
KEEP_ALIVE_S = 15.0


class Batch(Struct, frozen=True):
    """Encoded events, whose cursors count up from `first`."""

    first: int
    events: tuple[str, ...]
    is_snapshot: bool = False


async def events(
    arena: Services, tournament_id: str, since: str | None, offer: Offer | None = None
) -> AsyncGenerator[Batch, None]:
    """Events without end: the whole gap after `since` if it is still kept, else a snapshot first.

    Those that `offer` takes, between one batch and the next, are in neither.
    """
    plan = await arena.repository.plan(tournament_id)
    latest = (await arena.tournaments.look(plan.id)).cursor
    known = (
        since is not None and since.isascii() and since.isdigit() and len(since) < 20 and int(since) <= latest
    )
    reader = Reader(int(since or 0) if known else 0, offer)
    with arena.feeds.follow(plan.id, latest) as followed:
        gap = await followed.after(reader) if known else None
        while True:
            if gap is None:
                reader.cursor, snapshot = await arena.boards.snapshot(plan)
                yield Batch(reader.cursor, (snapshot,), is_snapshot=True)
                del snapshot  # Each spectator would keep its copy for as long as it stayed.
            else:
                yield Batch(reader.cursor + 1, gap)
                reader.cursor += len(gap)
            gap = await followed.after(reader)


async def feed(socket: WebSocket) -> None:
    await socket.accept()
    with ConnectionSlot(services(socket).limiter, "feed") as slot:
        sending = asyncio.create_task(_send_feed(socket, slot))
        leaving = asyncio.create_task(_until_gone(socket))
        try:
            await asyncio.wait((sending, leaving), return_when=asyncio.FIRST_COMPLETED)
        finally:
            sending.cancel()
            leaving.cancel()


async def stream(request: Request) -> Response:
    arena = services(request)
    plan = await arena.repository.plan(request.path_params["id"])
    # A browser reconnects to the URL that it began with, so the header is the later of the two.
    since = request.headers.get("last-event-id") or request.query_params.get("since")
    return _EventStream(
        _messages(events(arena, plan.id, since)),
        ping=KEEP_ALIVE_S,
        ping_message_factory=lambda: ServerSentEvent(comment="keep-alive", sep="\n"),
        send_timeout=PATIENCE_WITH_A_READER_S,
        sep="\n",
    )


class _EventStream(EventSourceResponse):
    """Dropping a reader who has stopped is no failure of the server's."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with ConnectionSlot(services(Request(scope)).limiter, "feed") as slot, suppress(TimeoutError):
            slot.require_place()
            await super().__call__(scope, receive, send)


async def _messages(source: AsyncGenerator[Batch, None]) -> AsyncGenerator[bytes, None]:
    try:
        async with aclosing(source):
            async for batch in source:
                numbered = enumerate(batch.events, batch.first)
                yield "".join(f"id: {cursor}\ndata: {event}\n\n" for cursor, event in numbered).encode()
    except ArenaError as error:
        yield f"data: {_error_frame(error)}\n\n".encode()


async def _send_feed(socket: WebSocket, slot: ConnectionSlot) -> None:
    source = events(
        services(socket), socket.path_params["id"], socket.query_params.get("since"), offer_of(socket)
    )
    with suppress(WebSocketDisconnect, TimeoutError):
        try:
            services(socket).limiter.charge_public()
            slot.require_place()
            async with aclosing(source):
                async for batch in source:
                    send = send_each if batch.is_snapshot else send_shared
                    await send(socket, batch.events, PATIENCE_WITH_A_READER_S)
                    del batch  # The next may never come, if every later event is taken when offered.
        except ArenaError as error:
            await socket.send_text(_error_frame(error))
            await socket.close()


def _error_frame(error: ArenaError) -> str:
    return msgspec.json.encode(ErrorFrame(problem(error))).decode()


async def _until_gone(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass


ROUTES = [WebSocketRoute("/tournaments/{id}/feed", feed), Route("/tournaments/{id}/feed", stream)]
