"""A worker seldom makes a full collection, so what it lets go of must need none."""

import asyncio
import gc
import weakref
from types import SimpleNamespace

import pytest

from arena.drops.catalogue import Catalogue
from arena.drops.deal import deal
from arena.episode.episode import Identity, begin
from arena.episode.profiles import PROFILES
from arena.episode.replies import step_reply
from arena.episode.step import step
from arena.server import protocols, running
from arena.server.settings import Settings
from arena.server.tuning import uncollected
from arena.store.embedded import embedded_redis
from arena.store.keys import secret_hash
from tests.wire import DEDUPLICATE, SUBMIT, TRIM_NAMES, Line


@pytest.fixture
def no_collections():
    gc.disable()
    yield
    gc.enable()


def play_to_the_end(profile):
    episode = begin(deal(Catalogue().get("customer_contacts"), 1), PROFILES[profile], "truth")
    for action in (TRIM_NAMES, {"op": "wrong"}, DEDUPLICATE, {"op": "undo"}, SUBMIT):
        episode, outcome = step(episode, action)
        step_reply(episode, Identity("id", "key"), outcome)
    return [weakref.ref(each) for each in (episode.position, episode.drop, *episode.drop.truths.values())]


@pytest.mark.parametrize("profile", PROFILES)
def test_finished_episode_is_freed_without_a_collection(profile, no_collections):
    assert not any(each() for each in play_to_the_end(profile))


def test_collections_pause_for_heavy_work_and_resume_even_if_it_fails():
    assert uncollected(lambda: (uncollected(gc.isenabled), gc.isenabled())) == (False, False)
    with pytest.raises(ZeroDivisionError):
        uncollected(lambda: 1 / 0)
    assert gc.isenabled()


async def test_closed_socket_is_freed_without_a_collection(tmp_path_factory, monkeypatch, no_collections):
    alive, made = weakref.WeakSet(), protocols.WebSocket.connection_made

    def noting(self, transport):
        alive.update((self, self.conn))
        made(self, transport)

    monkeypatch.setattr(protocols.WebSocket, "connection_made", noting)
    usual = gc.get_threshold()
    with (
        running.listen("127.0.0.1", 0) as listener,
        embedded_redis(tmp_path_factory.mktemp("r"), say=print) as url,
        running.serving(Settings(redis_url=url, host_token_hash=secret_hash("host")), listener),
    ):
        address = SimpleNamespace(ws_url=running.address_of(listener).replace("http", "ws"))
        async with Line(address) as line:
            await line.reset(task="customer_contacts")
            await line.step(TRIM_NAMES)
            assert len(alive) == 2
        for _ in range(2000):
            if alive:
                await asyncio.sleep(0.01)
        assert not alive
    assert gc.get_threshold() == usual
