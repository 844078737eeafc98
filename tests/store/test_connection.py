"""Passwords, TLS, and what is said of a Redis that is unsafe or unwell."""

from urllib.parse import urlsplit

import pytest

from arena.store.redis.client import opened
from arena.wire.errors import ArenaError
from tests.client.proxy import Proxy
from tests.redises import IN_A_URL, Redis, certificate, until


@pytest.fixture
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("redis")
    with Redis(folder, tls=certificate(folder)) as running:
        yield running


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda url: url.replace(IN_A_URL, "guessed"), "invalid username-password"),
        (lambda url: url.replace(f":{IN_A_URL}@", ""), "[Aa]uthenticat"),
        (lambda url: url.partition("?")[0], "certificate verify failed"),
    ],
)
async def test_wrong_password_or_unknown_certificate_is_refused_without_the_secret(server, spoil, cause):
    with pytest.raises(ArenaError, match=cause) as refusal:
        async with opened(spoil(server.url)):
            pass
    assert IN_A_URL not in refusal.value.message
    assert "guessed" not in refusal.value.message


async def test_user_with_a_password_of_its_own_needs_only_the_arenas_keys(server):
    server.do("ACL", "SETUSER", "arena", "on", ">own", "~arena:*", "+@all", "-config")
    async with opened(server.url.replace(f":{IN_A_URL}@", "arena:own@")) as redis:
        assert await redis.trouble() is None
        assert "does not show its settings" in await redis.risks()


async def test_every_setting_that_can_lose_a_step_is_named(server):
    async with opened(server.url) as redis:
        server.do("CONFIG", "SET", "maxmemory-policy", "allkeys-lru")
        assert (await redis.risks()).endswith(
            "can lose steps that were answered: appendfsync is everysec, not always; "
            "appendonly is no, not yes; maxmemory-policy is allkeys-lru, not noeviction."
        )
        server.do("CONFIG", "SET", "appendonly", "yes", "appendfsync", "always")
        server.do("CONFIG", "SET", "maxmemory-policy", "noeviction")
        assert await redis.risks() is None


async def test_read_only_or_dead_redis_is_trouble(server):
    async with opened(server.url) as redis:
        server.do("REPLICAOF", "127.0.0.1", server.bus_port)
        assert await redis.trouble() == "The store is read-only."
        server.do("REPLICAOF", "NO", "ONE")
        assert await redis.trouble() is None
        server.kill()
        assert await redis.trouble() == "The store cannot be reached."


@pytest.mark.parametrize("protocol", [2, 3])
async def test_version_is_read_in_either_protocol(server, protocol, monkeypatch):
    monkeypatch.setattr("arena.store.redis.client.OLDEST_REDIS", 1000)
    with pytest.raises(ArenaError, match=r"is \d+\.\d+\.\d+; 1000 or later is needed"):
        async with opened(f"{server.url}&protocol={protocol}"):
            pass


@pytest.mark.slow
async def test_write_after_a_failover_behind_one_address_reaches_the_new_primary(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("old")) as old, Redis(tmp_path_factory.mktemp("new")) as new:
        new.do("REPLICAOF", "127.0.0.1", old.port)
        until(lambda: old.do("INFO", "replication").get("slave0", {}).get("state") == "online")
        endpoint = Proxy(old.port)
        async with opened(old.url.replace(f":{old.port}", f":{urlsplit(endpoint.url).port}")) as redis:
            assert await redis.call("INCR", "arena:count") == 1
            old.do("FAILOVER")
            until(lambda: old.do("INFO", "replication")["master_failover_state"] == "no-failover")
            endpoint.port = new.port
            assert await redis.call("INCR", "arena:count") == 2
            assert await redis.trouble() is None
        endpoint.close()
