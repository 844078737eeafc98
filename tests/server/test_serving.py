import asyncio
import shutil
import socket

import httpx
import pytest
import redis

from arena.drops.tasks.catalogue import BUILT_IN
from arena.store.embedded.process import embedded_redis
from tests.servers import arena
from tests.wire import SUBMIT, TRIM_NAMES, Hosted, Line, events_until_final, next_event


@pytest.fixture
def redis_url(tmp_path):
    with embedded_redis(tmp_path / "shared") as url:
        yield url


def one_line(finished):
    assert finished.returncode == 1
    (line,) = finished.stderr.splitlines()
    return line


@pytest.mark.parametrize("end", ["stop", "kill"])
@pytest.mark.slow
async def test_episodes_tournaments_and_the_host_token_survive_a_restart(start_server, end):
    server = start_server()
    hosted = Hosted(server, entrants=["a"]).start()
    before = []
    for fields in ({"seed": 3}, hosted.entry("a")):
        async with Line(server) as line:
            await line.reset(**fields)
            before.append(await line.step(TRIM_NAMES, step=1))
    getattr(server, end)()
    server.start()
    assert hosted.post("start").status_code == 409
    for reply in before:
        async with Line(server) as line:
            await line.reset(resume=reply["observation"]["episode_key"])
            again = await line.step(TRIM_NAMES, step=1)
            # The time that the server was down may have been given back.
            assert again["observation"].pop("deadline", 0) >= reply["observation"].pop("deadline", 0)
            assert again == reply
            assert (await line.step(SUBMIT))["done"]
    assert hosted.standings()["final"]


def test_embedded_redis_stops_with_the_server(start_server):
    server = start_server()
    server.stop()
    assert server.process.returncode == 0
    assert "Traceback" not in server.log.read_text()
    assert "ready to exit" in next(server.data_dir.rglob("*.log")).read_text()


@pytest.mark.slow
async def test_two_servers_on_one_redis_serve_one_tournament(start_server, redis_url, tmp_path):
    one = start_server("--redis", redis_url, env={"ARENA_HOST_TOKEN": "a secret of the host"})
    other = start_server("--workers", 2, env={"ARENA_REDIS": redis_url})
    hosted = Hosted(one, entrants=["a"]).start()
    async with hosted.feed() as feed, Line(one) as first, Line(other) as second:
        await next_event(feed)
        key = (await first.reset(**hosted.entry("a")))["observation"]["episode_key"]
        await first.step(TRIM_NAMES)
        assert (await second.reset(resume=key))["observation"]["step_count"] == 1
        await second.step(SUBMIT)
        assert [event["type"] for event in await events_until_final(feed)].count("round_closed") == 1
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*.aof"))
    logs = one.log.read_text() + other.log.read_text()
    assert hosted.id.encode() in stored
    for secret in (hosted.tokens["a"], one.host_token, key):
        assert secret.encode() not in stored
        assert secret not in logs


async def test_expired_practice_episode_is_reported_as_gone(start_server, redis_url):
    server = start_server("--redis", redis_url, "--default-task", "hr_reconciliation")
    async with Line(server) as line:
        assert (await line.reset())["observation"]["task"] == "hr_reconciliation"
        with redis.Redis.from_url(redis_url) as client:
            (log,) = client.keys("arena:practice:*")
            assert client.ttl(log) > 0
            client.delete(log)
        assert (await line.step(SUBMIT))["code"] == "NO_EPISODE"


async def test_feed_that_was_trimmed_past_the_cursor_gives_a_fresh_snapshot(start_server, redis_url):
    hosted = Hosted(start_server("--redis", redis_url), entrants=["a", "b", "c"])
    with redis.Redis.from_url(redis_url) as client:
        client.xtrim(f"arena:{{{hosted.id}}}:feed", 1, approximate=False)
    async with hosted.feed(since=1) as lost, hosted.feed(since=2) as kept:
        assert (await next_event(lost))["type"] == "snapshot"
        assert (await next_event(kept))["name"] == "c"


@pytest.mark.slow
async def test_edited_task_file_changes_no_tournament_and_no_practice_episode(start_server, tmp_path):
    path = tmp_path / "mine.toml"
    shutil.copy(BUILT_IN / "customer_contacts.toml", path)
    path.write_text(path.read_text().replace('"customer_contacts"', '"mine"'))
    server = start_server("--tasks", tmp_path)
    hosted = Hosted(server, {"task": "mine"}, entrants=["a", "b"]).start()
    async with Line(server) as line:
        dealt = (await line.reset(**hosted.entry("a")))["observation"]
        key = (await line.reset(task="mine"))["observation"]["episode_key"]
    path.write_text(path.read_text().replace("rows = 50", "rows = 60"))
    await asyncio.to_thread(lambda: (server.stop(), server.start()))
    async with Line(server) as line:
        later = (await line.reset(**hosted.entry("b")))["observation"]
        assert (later["fingerprint"], later["tables"]) == (dealt["fingerprint"], dealt["tables"])
        assert "edited" in (await line.reset(resume=key))["message"]


def test_taken_port_is_one_line(server, tmp_path):
    line = one_line(arena("serve", "--data-dir", tmp_path, env={"PORT": str(server.port)}))
    assert f"Port {server.port}" in line


def test_data_folder_in_use_is_one_line_and_its_server_goes_on(server):
    assert "in use" in one_line(arena("serve", "--port", 0, "--data-dir", server.data_dir))
    assert httpx.get(f"{server.url}/health").json() == {"status": "healthy"}


@pytest.mark.slow
def test_unreachable_redis_is_one_line_without_its_password(tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = "127.0.0.1:{1}".format(*not_listening.getsockname())
        line = one_line(
            arena("serve", "--port", 0, "--data-dir", tmp_path, "--redis", f"redis://:pw1@{address}")
        )
    assert address in line
    assert "pw1" not in line


@pytest.mark.slow
def test_data_of_a_newer_format_is_refused_untouched(redis_url, tmp_path):
    with redis.Redis.from_url(redis_url) as client:
        client.set("arena:format", 99)
        assert "format 99" in one_line(
            arena("serve", "--port", 0, "--data-dir", tmp_path, "--redis", redis_url)
        )
        assert (client.keys(), client.get("arena:format")) == ([b"arena:format"], b"99")
