import os
import queue
import signal
import socket
import stat
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
import redis
from rattler import Channel

from arena.store.embedded.process import embedded_redis, find_server
from arena.wire.errors import ArenaError

OWNER = """
import pathlib, sys
from arena.store.embedded.process import embedded_redis
with embedded_redis(pathlib.Path(sys.argv[1])) as url:
    try:
        print(url, flush=True)
        sys.stdin.read()
    except KeyboardInterrupt:
        print("draining", flush=True)
        sys.stdin.readline()
"""
FIND = [
    sys.executable,
    "-c",
    "from arena.store.embedded.install import find_server; print(find_server(print))",
]

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or sets XDG_CACHE_HOME")


def ask(url, *command):
    with redis.from_url(url, decode_responses=True) as client:
        return client.execute_command(*command)


def pid_of(url):
    return ask(url, "INFO")["process_id"]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def process_group(leader):
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(ProcessLookupError):
            if os.getpgid(int(entry.name)) == leader:
                yield int(entry.name)


def wait_until(condition):
    give_up = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.01)


def refusal(data_dir):
    with pytest.raises(ArenaError) as caught, embedded_redis(data_dir):
        pass
    assert "\n" not in caught.value.message
    return caught.value.message


def saved_score(data_dir):
    with embedded_redis(data_dir) as url:
        return ask(url, "GET", "score")


def log_of_writes(data_dir):
    (path,) = data_dir.glob("redis/appendonlydir/*.incr.aof")
    return path


@pytest.fixture
def owner(tmp_path):
    """Another process that runs Redis on `tmp_path`, with one write answered."""
    command = [sys.executable, "-c", OWNER, tmp_path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True, start_new_session=True) as process:
        process.url = process.stdout.readline().strip()
        ask(process.url, "SET", "score", "97")
        yield process


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    """No Redis on PATH, and an empty cache."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    return tmp_path


@pytest.fixture
def offline(monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        for name in ("HTTPS_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{refusing.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        yield


@pytest.fixture
def online():
    try:
        httpx.head(f"{Channel('conda-forge').base_url}noarch/repodata.json", timeout=10)
    except httpx.TransportError:
        pytest.skip("conda-forge is out of reach")


def test_redis_is_durable_and_private(tmp_path):
    with embedded_redis(tmp_path) as url, redis.from_url(url, decode_responses=True) as client:
        expected = {
            "appendonly": "yes",
            "appendfsync": "always",
            "maxmemory-policy": "noeviction",
            "port": "0",
        }
        assert expected.items() <= client.config_get().items()
        socket_folder = Path(url.removeprefix("unix://")).parent
        assert stat.S_IMODE(socket_folder.stat().st_mode) == 0o700
    assert stat.S_IMODE((tmp_path / "redis").stat().st_mode) == 0o700
    assert not socket_folder.exists()


@linux_only
def test_redis_stops_with_the_context_even_on_an_error_and_keeps_its_data(tmp_path):
    with pytest.raises(PermissionError), embedded_redis(tmp_path) as url:
        ask(url, "SET", "score", "97")
        pid = pid_of(url)
        raise PermissionError
    assert not is_alive(pid)
    assert saved_score(tmp_path) == "97"


@pytest.mark.parametrize("temporary", ["a b%20#?", "long " * 30])
def test_long_and_odd_paths_work(tmp_path, monkeypatch, temporary):
    data_dir = tmp_path / ('Zoë\'s "data" $HOME ' * 8) / ("x" * 200)
    with tempfile.TemporaryDirectory(prefix=temporary, dir="/tmp") as folder:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        with embedded_redis(data_dir) as url:
            ask(url, "SET", "score", "97")
        assert saved_score(data_dir) == "97"


def test_url_is_yielded_only_when_the_data_is_loaded(tmp_path):
    with embedded_redis(tmp_path) as url:
        ask(url, "EVAL", "for i = 1, 300000 do redis.call('SET', i, i) end", 0)
    with embedded_redis(tmp_path) as url:
        persistence = ask(url, "INFO", "persistence")
        assert (persistence["loading"], ask(url, "DBSIZE")) == (0, 300_000)


def test_folder_in_use_is_refused_and_its_server_is_left_alone(tmp_path, owner):
    pid = pid_of(owner.url)
    assert f"{tmp_path} is in use by another server" in refusal(tmp_path)
    assert pid_of(owner.url) == pid


def test_file_given_as_the_folder_is_refused(tmp_path):
    (tmp_path / "data").touch()
    assert refusal(tmp_path / "data") == f"Cannot write to the data folder {tmp_path}/data: Not a directory."


@pytest.mark.skipif(os.geteuid() == 0, reason="root can write anywhere")
def test_read_only_folder_is_refused(tmp_path):
    (tmp_path / "data").mkdir(mode=0o500)
    assert "Permission denied" in refusal(tmp_path / "data")


def test_damaged_data_is_refused_with_the_reason_and_left_as_it_is(tmp_path):
    with embedded_redis(tmp_path) as url:
        ask(url, "SET", "score", "97")
    intact = log_of_writes(tmp_path).read_bytes()
    log_of_writes(tmp_path).write_bytes(b"garbage\r\n" + intact)
    assert "Bad file format reading the append only file" in refusal(tmp_path)
    assert log_of_writes(tmp_path).read_bytes() == b"garbage\r\n" + intact
    log_of_writes(tmp_path).write_bytes(intact)
    assert saved_score(tmp_path) == "97"


def test_write_cut_short_by_a_crash_does_not_block_the_next_start(tmp_path):
    with embedded_redis(tmp_path) as url:
        ask(url, "SET", "score", "97")
    with log_of_writes(tmp_path).open("ab") as file:
        file.write(b"*3\r\n$3\r\nSET\r\n$5\r\nsco")
    assert saved_score(tmp_path) == "97"


def test_killed_redis_is_restarted_at_the_same_url_every_time(tmp_path):
    messages = queue.Queue()
    find_server()
    with embedded_redis(tmp_path, say=messages.put) as url:
        for expected in (1, 2, 3):
            assert ask(url, "INCRBY", "count", 1) == expected
            os.kill(pid_of(url), signal.SIGKILL)
            assert "was restarted" in messages.get(timeout=30)


def test_failed_restart_is_reported_and_tried_again(tmp_path):
    messages = queue.Queue()
    find_server()
    with embedded_redis(tmp_path, say=messages.put) as url:
        ask(url, "SET", "score", "97")
        intact = log_of_writes(tmp_path).read_bytes()
        log_of_writes(tmp_path).write_bytes(b"garbage\r\n")
        os.kill(pid_of(url), signal.SIGKILL)
        assert "Bad file format" in messages.get(timeout=30)
        log_of_writes(tmp_path).write_bytes(intact)
        assert "was restarted" in messages.get(timeout=30)
        assert ask(url, "GET", "score") == "97"


def test_ctrl_c_does_not_reach_redis_while_the_owner_drains(tmp_path, owner):
    pid = pid_of(owner.url)
    assert os.getsid(pid) != os.getsid(owner.pid)
    os.killpg(owner.pid, signal.SIGINT)
    assert owner.stdout.readline() == "draining\n"
    ask(owner.url, "SET", "score", "98")
    assert pid_of(owner.url) == pid
    owner.communicate("\n")
    assert saved_score(tmp_path) == "98"


@linux_only
def test_redis_does_not_outlive_a_killed_owner(tmp_path, owner):
    pid = pid_of(owner.url)
    owner.kill()
    wait_until(lambda: not is_alive(pid))
    assert not Path(owner.url.removeprefix("unix://")).parent.exists()
    assert saved_score(tmp_path) == "97"


def test_start_straight_after_a_kill_works(tmp_path, owner):
    owner.kill()
    owner.wait()
    assert saved_score(tmp_path) == "97"


@linux_only
def test_redis_that_did_outlive_its_owner_is_stopped_by_the_next_start(tmp_path, owner):
    pid = pid_of(owner.url)
    for watcher in set(process_group(pid)) - {pid}:
        os.kill(watcher, signal.SIGKILL)
    owner.kill()
    owner.wait()
    assert ask(owner.url, "PING")
    with embedded_redis(tmp_path) as url:
        assert not is_alive(pid)
        assert ask(url, "GET", "score") == "97"
    Path(owner.url.removeprefix("unix://")).parent.rmdir()


def test_program_on_path_is_used_by_the_name_it_has_there(tmp_path, monkeypatch):
    (tmp_path / "redis-server").symlink_to(find_server())
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_server(pytest.fail) == tmp_path / "redis-server"


@linux_only
def test_offline_with_only_an_old_redis_says_what_to_install(bare_machine, offline):
    old = bare_machine / "bin" / "redis-server"
    old.write_text("#!/bin/sh\necho 'Redis server v=6.0.16 sha=00000000:0'\n")
    old.chmod(0o755)
    message = refusal(bare_machine / "data")
    assert "from conda-forge: Connection refused" in message
    assert "`apt install redis-server`" in message


@linux_only
def test_unwritable_cache_says_what_to_install(bare_machine):
    (bare_machine / "my cache").touch()
    message = refusal(bare_machine / "data")
    assert "cannot write to" in message
    assert "`apt install redis-server`" in message


@linux_only
@pytest.mark.slow
def test_interrupted_install_is_redone_once_by_two_processes_at_once(bare_machine, online):
    program = bare_machine / "my cache/clean-arena/valkey/bin/valkey-server"
    with subprocess.Popen(FIND, stdout=subprocess.DEVNULL, start_new_session=True) as interrupted:
        wait_until((program.parents[1] / "downloads").exists)
        os.killpg(interrupted.pid, signal.SIGKILL)
    racers = [subprocess.Popen(FIND, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    outputs = [racer.communicate()[0] for racer in racers]
    assert "".join(outputs).count("installing Valkey") == 1
    assert [output.splitlines()[-1] for output in outputs] == [str(program)] * 2
    with embedded_redis(bare_machine / "data", say=pytest.fail) as url:
        assert ask(url, "INFO")["server_name"] == "valkey"
