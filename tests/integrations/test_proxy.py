"""deploy/nginx.conf in a real nginx, before two real servers. A small name server stands in for Docker's."""

import json
import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path
from socketserver import BaseRequestHandler, UDPServer
from types import SimpleNamespace

import httpx
import pytest

from arena.store.embedded.process import embedded_redis
from tests.redises import free_ports, until
from tests.servers import ARENA, environment
from tests.wire import PARSE_DATES, SUBMIT, TRIM_NAMES, Hosted, events_until_final

pytestmark = pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not on PATH")
REPLICAS = ("127.0.0.2", "127.0.0.3")
TOKEN = "a-host-token-for-both-replicas"


class Names(BaseRequestHandler):
    def handle(self):
        question, line = self.request
        head = question[:2] + bytes.fromhex("8180 0001 0002 0000 0000")
        records = [
            bytes.fromhex("c00c 0001 0001 00000005 0004") + socket.inet_aton(each) for each in REPLICAS
        ]
        line.sendto(head + question[12:] + b"".join(records), self.client_address)


@contextmanager
def process(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as started:
        try:
            yield started
        finally:
            started.terminate()


def is_healthy(url):
    try:
        return httpx.get(f"{url}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False


def config_for(folder, names, front, back):
    """The file as it is, but for its addresses and the places where nginx writes."""
    config = (Path(__file__).parents[2] / "deploy/nginx.conf").read_text()
    paths = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    for old, new in {
        "127.0.0.11": f"127.0.0.1:{names}",
        "listen 8000": f"listen 127.0.0.1:{front}",
        "arena:8000": f"arena:{back}",
        "\nhttp {": f"\npid {folder}/pid; daemon off; http {{ {paths}",
    }.items():
        assert old in config
        config = config.replace(old, new)
    (folder / "nginx.conf").write_text(config)
    return folder / "nginx.conf"


@pytest.fixture
def proxied(tmp_path):
    front, back = free_ports(2)
    with ExitStack() as stack:
        names = stack.enter_context(UDPServer(("127.0.0.1", 0), Names))
        threading.Thread(target=names.serve_forever, args=[0.01]).start()
        stack.callback(names.shutdown)
        env = environment(ARENA_REDIS=stack.enter_context(embedded_redis(tmp_path)), ARENA_HOST_TOKEN=TOKEN)
        replicas = [
            stack.enter_context(process(*ARENA, "serve", "--host", host, "--port", back, env=env))
            for host in REPLICAS
        ]
        config = config_for(tmp_path, names.server_address[1], front, back)
        log = stack.enter_context((tmp_path / "nginx.log").open("a"))
        stack.enter_context(process("nginx", "-e", log.name, "-c", config, stderr=log))
        url = f"http://127.0.0.1:{front}"
        until(lambda: all(map(is_healthy, [url, *(f"http://{host}:{back}" for host in REPLICAS)])))
        yield SimpleNamespace(url=url, ws_url=f"ws://127.0.0.1:{front}", host_token=TOKEN, replicas=replicas)


@pytest.mark.parametrize("victim", [0, 1])
async def test_tournament_is_played_and_watched_through_the_proxy_while_a_replica_dies(proxied, victim):
    hosted = Hosted(proxied, entrants=["a"]).start()
    await hosted.play("a", TRIM_NAMES)
    with hosted.http.stream("GET", f"/tournaments/{hosted.id}/feed") as stream:
        first = next(line for line in stream.iter_lines() if line.startswith("data:"))
    assert json.loads(first.removeprefix("data:"))["progress"][0]["step_count"] == 1
    proxied.replicas[victim].kill()
    proxied.replicas[victim].wait()
    async with hosted.feed(since=0) as feed:
        for action in (PARSE_DATES, SUBMIT):
            last = (await hosted.play("a", action))[-1]
        assert last["observation"]["step_count"] == 3
        assert (await events_until_final(feed))[-1]["standings"] == hosted.standings()


def test_failed_request_is_logged_without_its_episode_key(proxied, tmp_path):
    key = httpx.post(f"{proxied.url}/reset", json={"session_id": "s"}).json()["observation"]["episode_key"]
    for replica in proxied.replicas:
        replica.kill()
        replica.wait()
    assert httpx.get(f"{proxied.url}/state", params={"episode_key": key}).status_code == 502
    log = tmp_path / "nginx.log"
    until(lambda: "GET 502 from 127.0.0." in log.read_text())
    assert key not in log.read_text()
    assert "POST" not in log.read_text()
