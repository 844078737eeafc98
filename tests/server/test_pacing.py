"""Sharing the worker's own interpreter. The clock stands still here, and a wait is noted and not made."""

import asyncio
import re
import time
from contextlib import ExitStack

import pytest
from starlette.testclient import TestClient

from arena.server.api.downloads import paced
from arena.server.api.endpoint import EndpointRoute
from arena.server.app import create_app
from arena.server.limits.caller import RequestContext
from arena.server.limits.pacing import SHARE, EntrantActivity, TimeShare
from arena.server.limits.quotas import Quotas
from arena.server.runtime.stopwatch import Stopwatch
from arena.server.settings import ServerLimits, Settings
from arena.store import keys
from arena.wire.errors import ArenaError
from tests.redises import Redis, until
from tests.wire import TRIM_NAMES, bearer

ADDRESS = "127.0.0.9"
HOST = bearer("host")
ROUND = {"task": "customer_contacts"}


@pytest.fixture
def waits(monkeypatch):
    """The name of each caller that was made to wait."""
    names = []

    async def wait(share):
        if share.owed_s():
            names.append(share._caller)

    monkeypatch.setattr(TimeShare, "wait", wait)
    return names


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture
def client(store):
    """Of a worker on which an entrant is playing."""
    app = create_app(Settings(redis_url=store.url, host_token_hash=keys.secret_hash("host")))
    with TestClient(app, client=(ADDRESS, 1)) as client:
        with_an_entrant_playing(app.state.services.limiter.quotas)
        yield client


def with_an_entrant_playing(quotas):
    quotas._activity.clock = lambda: 0.0
    quotas.of("entrant", "rival").note_playing()
    return quotas


def share_of(client, role):
    return client.app.state.services.limiter.quotas.of(role, ADDRESS).light_time


def overdraw(client, *roles):
    for role in roles:
        share_of(client, role).charge(1)


def started(client, entrants):
    """A tournament's path, and the reset of its first entrant."""
    created = client.post("/tournaments", json={"name": "Cup", "rounds": [ROUND]}, headers=HOST).json()
    path, names = f"/tournaments/{created['id']}", [f"entrant-{number}" for number in range(entrants)]
    first = client.post(f"{path}/entrants", json={"name": names.pop()}, headers=HOST).json()
    if names:
        client.post(f"{path}/roster", json={"names": names}, headers=HOST).raise_for_status()
    client.post(f"{path}/start", headers=HOST).raise_for_status()
    return path, {"tournament": created["id"], "token": first["token"]}


def test_work_is_free_until_another_entrant_plays_and_then_earns_three_times_as_long_a_wait():
    now = 100.0
    activity = EntrantActivity(lambda: now)
    share = TimeShare(activity, "hog")
    activity.note_step("hog")
    share.charge(2)
    assert share.owed_s() == 0
    activity.note_step("ada")
    activity.note_step("hog")
    now += 2
    share.charge(2)
    assert share.owed_s() == pytest.approx(6, abs=0.2)
    now += 60
    share.charge(2)
    assert share.owed_s() == 0


@pytest.mark.parametrize(("sockets", "is_paced"), [(1, False), (2, True)])
def test_beside_an_entrant_only_a_caller_with_several_sockets_waits_for_light_steps(
    client, waits, sockets, is_paced
):
    with ExitStack() as stack:
        for _ in range(sockets):
            socket = stack.enter_context(client.websocket_connect("/ws"))
            socket.send_json({"type": "reset", "data": ROUND})
            socket.receive_text()
        overdraw(client, "practice")
        socket.send_json({"type": "step", "data": TRIM_NAMES})
        assert socket.receive_json()["type"] == "observation"
    assert bool(waits) == is_paced


async def test_request_whose_client_has_left_gives_up_its_turn_and_costs_nothing(waits):
    quota = with_an_entrant_playing(Quotas(ServerLimits())).of("public", "hog")
    quota.light_time.charge(1)
    caller, owed_s = RequestContext("hog"), quota.light_time.owed_s()
    caller.charge(quota)
    caller.note_left()
    with pytest.raises(ArenaError, match="nobody was waiting"):
        await caller.take_turn()
    assert (waits, quota.light_time.owed_s()) == ([], owed_s)


def test_no_request_skips_its_turn_be_it_answered_refused_or_for_no_route(client, waits):
    path, _ = started(client, 1)
    overdraw(client, "public", "practice", "probe")
    declared = [route.declared for route in client.app.routes if isinstance(route, EndpointRoute)]
    requests = [(each.method, each.path) for each in declared if not each.path.endswith("/feed")]
    skipped = []
    for method, pattern in [*requests, ("GET", "/nothing"), ("GET", "/static/index.html"), ("PUT", "/")]:
        waits.clear()
        client.request(method, re.sub(r"{\w+}", "x", pattern.replace("/tournaments/{id}", path)))
        if ADDRESS not in waits:
            skipped.append((method, pattern))
    assert (len(requests) > 50, skipped) == (True, [])


@pytest.mark.parametrize(
    "frame",
    [
        "not JSON",
        '{"type": "state"}',
        '{"type": "reset", "data": {"tournament": "0", "token": "wrong"}}',
        '{"type": "mcp", "data": {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}}',
    ],
)
def test_no_frame_skips_its_turn_and_nor_does_opening_a_socket(client, waits, frame):
    overdraw(client, "public", "practice", "opening")
    with client.websocket_connect("/ws") as socket:
        assert waits == [ADDRESS]
        socket.send_text(frame)
        socket.receive_text()
    assert waits == [ADDRESS, ADDRESS]


def test_neither_a_probe_nor_the_host_nor_an_entrant_waits_for_what_its_address_has_done(client, waits):
    overdraw(client, "public", "practice")
    path, entry = started(client, 1)
    with client.websocket_connect("/ws") as socket:
        socket.send_json({"type": "reset", "data": entry})
        key = socket.receive_json()["data"]["observation"]["episode_key"]
    assert client.post("/step", json={"episode_key": key, "action": TRIM_NAMES}).is_success
    assert client.get(f"{path}/standings", headers=HOST).is_success
    assert client.get(f"{path}/attempts", headers=bearer(entry["token"])).is_success
    assert client.get("/health").is_success
    arguments = {"episode_key": key}
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "view", "arguments": arguments},
    }
    assert [each["result"]["isError"] for each in client.post("/mcp", json=[call, call]).json()] == [
        False
    ] * 2
    assert ADDRESS not in waits


@pytest.mark.parametrize("route", ["/state", "/grader", "/download", "/baseline", "/session/create"])
def test_turn_comes_before_the_work_so_hanging_up_gets_none_done(client, monkeypatch, route):
    key = client.post("/reset", json=ROUND).json()["observation"]["episode_key"]

    async def has_left(*_):
        return False

    monkeypatch.setattr(TimeShare, "take_turn", has_left)
    reply = client.request("GET" if route == "/state" else "POST", route, json={"episode_key": key})
    assert "nobody was waiting" in reply.json()["message"]


async def test_download_whose_reader_has_left_ends_without_a_failure(waits):
    quota, caller = with_an_entrant_playing(Quotas(ServerLimits())).of("public", "hog"), RequestContext("hog")
    caller.charge(quota)
    quota.light_time.charge(1)

    async def pieces():
        yield b"first"
        caller.note_left()
        yield b"second"
        yield b"third"

    assert [piece async for piece in paced(caller, pieces())] == [b"first", b"second"]


def test_what_a_spectator_sends_takes_its_turn(client, waits):
    path, _ = started(client, 1)
    with client.websocket_connect(f"{path}/feed") as socket:
        assert socket.receive_json()["type"] == "snapshot"
        overdraw(client, "public")
        socket.send_text("hello")
        until(lambda: waits == [ADDRESS])


def test_request_is_charged_for_the_time_that_it_really_held_the_loop(client, waits, monkeypatch):
    spent = [0.0]

    def dear():
        spent[0] += 2
        return b""

    monkeypatch.setattr(time, "thread_time", lambda: spent[0])
    monkeypatch.setattr("arena.server.api.routes.metadata.exposition", dear)
    assert client.get("/metrics").is_success
    assert share_of(client, "probe").owed_s() == pytest.approx(2 / SHARE, abs=0.2)


@pytest.mark.parametrize("document", ["standings", "history"])
def test_only_the_reader_for_whom_a_document_is_made_pays_for_the_field(client, waits, monkeypatch, document):
    monkeypatch.setattr(time, "thread_time", lambda: 0.0)
    path, _ = started(client, 250)
    overdraw(client, "public")
    owed = [share_of(client, "public").owed_s()]
    for _ in range(2):
        assert client.get(f"{path}/{document}").is_success
        owed.append(share_of(client, "public").owed_s())
    assert owed[1] - owed[0] == pytest.approx(11 * (owed[2] - owed[1]))


async def test_stopwatch_leaves_out_waits_and_passes_on_a_cancellation(monkeypatch):
    now, stopwatch, is_waiting = [0.0], Stopwatch(), asyncio.Event()
    monkeypatch.setattr(time, "thread_time", lambda: now[0])

    async def work():
        now[0] += 1
        is_waiting.set()
        try:
            await asyncio.Event().wait()
        finally:
            now[0] += 2

    async def timed():
        await stopwatch.run(work())

    task = asyncio.create_task(timed())
    await is_waiting.wait()
    now[0] += 100
    task.cancel()
    await asyncio.wait([task])
    assert (task.cancelled(), stopwatch.seconds) == (True, 3)
