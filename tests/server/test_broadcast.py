"""What spectators share: frames, their turns, the snapshot and the standings."""

import asyncio
import struct
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
import uvicorn
from starlette.websockets import WebSocket
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from arena.server import run
from arena.server.api import broadcast, uvicorn_protocols
from tests.wire import Hosted, Line, next_event

# Each of the three forms of a frame's length at its edges, text beyond ASCII, and more than one write takes.
BATCHES = [("", "a" * 125, "b" * 126, "é" * 63, "🧹"), ("c" * 65_535, "d" * 65_536, "e"), ("f",)]
UPGRADE = (
    b"GET /feed HTTP/1.1\r\nHost: arena\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


def text_frame(text):
    """By RFC 6455, section 5.2."""
    data = text.encode()
    if len(data) < 126:
        return struct.pack("!BB", 0x81, len(data)) + data
    if len(data) < 65_536:
        return struct.pack("!BBH", 0x81, 126, len(data)) + data
    return struct.pack("!BBQ", 0x81, 127, len(data)) + data


@asynccontextmanager
async def connection_to(app, protocol):
    config = uvicorn.Config(app, ws=protocol, lifespan="off", log_config=None)
    config.load()
    state = uvicorn.server.ServerState()
    with run.listen("127.0.0.1", 0) as listener:
        address = listener.getsockname()
        async with await asyncio.get_running_loop().create_server(
            lambda: protocol(config, state, {}), sock=listener
        ):
            reader, writer = await asyncio.open_connection(*address)
            writer.write(UPGRADE)
            await reader.readuntil(b"\r\n\r\n")
            yield reader
            writer.close()
            await writer.wait_closed()


@pytest.mark.parametrize(
    ("protocol", "is_plain"), [(WebSocketsSansIOProtocol, True), (uvicorn_protocols.WebSocketProtocol, False)]
)
async def test_shared_frames_and_plain_asgi_give_the_same_bytes(protocol, is_plain):
    sent_plainly = []

    async def app(scope, receive, send):
        async def noting(message):
            sent_plainly.append(message.get("text"))
            await send(message)

        socket = WebSocket(scope, receive, noting)
        await socket.accept()
        for batch in BATCHES:
            await broadcast.send_shared(socket, batch, 60)

    async with connection_to(app, protocol) as reader:
        assert await reader.read() == b"".join(text_frame(each) for batch in BATCHES for each in batch)
    assert ("🧹" in sent_plainly) == is_plain


async def test_crowd_that_is_woken_in_turns_gets_every_event_though_some_leave(server):
    hosted, names = Hosted(server), [f"agent-{number}" for number in range(6)]
    async with AsyncExitStack() as stack:
        crowd = await asyncio.gather(*(stack.enter_async_context(hosted.feed()) for _ in range(150)))
        assert {(await next_event(each))["type"] for each in crowd} == {"snapshot"}
        for name in names:
            await asyncio.gather(asyncio.to_thread(hosted.do, "entrants", name=name), crowd.pop(0).close())
        for each in crowd:
            assert [(await next_event(each))["name"] for _ in names] == names


async def test_shared_board_follows_every_step_and_is_never_the_hosts(server):
    hosted = Hosted(server, entrants=["Ada", "Bo"]).start()

    async def snapshot():
        async with hosted.feed() as feed:
            return await next_event(feed)

    async with Line(server) as line:
        await line.reset(**hosted.entry("Ada"))
        before, again = await snapshot(), await snapshot()
        assert before | {"now": 0} == again | {"now": 0}
        assert hosted.rows()["Ada"]["played"] == 0
        await line.step({"op": "submit"})
    assert hosted.get("standings", view="host").json()["drops"] == [[1, 1]]
    after = await snapshot()
    assert [(each["name"], each["done"]) for each in after["progress"]] == [("Ada", True)]
    assert hosted.rows()["Ada"]["played"] == 1
    assert hosted.standings()["drops"] == []
    assert hosted.standings() == after["standings"] == hosted.public("standings", amendments=0).json()
