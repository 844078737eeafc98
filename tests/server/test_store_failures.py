"""What a host is told when Redis loses writes, runs out of disk or allows few commands."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from arena import ArenaError, Client, Host
from tests import servers
from tests.redises import IN_A_URL, Redis, until
from tests.store.test_embedded import log_of_writes
from tests.wire import PARSE_DATES, SUBMIT, TRIM_NAMES, Hosted

pytestmark = pytest.mark.slow


def test_steps_cut_from_the_file_after_a_crash_are_told_at_start_and_to_the_host(start_server):
    server = start_server()
    file, record = log_of_writes(server.data_dir), server.data_dir / "redis/lengths.json"
    with Client(server.url) as client:
        key = client.reset(seed=1).observation["episode_key"]
        client.step(TRIM_NAMES)
        after_one_step = file.stat().st_size
        client.step(PARSE_DATES)
    until(lambda: json.loads(record.read_text())[file.name] == file.stat().st_size)
    assert httpx.get(f"{server.url}/health").json() == {"status": "healthy"}
    server.kill()
    os.truncate(file, after_one_step)
    server.start()

    assert httpx.get(f"{server.url}/state", params={"episode_key": key}).json()["step_count"] == 1
    with Host(server.url) as host:
        (warning,) = host.warnings()
    assert "append-only file was cut short" in warning
    assert warning in server.log.read_text()
    assert warning in servers.arena("tournament", "list", "--url", server.url).stderr


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    """A folder that, for the servers of this test alone, is a file system of 4 MiB."""
    mounting = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=4m none "$0" && exec "$@"', tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mounting, "true"], capture_output=True).returncode:
        pytest.skip("This user cannot mount a file system")
    monkeypatch.setattr(servers, "ARENA", [*mounting, *servers.ARENA])
    return tmp_path


def test_full_disk_is_named_everywhere_and_play_goes_on_once_there_is_room(start_server, small_disk):
    server = start_server(data_dir=small_disk)
    filler = Path(f"/proc/{server.process.pid}/root{small_disk}/filler")
    cells = [[row, "name", "x" * 900] for row in range(20)]
    with Client(server.url, patience=0) as client:
        client.reset(seed=1)
        with suppress(OSError):
            filler.write_bytes(bytes(5 << 20))
        with pytest.raises(ArenaError, match="disk is full"):
            client.step({"op": "set_cells", "cells": cells})
        until(lambda: f"the disk that holds {small_disk}/redis is full" in server.log.read_text())
        health = httpx.get(f"{server.url}/health")
        assert (health.status_code, health.json()["message"]) == (503, "The store's disk is full.")
        assert "The store's disk is full. Redis at" in server.log.read_text()

        filler.unlink()
        until(lambda: httpx.get(f"{server.url}/health").is_success)
        assert client.step({"op": "set_cells", "cells": cells}).observation["step_count"] == 1
    assert httpx.get(f"{server.url}/health").json() == {"status": "healthy"}


async def test_tournament_needs_no_dangerous_command_and_no_script_without_a_key(start_server, tmp_path):
    with Redis(tmp_path, "--slowlog-log-slower-than", "0", "--slowlog-max-len", "100000") as store:
        store.do("ACL", "SETUSER", "arena", "on", ">own", "~arena:*", "+@all", "-@dangerous")
        url = store.url.replace(f":{IN_A_URL}@", "arena:own@")
        hosted = Hosted(start_server("--redis", url), entrants=["a"]).start()
        await hosted.play("a", TRIM_NAMES, SUBMIT)
        await hosted.until_final()
        assert servers.arena("backup", tmp_path / "backup", "--redis", url).returncode == 0
        assert hosted.http.delete(f"/tournaments/{hosted.id}").is_success
        commands = [words for _, _, _, words, *_ in store.do("SLOWLOG", "GET", -1)]
    key_counts = [int(words[2]) for words in commands if words[0].startswith(b"EVAL")]
    assert min(key_counts) == 1
