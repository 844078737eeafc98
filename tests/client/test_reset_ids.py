import json

from arena.client.io_requests import RetryableFailure
from arena.client.retry import Retries
from arena.client.session import Session


def sent_twice(**fields):
    """The data of a reset, and of the one that follows when its answer is lost."""
    script = Session(Retries("the server", 60)).reset(**fields)
    first = next(script)
    script.send(RetryableFailure("Timed out.", "UNAVAILABLE"))
    return [json.loads(each.frame)["data"] for each in (first, next(script))]


def test_reset_is_sent_again_with_its_own_id_and_the_next_has_another():
    (first, again), (second, _) = sent_twice(task="t"), sent_twice(task="t")
    assert first == again
    assert first["request_id"] != second["request_id"]


def test_callers_own_id_is_kept():
    assert sent_twice(fork="p.1", request_id="mine")[0]["request_id"] == "mine"
