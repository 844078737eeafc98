"""The feed as Server-Sent Events, read by real curl."""

import asyncio
import json
import socket
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from arena.server import run
from arena.server.api.routes import feed
from arena.server.settings import Settings
from arena.store.embedded.process import embedded_redis
from arena.store.keys import secret_hash
from tests.programs import program
from tests.wire import Hosted, next_event


@contextmanager
def curl(hosted, *flags, query=""):
    url = f"{hosted.server.url}/tournaments/{hosted.id}/feed{query}"
    command = [program("curl"), "-sN", "--noproxy", "*", "--max-time", "60", *flags, url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def next_message(process):
    lines = list(iter(lambda: process.stdout.readline().rstrip("\n"), ""))
    return dict(line.split(": ", 1) for line in lines)


@pytest.fixture
def impatient(tmp_path_factory, monkeypatch):
    """A server in this process, with short waits and small socket buffers."""
    monkeypatch.setattr(feed, "KEEP_ALIVE_S", 0.05)
    monkeypatch.setattr(feed, "SEND_TIMEOUT_S", 0.3)
    with (
        run.listen("127.0.0.1", 0) as listener,
        embedded_redis(tmp_path_factory.mktemp("r"), say=print) as url,
    ):
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        address, port = run.address_of(listener), listener.getsockname()[1]
        with run.serving(Settings(redis_url=url, host_token_hash=secret_hash("host")), listener):
            yield SimpleNamespace(url=address, ws_url=f"ws://127.0.0.1:{port}", port=port, host_token="host")


async def test_curl_gets_what_a_socket_gets_and_continues_from_an_id(server):
    hosted = Hosted(server)
    with curl(hosted) as following:
        assert json.loads(next_message(following)["data"])["type"] == "snapshot"
        for name in ("Ada", "data: Bo", "Cy"):
            hosted.post("entrants", name=name)
        messages = [next_message(following) for _ in range(3)]
    async with hosted.feed(since=0) as socket_:
        events = [await next_event(socket_) for _ in range(3)]
    assert [json.loads(each["data"]) for each in messages] == events
    assert [each["id"] for each in messages] == [each["cursor"] for each in events]

    first, second = messages[0]["id"], messages[1]["id"]
    with curl(hosted, query=f"?since={first}") as following:
        assert next_message(following) == messages[1]
    with curl(hosted, "-H", f"Last-Event-ID: {second}", query=f"?since={first}") as following:
        assert next_message(following) == messages[2]
    with curl(hosted, "-H", "Last-Event-ID: nonsense") as following:
        assert json.loads(next_message(following)["data"])["type"] == "snapshot"


def test_unknown_tournament_is_a_plain_404(server):
    response = httpx.get(f"{server.url}/tournaments/nothing/feed")
    assert (response.status_code, response.json()["code"]) == (404, "NOT_FOUND")


@pytest.mark.slow
def test_stopping_server_ends_an_open_stream_in_good_order(start_server):
    server = start_server()
    with curl(Hosted(server)) as following:
        next_message(following)
        server.stop()
        assert following.wait(30) == 0
    assert "graceful shutdown exceeded" not in server.log.read_text()


async def test_reader_who_stops_is_dropped_while_another_gets_every_event_and_keep_alives(impatient):
    hosted = Hosted(impatient)
    with socket.socket() as stalled, curl(hosted) as following:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.settimeout(30)
        stalled.connect(("127.0.0.1", impatient.port))
        stalled.sendall(f"GET /tournaments/{hosted.id}/feed HTTP/1.1\r\nHost: arena\r\n\r\n".encode())
        next_message(following)
        assert next_message(following) == {"": "keep-alive"}
        for number in range(50):
            name = f"{number:02}{'x' * 98}"
            hosted.post("entrants", name=name)
            while "data" not in (message := next_message(following)):
                pass
            assert json.loads(message["data"])["name"] == name
        for _ in range(12):  # More keep-alives than fit into the server's patience.
            assert next_message(following) == {"": "keep-alive"}
        heard = await asyncio.to_thread(stalled.makefile("rb").read)
    assert b"snapshot" in heard
    assert name.encode() not in heard


async def test_socket_that_stops_reading_is_dropped_while_another_gets_every_event(impatient):
    hosted = Hosted(impatient)
    stalled = socket.socket()
    stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    stalled.connect(("127.0.0.1", impatient.port))
    url = f"{impatient.ws_url}/tournaments/{hosted.id}/feed"
    async with connect(url, sock=stalled, proxy=None) as stopped, hosted.feed() as following:
        await next_event(stopped)
        await next_event(following)
        stopped.transport.pause_reading()
        for number in range(50):
            name = f"{number:02}{'x' * 98}"
            hosted.post("entrants", name=name)
            assert (await next_event(following))["name"] == name
        async with asyncio.timeout(30):
            while 'arena_connections{kind="feed"} 1.0' not in hosted.http.get("/metrics").text:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        stopped.transport.resume_reading()
        heard = []
        with pytest.raises(ConnectionClosed):
            while True:
                heard.append((await next_event(stopped))["name"])
    assert name not in heard
