"""`arena backup` and `arena restore`."""

import asyncio
import gzip
import json
import stat

import pytest

from arena.store import backup_file
from arena.store.backup import back_up, restore
from arena.store.embedded.process import embedded_redis, shared_or_embedded_redis
from arena.store.redis.client import opened
from arena.wire.errors import ArenaError
from tests.servers import arena
from tests.wire import DEDUPLICATE, PARSE_DATES, SUBMIT, TRIM_NAMES, Hosted, Line

HEAD = {"kind": "clean-arena backup", "format": 1, "data_format": 1}
KEY = {"key": "arena:practice:a", "kind": "list", "lifetime_ms": 60_000, "items": ["YQ==", "Yg=="]}


def packed(*lines):
    return gzip.compress("".join(f"{json.dumps(each)}\n" for each in lines).encode())


@pytest.fixture
async def empty(tmp_path):
    with embedded_redis(tmp_path / "empty") as url:
        async with opened(url) as redis:
            yield redis


def untimed(episode):
    return episode | {"started_at": None, "steps": [step | {"at": None} for step in episode["steps"]]}


async def finish(hosted):
    await hosted.play("halfway", DEDUPLICATE, SUBMIT)
    await hosted.play("absent", SUBMIT)
    await hosted.until_final()
    return hosted.standings()


@pytest.mark.slow
async def test_half_played_tournament_is_restored_and_ends_as_the_original_does(
    server, start_server, tmp_path
):
    hosted = Hosted(server, {}, {}, entrants=["done", "halfway", "absent"]).start()
    await hosted.play("done", PARSE_DATES, SUBMIT)
    await hosted.play("halfway", TRIM_NAMES)
    hosted.do("close-round")
    await hosted.play("done", TRIM_NAMES, SUBMIT)
    await hosted.play("halfway", PARSE_DATES)
    async with Line(server) as line:
        await line.reset()
        practice = (await line.step(TRIM_NAMES))["observation"]
    file = tmp_path / "arena.backup"
    assert arena("backup", file, "--data-dir", server.data_dir).returncode == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    original, episodes = await finish(hosted), hosted.get("export").json()["episodes"]

    assert arena("restore", file, "--data-dir", tmp_path / "new").returncode == 0
    hosted.server = start_server(data_dir=tmp_path / "new", env={"ARENA_HOST_TOKEN": server.host_token})
    hosted.http.base_url = hosted.server.url
    assert await finish(hosted) == original
    restored = hosted.get("export").json()["episodes"]
    assert restored[:3] == episodes[:3]
    assert list(map(untimed, restored)) == list(map(untimed, episodes))
    assert hosted.id in [each["id"] for each in hosted.http.get("/tournaments").json()["tournaments"]]
    async with Line(hosted.server) as line:
        resumed = (await line.reset(resume=practice["episode_key"]))["observation"]
    assert (resumed["step_count"], resumed["tables"]) == (1, practice["tables"])


async def test_steps_taken_during_a_backup_are_left_out_of_it_altogether(server, tmp_path):
    hosted = Hosted(server, entrants=["early", "late"]).start()
    await hosted.play("early", TRIM_NAMES)
    tag = f"arena:{{{hosted.id}}}"
    with shared_or_embedded_redis(server.data_dir) as url:
        async with opened(url) as redis:
            run = redis.run

            async def run_and_play_on(script, keys, *arguments):
                reply = await run(script, keys, *arguments)
                if f"{tag}:results:1" in keys:
                    await asyncio.gather(*(hosted.play(name, SUBMIT) for name in hosted.tokens))
                return reply

            redis.run = run_and_play_on
            await back_up(redis, tmp_path / "file")
    assert hosted.standings()["final"]
    stored = {each.key: each.items for each in backup_file.read(tmp_path / "file") if tag in each.key}
    assert [len(items) for key, items in stored.items() if ":log:" in key] == [2]
    assert f"{tag}:results:1" not in stored


async def test_restore_overwrites_nothing_and_then_writes_nothing(empty, tmp_path):
    (tmp_path / "one").write_bytes(packed(HEAD, KEY))
    (tmp_path / "two").write_bytes(packed(HEAD, KEY | {"key": "arena:practice:b"}, KEY | {"items": ["Yw=="]}))
    await restore(empty, tmp_path / "one")
    with pytest.raises(ArenaError, match="already holds arena:practice:a"):
        await restore(empty, tmp_path / "two")
    assert await empty.call("LRANGE", "arena:practice:a", 0, -1) == [b"a", b"b"]
    assert 0 < await empty.call("PTTL", "arena:practice:a") <= 60_000
    assert not await empty.call("EXISTS", "arena:practice:b")


async def test_file_that_is_newer_or_damaged_is_refused_untouched(empty, tmp_path):
    for content, cause in [
        (packed(HEAD | {"format": 2}, KEY), "later release"),
        (packed(HEAD | {"data_format": 99}, KEY), "later release"),
        (packed(HEAD, KEY)[:-6], "not a whole backup"),
        (packed(HEAD, KEY, KEY | {"key": "someone:else"}), "not a whole backup"),
        (b"", "not a whole backup"),
        (b"id,name\n", "not a whole backup"),
    ]:
        (tmp_path / "file").write_bytes(content)
        with pytest.raises(ArenaError, match=cause):
            await restore(empty, tmp_path / "file")
        assert await empty.call("KEYS", "*") == [b"arena:format"]


async def test_backup_replaces_no_file(empty, tmp_path):
    (tmp_path / "file").write_text("precious")
    with pytest.raises(ArenaError, match="exists"):
        await back_up(empty, tmp_path / "file")
    assert (tmp_path / "file").read_text() == "precious"
