"""Stopping, dying and running out of memory, with real processes."""

import asyncio
import json
import socket
from contextlib import ExitStack

import httpx
import pytest
import redis

from arena.server import run
from arena.store.embedded.process import shared_or_embedded_redis
from tests.redises import Redis, until
from tests.wire import TRIM_NAMES, Hosted, Line


def redis_of(server):
    with shared_or_embedded_redis(server.data_dir) as url:
        return redis.Redis.from_url(url)


def is_listened_on(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.slow
async def test_sigterm_answers_the_steps_in_flight_and_waits_for_no_spectator(start_server):
    server = start_server()
    store, hosted = redis_of(server), Hosted(server, entrants=["a"]).start()
    async with Line(server) as line, hosted.feed(), httpx.AsyncClient(base_url=server.url) as http:
        await line.reset(**hosted.entry("a"))
        await http.post("/reset", json={"session_id": "s"})
        store.execute_command("CLIENT", "PAUSE", 4000, "WRITE")
        on_the_socket = asyncio.create_task(line.step(TRIM_NAMES))
        over_http = asyncio.create_task(http.post("/step", json={"session_id": "s", "action": TRIM_NAMES}))
        await http.get("/metadata")  # Sent after both steps, so by its answer the server has them.
        server.process.terminate()
        await asyncio.to_thread(until, lambda: not is_listened_on(server.port))
        assert not on_the_socket.done()
        store.execute_command("CLIENT", "UNPAUSE")
        assert (await on_the_socket)["observation"]["step_count"] == 1
        assert (await over_http).status_code == 200
        await line.socket.wait_closed()
        assert line.socket.close_code == 1012
        assert await asyncio.to_thread(server.process.wait, 30) == 0
    assert "timeout graceful shutdown exceeded" not in server.log.read_text()


def test_server_in_a_thread_ends_its_own_event_streams_and_no_others(tmp_path, capfd):
    def follow(http, feed):
        lines = http.send(http.build_request("GET", feed), stream=True).iter_lines()
        next(lines)
        return (json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:"))

    with ExitStack() as stack:
        settings = stack.enter_context(run.prepared(None, tmp_path, print))
        host = {"Authorization": f"Bearer {(tmp_path / 'host-token').read_text().strip()}"}
        listeners = [stack.enter_context(run.listen("127.0.0.1", 0)) for _ in range(2)]
        stays, stops = (
            stack.enter_context(httpx.Client(base_url=run.address_of(each), headers=host, timeout=60))
            for each in listeners
        )
        stack.enter_context(run.serving(settings, listeners[0]))
        spec = {"name": "Cup", "rounds": [{"task": "customer_contacts"}]}
        path = f"/tournaments/{stays.post('/tournaments', json=spec).json()['id']}"
        kept = follow(stays, f"{path}/feed")
        with run.serving(settings, listeners[1]):
            ended = follow(stops, f"{path}/feed")
        assert [event["type"] for event in ended] == ["snapshot"]
        stays.post(f"{path}/entrants", json={"name": "Ada"})
        assert [next(kept)["type"] for _ in range(2)] == ["snapshot", "entrant_joined"]
    assert "timeout graceful shutdown exceeded" not in capfd.readouterr().err


@pytest.mark.slow
async def test_full_redis_refuses_steps_says_so_and_gives_the_time_back(start_server, tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("full")) as store:
        server = start_server("--redis", store.url, manual_clock=True)
        assert "can lose steps that were answered" in server.log.read_text()
        hosted = Hosted(server, entrants=["a"]).start()
        async with Line(server) as line:
            deadline = (await line.reset(**hosted.entry("a")))["observation"]["deadline"]
            store.do("CONFIG", "SET", "maxmemory", 1)
            health = hosted.http.get("/health")
            assert (health.status_code, "full" in health.text) == (503, True)
            server.clock.outage(2.3)
            refusal = await asyncio.wait_for(line.step(TRIM_NAMES, step=1), 10)
            assert (refusal["code"], "full" in refusal["message"]) == ("UNAVAILABLE", True)
            assert hosted.post("pause").json()["phase"] == "paused"
            assert hosted.post("resume").json()["phase"] == "open"
            assert hosted.public("standings").is_success
            store.do("CONFIG", "SET", "maxmemory", 0)
            answer = (await line.step(TRIM_NAMES, step=1))["observation"]
        assert (answer["step_count"], answer["deadline"] >= deadline + 2) == (1, True)
        assert hosted.http.get("/health").is_success
