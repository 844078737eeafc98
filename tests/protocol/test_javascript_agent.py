"""examples/agent.mjs, in real Node."""

import json
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.client.proxy import Proxy
from tests.programs import program
from tests.servers import environment
from tests.wire import Hosted

AGENT = Path(__file__).parents[2] / "examples" / "agent.mjs"


def run(*flags, token="", **variables):
    node = program("node")
    built_in = subprocess.run([node, "-e", "WebSocket"], capture_output=True).returncode == 0
    command = [node, *([] if built_in else ["--experimental-websocket"]), AGENT, *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=environment(ARENA_TOKEN=token, **variables), text=True, **pipes)


def practise(url, **variables):
    agent = run("--url", url, "--task", "sales_transactions", "--seed", "7", **variables)
    output, errors = agent.communicate(timeout=60)
    assert output, errors
    return json.loads(output)


class Forgetful(Proxy):
    """Loses the connection in place of the reply to each episode's first step, once."""

    def __init__(self, port, *, on_reply=lambda data: None):
        self.lost = 0
        self.on_reply = on_reply
        super().__init__(port)

    def _carry(self, source, sink, side):
        super()._carry(source if side == "request" else _Watched(source, self), sink, side)


class _Watched:
    def __init__(self, socket, proxy):
        self._socket, self._proxy = socket, proxy
        self._has_dealt = False

    def recv(self, size):
        data = self._socket.recv(size)
        self._proxy.on_reply(data)
        self._has_dealt |= b'"Dealt."' in data
        if self._has_dealt and b'"step_count":1,' in data:
            self._proxy.lost += 1
            return b""
        return data

    def __getattr__(self, name):
        return getattr(self._socket, name)


def test_practice_scores_and_a_lost_reply_changes_nothing(server):
    undisturbed = practise(server.url)
    assert undisturbed["score"] > 0.3
    with closing(Forgetful(server.port)) as proxy:
        assert practise(proxy.url) == undisturbed
    assert proxy.lost == 1


def test_tournament_is_played_to_its_end_through_lost_connections_and_a_pause(server):
    hosted = Hosted(server, {"drops": 2}, {"task": "hr_reconciliation"}, entrants=["js"])
    moves = {b'"step_count":2,': "pause", b"is paused": "resume"}

    def host(reply):
        for sign in [sign for sign in moves if sign in reply]:
            hosted.post(moves.pop(sign)).raise_for_status()

    with closing(Forgetful(server.port, on_reply=host)) as proxy:
        agent = run("--url", proxy.url, "--tournament", hosted.id, token=hosted.tokens["js"])
        hosted.start()
        output, errors = agent.communicate(timeout=60)
    assert agent.returncode == 0, errors
    assert [(each["round"], each["drop"]) for each in map(json.loads, output.splitlines())] == [
        (1, 1),
        (1, 2),
        (2, 1),
    ]
    assert (proxy.lost, moves) == (3, {})
    assert min(hosted.rows()["js"]["scores"]) > 0


def test_wrong_token_is_one_line(server):
    agent = run("--url", server.url, "--tournament", Hosted(server).id, token="wrong")
    assert "belongs to no entrant" in agent.communicate(timeout=60)[1].splitlines()[-1]
    assert agent.returncode == 1


@pytest.mark.slow
def test_agent_practises_with_the_token_in_its_environment(start_server):
    guarded = start_server("--practice-token", "sesame")
    assert practise(guarded.url, ARENA_PRACTICE_TOKEN="sesame")["seed"] == 7
