import json
import logging
import os
import signal
import time
from collections import Counter

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from arena.server.runtime.logs import JsonLines
from tests.wire import SUBMIT, TRIM_NAMES, Hosted, Line


def figures(server):
    text = httpx.get(f"{server.url}/metrics", timeout=60, verify=False).text
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return Counter({(each.name, *each.labels.values()): each.value for each in samples})


def logged(server):
    return [json.loads(line) for line in server.log.read_text().splitlines() if line.startswith("{")]


def until(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


@pytest.mark.slow
async def test_two_workers_report_as_one_keep_counting_past_a_death_and_log_no_secret(start_server):
    server = start_server("--workers", 2, "--log-level", "info", env={"ARENA_HOST_TOKEN": "open sesame"})
    until(lambda: figures(server)["arena_workers",] == 2)
    assert ("arena_errors_total", "UNAVAILABLE") in figures(server)
    hosted = Hosted(server, entrants=["ada"], join_code=True).start()
    key = (await hosted.play("ada", TRIM_NAMES))[0]["observation"]["episode_key"]
    for _ in range(12):
        async with Line(server) as line:
            await line.reset(task="customer_contacts", seed=1)
            await line.step(SUBMIT)
            await line.step(SUBMIT)
    for path in (f"/state?episode_key={key}", f"/{hosted.tokens['ada']}", f"/{hosted.join_code}"):
        hosted.http.get(path)
    expected = {
        ("arena_practice_episodes_total",): 12,
        ("arena_step_seconds_count", "practice"): 12,
        ("arena_step_seconds_count", "entrant"): 1,
        ("arena_errors_total", "EPISODE_OVER"): 12,
        ("arena_http_requests_total", "/tournaments/{id}/start", "200"): 1,
        ("arena_http_requests_total", "other", "404"): 2,
        ("arena_connections", "play"): 0,
    }

    def is_right():
        seen = figures(server)
        return {name: seen[name] for name in expected} == expected

    until(is_right)
    assert all(is_right() for _ in range(6))
    assert {"method": "GET", "route": "/state", "status": 200}.items() <= next(
        line for line in logged(server) if line.get("route") == "/state"
    ).items()
    everything = server.log.read_text() + str(figures(server))
    secrets = ("open sesame", key, hosted.tokens["ada"], hosted.join_code)
    assert [each for each in secrets if each in everything] == []

    os.kill(logged(server)[-1]["worker"], signal.SIGKILL)
    until(lambda: figures(server)["arena_workers",] == 1)
    assert is_right()


def test_secrets_are_struck_from_messages_fields_and_tracebacks():
    secrets = [
        f"entrant_{'a1' * 24}",
        f"host_{'b2' * 24}",
        f"p.{'c3' * 16}",
        f"t.{'d4' * 6}.1.2.3.{'e5' * 16}",
        f"mcp-{'f6' * 24}",
        "K7QM-2XWP-9RTD",
        "a chosen token",
    ]
    text = " ".join(
        [*secrets, "redis://me:hunter2@store:6379/0", "unix:///r.sock?password=hunter2", "\ud800\n"]
    )
    record = logging.LogRecord(
        "arena", logging.ERROR, "", 0, "Saw %s", (text,), (KeyError, KeyError(text), None)
    )
    record.fields = {"note": text}
    line = JsonLines(["a chosen token"]).format(record)
    assert [each for each in (*secrets, "hunter2", "\n") if each in line] == []
    assert "@store:6379/0" in json.loads(line)["exception"]
