"""Which practice drops a worker keeps, and which it shares."""

import asyncio
import weakref

import pytest

from arena.episode.reset import New
from arena.server.limits.caller import RequestContext
from arena.server.runtime import cache
from arena.server.services import Services
from arena.server.settings import Settings
from arena.store.keys import secret_hash
from tests.redises import Redis


@pytest.fixture
async def dealt(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as redis:
        services = Services(Settings(redis_url=redis.url, host_token_hash=secret_hash("host")))

        async def drop(**fields):
            new = New(task="sales_transactions", seed=1, **fields)
            return (await services.episodes.open(RequestContext(), new)).episode.drop

        yield drop
        await services.redis.close()


@pytest.mark.parametrize("rows", [100, 1000])
async def test_agents_on_one_drop_share_it_whether_they_come_together_or_in_turn(dealt, rows):
    drops = [*await asyncio.gather(*(dealt(rows=rows) for _ in range(3))), await dealt(rows=rows)]
    assert len(set(map(id, drops))) == 1


async def test_small_drop_is_kept_once_it_is_asked_for_again_and_a_large_one_at_once(dealt):
    kept = [weakref.ref(await dealt(rows=rows))() is not None for rows in (100, 100, 1000)]
    assert kept == [False, True, True]


def test_only_so_many_sightings_are_remembered(monkeypatch):
    monkeypatch.setattr(cache, "_MOST_SIGHTINGS", 2)
    assert list(map(cache.Sightings().is_new, "abaca")) == [True, True, False, True, True]
