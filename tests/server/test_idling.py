import asyncio

import pytest
import uvicorn
from websockets.asyncio.client import connect

from arena.server import run
from arena.server.api import uvicorn_protocols
from arena.server.api.idling import idle_watch


async def wait_for_ever_after(earlier_limit_s):
    async with idle_watch() as watch:
        watch.start(earlier_limit_s)
        watch.stop()
        watch.start(0.02)
        await asyncio.sleep(20)


@pytest.mark.parametrize("earlier_limit_s", [0.001, 3600])
async def test_each_wait_has_its_own_limit(earlier_limit_s):
    with pytest.raises(TimeoutError):
        await wait_for_ever_after(earlier_limit_s)


@pytest.mark.parametrize("next_limit_s", [None, 3600])
async def test_limit_of_a_wait_that_ended_cuts_nothing_short(next_limit_s):
    async with idle_watch() as watch:
        watch.start(0.001)
        watch.stop()
        if next_limit_s:
            watch.start(next_limit_s)
        assert await asyncio.sleep(0.02, "finished") == "finished"


async def test_socket_that_has_spoken_is_pinged_again_and_again_once_it_is_silent(monkeypatch):
    pongs, handle_pong = asyncio.Queue(), uvicorn_protocols.WebSocket.handle_pong

    async def listen(scope, receive, send):
        await receive()
        await send({"type": "websocket.accept"})
        while (await receive())["type"] == "websocket.receive":
            await send({"type": "websocket.send", "text": "heard"})

    def noting(self, frame):
        handle_pong(self, frame)
        pongs.put_nowait(frame)

    monkeypatch.setattr(uvicorn_protocols.WebSocket, "handle_pong", noting)
    config = uvicorn.Config(
        listen, ws=uvicorn_protocols.WebSocket, ws_ping_interval=0.05, lifespan="off", log_config=None
    )
    server = uvicorn.Server(config)
    with run.listen("127.0.0.1", 0) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            url = run.address_of(listener).replace("http", "ws")
            async with asyncio.timeout(60), connect(url, proxy=None) as socket:
                for _ in range(3):
                    await socket.send("speaking")
                    assert await socket.recv() == "heard"
                    await pongs.get()
        finally:
            server.should_exit = True
            await serving
