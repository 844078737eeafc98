"""A server with small limits. Each test is a caller of its own, as a proxy on loopback would name it."""

import asyncio
import gc
import itertools
import json
import resource
import socket
import subprocess
import sys
import threading
import tracemalloc
from contextlib import AsyncExitStack
from pathlib import Path

import httpx
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.episode import replies
from arena.episode.profiles import NATIVE
from arena.episode.state import Identity, begin
from arena.episode.step import step
from arena.server.limits.actions import action_cost
from arena.server.limits.caller import RequestContext
from arena.server.limits.idle import idle_limit
from arena.server.limits.memory import footprint_of
from arena.server.limits.quotas import Quotas
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.runtime.cache import Cache
from arena.server.settings import ServerLimits, each_limit, limits_table
from tests.servers import Server, arena
from tests.wire import CASE_NAMES, SUBMIT, TRIM_NAMES, Hosted, Line, bearer, next_event

SMALL = {
    "message-mib": 0.5,
    "upload-mib": 1,
    "nesting": 4,
    "cell-length": 5000,
    "practice-rows": 200,
    "growth-mib": 0.1,
    "request-rate": 5,
    "episode-rate": 1,
    "episodes": 2,
    "entrant-episodes": 3,
    "held-mib": 0.2,
}
CONTACTS = {"task": "customer_contacts", "seed": 1}
LENGTHEN = {"op": "replace_pattern", "column": "email", "pattern": "[@.]", "replacement": "x" * 1000}
_NUMBERS = itertools.count(1)


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    flags = [part for name, value in SMALL.items() for part in (f"--max-{name}", value)]
    running = Server(tmp_path_factory.mktemp("strict"), *flags, env={"ARENA_MAX_CONNECTIONS": "5"}).start()
    yield running
    running.stop()


@pytest.fixture
def caller():
    return {"X-Forwarded-For": f"127.1.0.{next(_NUMBERS)}"}


@pytest.fixture
def http(strict, caller):
    with httpx.Client(base_url=strict.url, headers=caller, timeout=60, verify=False) as client:
        yield client


@pytest.fixture
async def dial(strict, caller):
    async with AsyncExitStack() as stack:

        async def dial(headers=caller):
            line = Line(strict)
            opening = connect(f"{strict.ws_url}/ws", additional_headers=headers, proxy=None)
            line.socket = await stack.enter_async_context(opening)
            return line

        yield dial


def refused(reply, code, flag):
    assert (reply.get("code"), flag in reply.get("message", "")) == (code, True), reply


def test_flags_variables_and_docs_follow_the_struct():
    shown = arena("serve", "--help", env={"COLUMNS": "300"}).stdout
    assert [each.flag for each in each_limit() if each.flag not in shown or each.variable not in shown] == []
    assert limits_table() in (Path(__file__).parents[2] / "docs/limits.md").read_text()


async def test_large_frame_is_refused_and_the_socket_plays_on(dial):
    line = await dial()
    refused(await line.step({"op": "é" * 100_000}), "VALIDATION_ERROR", "--max-message-mib")
    assert (await line.send("state"))["code"] == "NO_EPISODE"


def test_large_body_is_refused_whether_or_not_it_says_its_length(http):
    for content in (b" " * 600_000, iter([b" " * 300_000] * 2)):
        response = http.post("/step", content=content)
        assert response.status_code == 413
        refused(response.json(), "VALIDATION_ERROR", "0.5 MiB (--max-message-mib)")


def test_upload_has_a_limit_of_its_own(strict, http):
    def upload(size):
        return http.post("/tasks", content=b" " * size + b"{}", headers=bearer(strict.host_token)).json()

    refused(upload(600_000), "VALIDATION_ERROR", "`id`")
    refused(upload(1_100_000), "VALIDATION_ERROR", "--max-upload-mib")


async def test_deep_action_long_text_and_many_rows_are_refused_and_use_no_step(dial):
    line = await dial()
    await line.reset(**CONTACTS)
    refused(await line.step({"op": "view", "a": [[[[]]]]}), "VALIDATION_ERROR", "--max-nesting")
    refused(
        await line.step({"op": "set_cells", "cells": [[0, "name", "x" * 5001]]}), "VALIDATION_ERROR", "5,000"
    )
    refused(await line.reset(**CONTACTS, rows=201), "VALIDATION_ERROR", "--max-practice-rows")
    seen = (await line.step({"op": "set_cells", "cells": [[0, "name", "x" * 5000]]}))["observation"]
    assert (seen["result"]["ok"], seen["step_count"]) == (True, 1)


async def test_grown_episode_takes_only_a_repeat_an_undo_or_a_submit_even_when_resumed(dial):
    line = await dial()
    key = (await line.reset(**CONTACTS))["observation"]["episode_key"]
    grown = await line.step(LENGTHEN, step=1)
    assert grown["observation"]["result"]["ok"]
    assert await line.step(LENGTHEN, step=1) == grown
    refused(await line.step(TRIM_NAMES), "VALIDATION_ERROR", "--max-growth-mib")
    await line.reset(resume=key)
    refused(await line.step(TRIM_NAMES), "VALIDATION_ERROR", "--max-growth-mib")
    await line.step({"op": "undo"})
    assert (await line.step(TRIM_NAMES))["observation"]["result"]["ok"]


async def test_flood_of_practice_spares_an_entrant_a_spectator_and_another_address(strict, dial, http):
    hosted = Hosted(strict, entrants=["ada"]).start()
    flood = await dial()
    await flood.reset(**CONTACTS)
    # Its size alone overdraws the address for a long while.
    await flood.step({"op": "view", "metadata": {"padding": ["x" * 5000] * 100}})
    refused(await flood.step(TRIM_NAMES), "RATE_LIMITED", "--max-request-rate")
    response = http.post("/reset", json=CONTACTS)
    assert (response.status_code, response.headers["Retry-After"]) == (429, "1")

    entrant = await dial()
    key = (await entrant.reset(**hosted.entry("ada")))["observation"]["episode_key"]
    assert "observation" in await entrant.step(TRIM_NAMES)
    assert http.post("/step", json={"episode_key": key, "action": CASE_NAMES}).is_success
    assert http.get(f"/tournaments/{hosted.id}/standings").is_success
    assert "observation" in await (await dial({"X-Forwarded-For": "127.2.0.1"})).reset(**CONTACTS)


async def test_entrant_is_counted_by_token_from_any_address(strict, dial):
    hosted = Hosted(strict, {"drops": 4}, entrants=["ada", "bo"]).start()
    lines = [await dial({"X-Forwarded-For": f"127.3.0.{n}"}) for n in range(4)]
    answers = [await line.reset(**hosted.entry("ada", drop=n)) for n, line in enumerate(lines, 1)]
    refused(answers[3], "RATE_LIMITED", "--max-entrant-episodes")
    await lines[0].step({"op": "view", "metadata": {"padding": ["x" * 5000] * 100}})
    refused(await lines[1].step(SUBMIT), "RATE_LIMITED", "An entrant may have 5 requests")
    assert "observation" in await lines[3].reset(**hosted.entry("bo"))


def test_new_episodes_are_rationed(http):
    answers = (http.post("/reset", json=CONTACTS) for _ in range(40))
    refused(next(each for each in answers if each.is_error).json(), "RATE_LIMITED", "--max-episode-rate")


async def test_address_holds_so_many_episodes_and_a_closed_socket_makes_room(dial):
    first, second, third = [await dial() for _ in range(3)]
    for line in (first, second, second):
        assert "observation" in await line.reset(**CONTACTS)
    refused(await third.reset(**CONTACTS), "RATE_LIMITED", "--max-episodes")
    await first.socket.close()
    assert "observation" in await third.reset(**CONTACTS)


async def test_socket_that_takes_up_an_mcp_sessions_episode_is_counted_with_it(strict, caller):
    url = f"{strict.ws_url}/ws?session_id=mcp-{'0' * 48}"
    async with AsyncExitStack() as stack:
        lines = [Line(strict) for _ in range(3)]
        for line in lines:
            line.socket = await stack.enter_async_context(connect(url, additional_headers=caller, proxy=None))
        await lines[0].reset(**CONTACTS)
        assert (await lines[1].send("state"))["step_count"] == 0
        refused(await lines[2].send("state"), "RATE_LIMITED", "--max-episodes")


async def test_address_holds_so_much_memory(dial):
    await (await dial()).reset(**CONTACTS, rows=200)
    refused(await (await dial()).reset(**CONTACTS), "RATE_LIMITED", "--max-held-mib")


async def test_each_socket_of_an_entrant_is_counted_with_its_copy_of_the_changes(start_server):
    server = start_server("--max-held-mib", 0.25)
    hosted = Hosted(server, {"drops": 2}, entrants=["ada", "bo"]).start()
    async with Line(server) as first, Line(server) as second, Line(server) as third:
        await first.reset(**hosted.entry("ada", drop=1))
        assert "observation" in await first.step(LENGTHEN)
        assert "observation" in await second.reset(**hosted.entry("ada", drop=1))
        refused(await third.reset(**hosted.entry("ada", drop=2)), "RATE_LIMITED", "--max-held-mib")
        refused(await second.step(TRIM_NAMES), "RATE_LIMITED", "--max-held-mib")
        assert "observation" in await third.reset(**hosted.entry("bo"))
        assert "observation" in await second.step({"op": "undo"})
        assert "observation" in await second.step(TRIM_NAMES)


async def test_idle_limit_times_each_wait_and_not_the_work_between_them():
    outlasted = []
    with pytest.raises(TimeoutError):
        async with idle_limit() as idle:
            for name, then in (("work", idle.end_wait), ("a longer wait", lambda: idle.begin_wait(600))):
                idle.begin_wait(0.01)
                then()
                await asyncio.sleep(0.03)
                outlasted.append(name)
            idle.begin_wait(0.01)
            await asyncio.sleep(30)
    assert outlasted == ["work", "a longer wait"]


async def test_full_worker_tells_newcomers_so_but_lets_entrants_in(strict, dial, http):
    hosted = Hosted(strict, entrants=["ada"]).start()
    for _ in range(5):
        await (await dial()).send("state")
    late = await dial()
    refused(await late.reset(**CONTACTS), "CAPACITY_REACHED", "--max-connections")
    await late.socket.wait_closed()
    async with hosted.feed() as feed:
        assert (await next_event(feed))["data"]["code"] == "CAPACITY_REACHED"
    assert http.get(f"/tournaments/{hosted.id}/feed").status_code == 503
    entrant = await dial()
    await entrant.reset(**hosted.entry("ada"))
    assert (await entrant.step(SUBMIT))["done"]


@pytest.mark.slow
async def test_idle_socket_and_stalled_body_are_let_go_and_an_idle_episode_expires(start_server):
    server = start_server("--max-idle-seconds", 0.5, "--practice-lifetime", 0.3)
    with socket.create_connection(("127.0.0.1", server.port), 30) as stalled:
        stalled.sendall(b"POST /step HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        async with Line(server) as line:
            key = (await line.reset(**CONTACTS))["observation"]["episode_key"]
            with pytest.raises(ConnectionClosed, match="--max-idle-seconds"):
                await asyncio.wait_for(line.socket.recv(), 30)
        assert stalled.makefile("rb").read().startswith(b"HTTP/1.1 408")
    async with Line(server) as line:
        assert (await line.reset(resume=key))["code"] == "NO_EPISODE"


def test_worker_raises_its_limit_on_open_files():
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    program = f"""
import resource, arena.server.runtime.process as tuning
resource.setrlimit(resource.RLIMIT_NOFILE, (100, {hard}))
tuning.raise_open_file_limit()
print(resource.getrlimit(resource.RLIMIT_NOFILE)[0])"""
    raised = json.loads(subprocess.run([sys.executable, "-c", program], capture_output=True).stdout)
    assert raised >= min(10_240, hard if hard > 0 else 10_240)


async def test_heavy_jobs_of_one_caller_leave_threads_for_another():
    quotas, release = Quotas(ServerLimits()), threading.Event()

    async def job(address, work):
        asking = RequestContext(address)
        asking.charge(quotas.of("practice", address))
        return await run_cpu_bound(asking, HEAVY, work)

    hogs = [asyncio.create_task(job("hog", release.wait)) for _ in range(50)]
    try:
        assert await asyncio.wait_for(asyncio.create_task(job("other", lambda: "done")), 30) == "done"
    finally:
        release.set()
        await asyncio.gather(*hogs)


def test_sql_is_heavy_on_however_small_a_table():
    footprint = footprint_of(begin(deal(Catalogue().get("customer_contacts"), 1), NATIVE, "truth").position)
    assert action_cost({"op": "sql", "query": "SELECT 1"}, 50, footprint) == HEAVY
    assert action_cost(TRIM_NAMES, 50, footprint) < HEAVY


@pytest.mark.parametrize("actions", [[], [TRIM_NAMES, CASE_NAMES], [LENGTHEN, LENGTHEN | {"pattern": "^"}]])
@pytest.mark.slow
def test_footprint_is_between_one_and_three_times_what_the_allocator_counts(actions):
    task = Catalogue(()).get("customer_contacts")

    def played(seed):
        episode = begin(deal(task, seed, 300), NATIVE, "truth")
        for action in actions:
            episode = step(episode, action)[0]
        replies.opening_reply(episode, Identity("", ""))
        return episode.position

    played(0)
    tracemalloc.start()
    position = played(1)
    gc.collect()
    counted = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert counted * 0.95 <= footprint_of(position).total <= 3 * counted


async def test_cache_keeps_to_its_weight_and_one_outsize_value():
    async def missing():
        return ""

    cache = Cache(10, len)
    for value in ("huge " * 9, "old", "giant " * 9, "four", "five"):
        cache.put(value, value)
    kept = [await cache.get(key, missing) for key in ("huge " * 9, "old", "giant " * 9, "four", "five")]
    assert kept == ["", "", "giant " * 9, "four", "five"]
