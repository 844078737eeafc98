"""A worker seldom makes a full collection, so what it lets go of must need none."""

import asyncio
import gc
import json
import sys
import weakref
from types import FunctionType, SimpleNamespace

import pytest

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.episode.profiles import PROFILES
from arena.episode.replies import step_reply
from arena.episode.state import Identity, begin
from arena.episode.step import step
from arena.server import run
from arena.server.api import uvicorn_protocols
from arena.server.app import create_app
from arena.server.runtime.process import run_heavy, uncollected
from arena.server.settings import Settings
from arena.store.embedded.process import embedded_redis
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


def test_cells_that_an_agent_set_do_not_stay_with_the_drop():
    drop, cell = deal(Catalogue().get("ranked_contacts"), 1), "an agent's own"
    column = next(check.columns[0] for check in drop.checklist.checks if check.kind == "allowed")
    episode = begin(drop, PROFILES["native"], "checks")
    assert step(episode, {"op": "set_cells", "cells": [[0, column, cell]]})[1].result.changed == 1
    held, seen = [drop], set()
    while held:
        each = held.pop()
        assert not (type(each) is str and each == cell)
        if id(each) not in seen and not isinstance(each, type | FunctionType):
            seen.add(id(each))
            held += [*gc.get_referents(each), *(each if isinstance(each, dict) else ())]


def test_collections_pause_for_heavy_work_and_resume_even_if_it_fails():
    assert uncollected(lambda: (uncollected(gc.isenabled), gc.isenabled())) == (False, False)
    with pytest.raises(ZeroDivisionError):
        uncollected(lambda: 1 / 0)
    assert gc.isenabled()


def tuning():
    return gc.get_threshold(), gc.get_freeze_count(), sys.getswitchinterval(), run_heavy(gc.isenabled)


@pytest.mark.parametrize("owns_process", [False, True])
async def test_only_a_worker_that_owns_its_process_tunes_it(redis_url, owns_process):
    before = tuning()
    app = create_app(Settings(redis_url=redis_url, host_token_hash="", owns_process=owns_process))
    try:
        async with app.router.lifespan_context(app):
            await asyncio.sleep(0)
            assert [now != then for now, then in zip(tuning(), before, strict=True)] == [owns_process] * 4
    finally:
        gc.unfreeze()
        sys.setswitchinterval(before[2])


@pytest.mark.parametrize("hangs_up_in_a_step", [False, True])
async def test_closed_socket_is_freed_without_a_collection(
    tmp_path_factory, monkeypatch, no_collections, hangs_up_in_a_step
):
    alive, made = weakref.WeakSet(), uvicorn_protocols.WebSocketProtocol.connection_made

    def noting(self, transport):
        alive.update((self, self.conn))
        made(self, transport)

    monkeypatch.setattr(uvicorn_protocols.WebSocketProtocol, "connection_made", noting)
    usual = gc.get_threshold()
    with (
        run.listen("127.0.0.1", 0) as listener,
        embedded_redis(tmp_path_factory.mktemp("r"), say=print) as url,
        run.serving(Settings(redis_url=url, host_token_hash=secret_hash("host")), listener),
    ):
        address = SimpleNamespace(ws_url=run.address_of(listener).replace("http", "ws"))
        async with Line(address) as line:
            await line.reset(task="customer_contacts")
            await line.step(TRIM_NAMES)
            assert len(alive) == 2
            if hangs_up_in_a_step:
                await line.socket.send(json.dumps({"type": "step", "data": SUBMIT}))
                line.socket.transport.abort()
        for _ in range(2000):
            if alive:
                await asyncio.sleep(0.01)
        assert not alive
    assert gc.get_threshold() == usual
