"""The protocol's rules, driven by hand with a clock that only pauses advance."""

import json

import pytest

from arena import ArenaError
from arena.client.address import Address
from arena.client.io_requests import Pause, RetryableFailure
from arena.client.retry import Retries
from arena.client.session import Session

LOST = RetryableFailure("the connection was lost")
RESUME = {"resume": "key"}
VIEW = {"op": "view", "step": 1}


def seen(step_count):
    data = {"observation": {"episode_key": "key", "step_count": step_count}, "reward": 0, "done": False}
    return json.dumps({"type": "observation", "data": data})


def error(code):
    return json.dumps({"type": "error", "data": {"message": "Not now.", "code": code}})


class Shell:
    def __init__(self):
        self.now = 0.0
        self.session = Session(Retries("the server", 60, lambda: self.now))

    def run(self, script, *replies):
        """Returns what was sent. The last reply is given for ever."""
        replies, sent, outcome = list(replies), [], None
        while True:
            try:
                command = script.send(outcome)
            except StopIteration:
                return sent
            if isinstance(command, Pause):
                self.now, outcome = self.now + command.seconds, None
            else:
                sent.append(json.loads(command.frame)["data"])
                outcome = replies.pop(0) if len(replies) > 1 else replies[0]

    def view(self, *replies):
        return self.run(self.session.step({"op": "view"}), *replies)


@pytest.fixture
def shell():
    shell = Shell()
    shell.run(shell.session.reset(), seen(0))
    return shell


@pytest.mark.parametrize("failure", [LOST, error("UNAVAILABLE"), error("RATE_LIMITED")])
def test_step_is_resent_under_its_number_after_a_resume(shell, failure):
    assert shell.view(failure, failure, seen(1), seen(1)) == [VIEW, RESUME, RESUME, VIEW]
    assert shell.view(seen(2)) == [{"op": "view", "step": 2}]


def test_patience_is_counted_from_the_failure_and_then_runs_out(shell):
    shell.now = 1000
    with pytest.raises(ArenaError, match="after 60 s: Not now") as caught:
        shell.view(error("RATE_LIMITED"))
    assert (caught.value.code, shell.now) == ("RATE_LIMITED", pytest.approx(1060))
    assert shell.view(LOST, seen(1)) == [RESUME, RESUME, VIEW]


def test_server_that_never_answered_is_given_up_soon():
    shell = Shell()
    with pytest.raises(ArenaError, match="Cannot reach the server"):
        shell.run(shell.session.reset(), LOST)
    assert shell.now == pytest.approx(3)


def test_episode_that_is_gone_is_an_error_and_not_a_new_episode(shell):
    with pytest.raises(ArenaError) as caught:
        shell.view(LOST, error("NO_EPISODE"))
    assert caught.value.code == "NO_EPISODE"


@pytest.mark.parametrize("reply", ["hello", "[1]", '{"type":"observation","data":{"observation":{}}}'])
def test_reply_from_another_kind_of_server_is_refused(shell, reply):
    with pytest.raises(ArenaError, match="Check the URL"):
        shell.view(reply)


@pytest.mark.parametrize(
    ("url", "socket"),
    [
        ("localhost:8000", "ws://localhost:8000/ws"),
        (" HTTP://[::1]:8000/ ", "ws://[::1]:8000/ws"),
        ("ws://localhost/ws/", "ws://localhost/ws"),
        ("https://localhost/news", "wss://localhost/news/ws"),
        ("wss://localhost/arena/ws", "wss://localhost/arena/ws"),
    ],
)
def test_address_is_read_however_it_is_written(url, socket):
    assert Address.parse(url).websocket() == socket


@pytest.mark.parametrize(
    "url", ["", "ftp://x", "x:port", "x:99999", "http://[", "a b", "a..b", "http://me:secret@x", "x?t=secret"]
)
def test_bad_address_is_refused_without_being_repeated(url):
    with pytest.raises(ArenaError, match="URL") as caught:
        Address.parse(url)
    assert "secret" not in caught.value.message
