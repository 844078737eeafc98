"""A tournament's feed, on a WebSocket and as Server-Sent Events.

A spectator holds only a cursor into the worker's copy of the feed, so a slow one holds up nobody else.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from functools import partial
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import WebSocketRoute
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from arena.server.api.bodies import Call
from arena.server.api.broadcast import offer_of, send_each, send_shared
from arena.server.api.endpoint import Routes
from arena.server.api.errors import problem
from arena.server.api.middleware import caller_of
from arena.server.api.uvicorn_protocols import ON_SHUTDOWN
from arena.server.limits.caller import RequestContext
from arena.server.limits.connections import ConnectionSlot
from arena.server.services import Services, services_of
from arena.store.feed import EVENTS_A_PAGE, Feed, FeedReader, Offer
from arena.tournament.plan import Plan
from arena.wire.errors import ArenaError
from arena.wire.frames import ErrorFrame

SEND_TIMEOUT_S = 30.0
KEEP_ALIVE_S = 15.0
# Reading so many events from Redis, or so much from a spectator, is about the work of a light step.
_MISSED_EVENTS_A_STEP = 10
_BYTES_A_STEP = 64 << 10

routes = Routes()


class FeedQuery(Struct, frozen=True):
    since: Annotated[int, Meta(ge=0, description="The cursor of the last event that you have")] | None = None


class Batch(Struct, frozen=True):
    """Encoded events, whose cursors count up from `first`."""

    first: int
    events: tuple[str, ...]
    is_snapshot: bool = False


async def events(
    services: Services,
    caller: RequestContext,
    tournament_id: str,
    since: str | None,
    offer: Offer | None = None,
) -> AsyncGenerator[Batch, None]:
    """Events without end: the whole gap after `since` if it is still kept, else a snapshot first.

    Those that `offer` takes, between one batch and the next, are in neither.
    """
    await caller.take_turn()
    plan = await services.repository.plan(tournament_id)
    latest = (await services.tournaments.look(plan.id)).cursor
    known = (
        since is not None and since.isascii() and since.isdigit() and len(since) < 20 and int(since) <= latest
    )
    reader = FeedReader(int(since or 0) if known else 0, offer)
    with services.feeds.follow(plan.id, latest) as followed:
        gap = await _next_events(caller, followed, reader, latest) if known else None
        while True:
            if gap is None:
                reader.cursor, snapshot = await services.boards.snapshot(caller, plan)
                yield Batch(reader.cursor, (snapshot,), is_snapshot=True)
                del snapshot  # Each spectator would keep its copy for as long as it stayed.
            else:
                yield Batch(reader.cursor + 1, gap)
                reader.cursor += len(gap)
            gap = await _next_events(caller, followed, reader, latest)


async def _next_events(
    caller: RequestContext, followed: Feed, reader: FeedReader, latest: int
) -> tuple[str, ...] | None:
    """Events up to `latest` were missed. They may be read for this caller alone, so it waits its turn."""
    if reader.cursor < latest:
        await caller.take_turn(min(latest - reader.cursor, EVENTS_A_PAGE) // _MISSED_EVENTS_A_STEP)
    return await followed.after(reader)


async def feed(socket: WebSocket) -> None:
    await socket.accept()
    with ConnectionSlot(services_of(socket).limiter, "feed") as slot:
        sending = asyncio.create_task(_send_feed(socket, slot))
        leaving = asyncio.create_task(_until_gone(socket))
        try:
            await asyncio.wait((sending, leaving), return_when=asyncio.FIRST_COMPLETED)
        finally:
            sending.cancel()
            leaving.cancel()


@routes.add(
    "GET /tournaments/{id}/feed",
    "The live feed",
    access="anyone",
    query=FeedQuery,
    media=("text/event-stream",),
)
async def stream(call: Call, plan: Plan) -> Response:
    # A worker may still hold the plan of a tournament that another has just deleted.
    await call.services.tournaments.look(plan.id)
    # A browser reconnects to the URL that it began with, so the header is the later of the two.
    since = call.request.headers.get("last-event-id") or call.request.query_params.get("since")
    return _EventStream(
        _messages(events(call.services, call.caller, plan.id, since)),
        ping=KEEP_ALIVE_S,
        ping_message_factory=lambda: ServerSentEvent(comment="keep-alive", sep="\n"),
        send_timeout=SEND_TIMEOUT_S,
        sep="\n",
    )


class _EventStream(EventSourceResponse):
    """Ends in good order when its own server stops. Dropping a reader who has stopped is no failure."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with ConnectionSlot(services_of(Request(scope)).limiter, "feed") as slot, suppress(TimeoutError):
            slot.require_place()
            await self._send_until_shutdown(scope, receive, send)

    async def _send_until_shutdown(self, scope: Scope, receive: Receive, send: Send) -> None:
        shutdown = asyncio.timeout(None)
        try:
            async with shutdown:
                scope[ON_SHUTDOWN] = partial(shutdown.reschedule, 0)
                await super().__call__(scope, receive, send)
        except TimeoutError:
            if not shutdown.expired():
                raise
            await send({"type": "http.response.body"})
        finally:
            del scope[ON_SHUTDOWN]


async def _messages(source: AsyncGenerator[Batch, None]) -> AsyncGenerator[bytes, None]:
    try:
        async with aclosing(source):
            async for batch in source:
                numbered = enumerate(batch.events, batch.first)
                yield "".join(f"id: {cursor}\ndata: {event}\n\n" for cursor, event in numbered).encode()
    except ArenaError as error:
        yield f"data: {_error_frame(error)}\n\n".encode()


async def _send_feed(socket: WebSocket, slot: ConnectionSlot) -> None:
    services, caller = services_of(socket), caller_of(socket)
    source = events(
        services, caller, socket.path_params["id"], socket.query_params.get("since"), offer_of(socket)
    )
    with suppress(WebSocketDisconnect, TimeoutError):
        try:
            services.limiter.charge_public(caller)
            slot.require_place()
            async with aclosing(source):
                async for batch in source:
                    if batch.is_snapshot:
                        caller.charge_reply(len(batch.events[0]))
                    send = send_each if batch.is_snapshot else send_shared
                    await send(socket, batch.events, SEND_TIMEOUT_S)
                    del batch  # The next may never come, if every later event is taken when offered.
        except ArenaError as error:
            await socket.send_text(_error_frame(error))
            await socket.close()


def _error_frame(error: ArenaError) -> str:
    return msgspec.json.encode(ErrorFrame(problem(error))).decode()


async def _until_gone(socket: WebSocket) -> None:
    """What a spectator sends means nothing, but takes its turn to be read."""
    with suppress(ArenaError):
        while (message := await socket.receive())["type"] != "websocket.disconnect":
            size = len(message.get("text") or message.get("bytes") or "")
            await caller_of(socket).take_turn(1 + size // _BYTES_A_STEP)


routes.append(WebSocketRoute("/tournaments/{id}/feed", feed))
