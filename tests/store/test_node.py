"""Batches on the one connection to a Redis."""

import asyncio
import signal
from urllib.parse import urlsplit

import pytest
from redis import exceptions

from arena.store.redis import batching as module
from arena.store.redis.batching import Node
from tests.client.proxy import Proxy
from tests.redises import Redis


@pytest.fixture
def redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture
async def node(redis):
    opened = Node(redis.url)
    yield opened
    await opened.close()


async def test_each_caller_gets_its_own_reply_beside_refusals_and_callers_who_left(node):
    asked = [node.send(("ECHO", "skipped"), ("ECHO", f"é {number}")) for number in range(2500)]
    refused, last = node.send(("INCRBY", "key", 1.5)), node.send(("ECHO", b"\xff"))
    asked.pop(0).cancel()
    assert await asyncio.gather(*asked) == [f"é {number}".encode() for number in range(1, 2500)]
    assert isinstance(await refused, exceptions.ResponseError)
    assert await last == b"\xff"


async def test_connection_that_redis_closed_while_idle_fails_no_command(node, redis):
    assert await node.send(("INCR", "count")) == 1
    assert redis.do("CLIENT KILL", "TYPE", "normal") == 1
    assert await node.send(("INCR", "count")) == 2


async def test_late_reply_of_a_frozen_redis_is_not_given_to_the_next_caller(node, redis, monkeypatch):
    assert await node.send(("ECHO", "first")) == b"first"
    redis.process.send_signal(signal.SIGSTOP)
    with monkeypatch.context() as patch:
        patch.setattr(module, "_TIMEOUT_S", 0.1)
        assert isinstance(await node.send(("ECHO", "late")), exceptions.TimeoutError)
    redis.process.send_signal(signal.SIGCONT)
    assert await node.send(("ECHO", "next")) == b"next"


async def test_closed_connection_does_not_use_up_the_second_try(redis):
    proxy = Proxy(redis.port)
    node = Node(redis.url.replace(f":{redis.port}", f":{urlsplit(proxy.url).port}"))
    assert await node.send(("ECHO", "first")) == b"first"
    redis.do("CLIENT KILL", "TYPE", "normal")
    proxy.lose_next("reply")
    assert await node.send(("ECHO", "second")) == b"second"
    assert proxy.connections == 3
    await node.close()
    proxy.close()
