"""Passwords, TLS, and what is said of a Redis that is unsafe or unwell."""

import pytest

from arena.store.redis.client import opened
from arena.wire.errors import ArenaError
from tests.redises import IN_A_URL, Redis, certificate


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
