"""The pool of processes."""

import asyncio
import json
import os
import pickle
import signal
import time
from functools import partial

import httpx
import psutil
import pytest

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.server.limits import caller as callers
from arena.server.limits.caller import RequestContext
from arena.server.limits.pool import ProcessPool
from arena.server.limits.quotas import Quotas
from arena.server.runtime.cache import Cache
from arena.server.settings import ServerLimits
from arena.wire.errors import ArenaError
from tests.redises import until
from tests.wire import Line

FOR_EVER = partial(time.sleep, 600)
LARGE = {"task": "sales_transactions", "rows": 1_000_000}


@pytest.fixture
def pool():
    pool = ProcessPool(2)
    yield pool
    pool.close()


@pytest.fixture
def asking():
    quotas = Quotas(ServerLimits(caller_threads=1))

    def asking(name, role="practice"):
        caller = RequestContext(name)
        caller.charge(quotas.of(role, name))
        return caller

    return asking


def children(pid=None):
    found = psutil.Process(pid).children()
    return [
        each for each in found if each.status() != "zombie" and "child_process" in " ".join(each.cmdline())
    ]


@pytest.mark.slow
async def test_pool_starts_a_process_for_the_first_job_and_keeps_it_through_a_refusal(pool):
    assert children() == []
    pid = await pool.run(None, os.getpid)
    with pytest.raises(ArenaError, match="`rows` must be"):
        await pool.run(None, partial(deal, Catalogue().get("customer_contacts"), 1, 0))
    assert [await pool.run(None, os.getpid)] == [pid] == [each.pid for each in children()]


@pytest.mark.slow
async def test_job_whose_process_is_killed_is_run_again_but_not_for_ever(pool):
    first = await pool.run(None, os.getpid)
    os.kill(first, signal.SIGKILL)
    assert await pool.run(None, os.getpid) != first
    with pytest.raises(ArenaError) as failure:
        await pool.run(None, partial(os._exit, 9))
    assert (failure.value.code, await pool.run(None, partial(abs, -1))) == ("UNAVAILABLE", 1)


@pytest.mark.slow
async def test_callers_take_turns_however_many_jobs_one_has_sent(pool, asking):
    order = []

    async def job(name):
        await pool.run(asking(name), os.getpid)
        order.append(name)

    await asyncio.gather(*map(job, ["hog"] * 5 + ["other"]))
    assert order == ["hog", "other", "hog", "hog", "hog", "hog"]


@pytest.mark.slow
async def test_practice_leaves_a_process_to_entrants_and_its_cancelled_jobs_end(pool, asking):
    hogs = [asyncio.create_task(pool.run(asking(name), FOR_EVER)) for name in "abc"]
    await asyncio.sleep(0)
    entrants = await pool.run(asking("ada", "entrant"), os.getpid)
    assert len(children()) == 2
    for hog in hogs:
        hog.cancel()
    await asyncio.wait(hogs)
    until(lambda: [each.pid for each in children()] == [entrants])


@pytest.mark.slow
async def test_one_callers_jobs_leave_a_core_free_and_another_callers_take_it(pool, monkeypatch):
    monkeypatch.setattr("arena.server.limits.quotas._SPARE_CORES", 1)
    quotas = Quotas(ServerLimits(caller_threads=2))

    def run(name, job):
        caller = RequestContext(name)
        caller.charge(quotas.of("entrant", name))
        return asyncio.create_task(pool.run(caller, job))

    hogs = [run("hog", FOR_EVER), run("hog", FOR_EVER)]
    assert await asyncio.wait_for(run("ada", partial(abs, -1)), 60) == 1
    for hog in hogs:
        hog.cancel()
    await asyncio.wait(hogs)


async def test_shared_work_is_given_up_only_when_the_last_who_waits_has_left(monkeypatch):
    monkeypatch.setattr(callers, "_GRACE_S", 0)
    cache, given_up, waiting = Cache(10), asyncio.Event(), [RequestContext(), RequestContext()]

    async def make():
        try:
            await asyncio.Event().wait()
        finally:
            given_up.set()

    waits = [asyncio.create_task(each.unless_left(cache.get("drop", make))) for each in waiting]
    for caller, wait in zip(waiting, waits, strict=True):
        await asyncio.sleep(0.01)
        assert not given_up.is_set()
        caller.note_left()
        with pytest.raises(ArenaError, match="nobody was waiting"):
            await wait
    await asyncio.wait_for(given_up.wait(), 30)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["socket", "http"])
async def test_deal_is_stopped_when_its_client_hangs_up(start_server, way):
    server = start_server()
    _, writer = await asyncio.open_connection("127.0.0.1", server.port)
    async with Line(server) as line:
        if way == "socket":
            await line.socket.send(json.dumps({"type": "reset", "data": LARGE}))
        else:
            writer.write(
                b"POST /reset?task=sales_transactions&rows=1000000 HTTP/1.1\r\nHost: localhost\r\n\r\n"
            )
        await asyncio.to_thread(until, lambda: children(server.process.pid))
    writer.close()
    stopped = 'arena_pool_jobs_total{outcome="stopped"} 1.0'
    await asyncio.to_thread(until, lambda: stopped in httpx.get(f"{server.url}/metrics").text)
    until(lambda: not children(server.process.pid))


@pytest.mark.slow
async def test_pool_process_ends_in_the_middle_of_a_job_when_its_worker_is_killed(start_server):
    server = start_server()
    async with Line(server) as line:
        await line.socket.send(json.dumps({"type": "reset", "data": LARGE}))
        [child] = await asyncio.to_thread(until, lambda: children(server.process.pid))
        server.kill()
    until(lambda: not child.is_running() or child.status() == "zombie")


@pytest.mark.slow
async def test_retries_of_a_reset_with_no_seed_share_one_deal(start_server):
    server = start_server()
    reset = {"task": "sales_transactions", "rows": 2000, "request_id": "9d41c7"}
    async with Line(server) as one, Line(server) as other:
        replies = [*await asyncio.gather(one.reset(**reset), other.reset(**reset)), await one.reset(**reset)]
    assert len({each["observation"]["episode_key"] for each in replies}) == 1
    async with httpx.AsyncClient() as http:
        assert (
            'arena_pool_jobs_total{outcome="finished"} 1.0' in (await http.get(f"{server.url}/metrics")).text
        )


@pytest.mark.parametrize("task", ["hr_reconciliation", pytest.param("expert_ledger", marks=pytest.mark.slow)])
def test_drop_is_the_same_after_its_way_from_a_pool_process(task):
    drop = deal(Catalogue().get(task), 1)
    judged = drop.report.statuses, drop.cost(drop.tables)
    copy = pickle.loads(pickle.dumps(drop))
    assert (copy.record(), (copy.report.statuses, copy.cost(copy.tables))) == (drop.record(), judged)


def test_large_reply_uses_up_its_callers_requests():
    caller, quota = RequestContext(), Quotas(ServerLimits(request_rate=1)).of("public", "a")
    caller.charge(quota)
    caller.charge_reply(10 << 20)
    with pytest.raises(ArenaError, match="--max-request-rate"):
        quota.pay(0)
