"""Budgets of bytes in Redis. The workers run in this process, and report to the ledger when they are told."""

import base64
import json
from contextlib import AsyncExitStack

import httpx
import pytest
import redis

from arena.server.app import create_app
from arena.server.limits import storage
from arena.server.services import Services
from arena.server.settings import MIB, ServerLimits, Settings
from arena.store import keys
from arena.store.ledger import Cleanup, Ledger, WrittenKey
from arena.store.redis.client import opened
from tests.hosted import archive_of, hash_of
from tests.redises import Redis, cluster, until
from tests.servers import arena
from tests.wire import SUBMIT, TRIM_NAMES, bearer

CONTACTS = {"task": "customer_contacts", "seed": 1, "profile": "native"}
HOST = bearer("host")
KEEP_ALL = Cleanup(idle_ms=0, owner_mark=2**40, total_mark=2**40, bytes_to_free=0)


def bulky(kilobytes, column="name"):
    """An action of about so many kilobytes. It is refused if there is no such column."""
    return {"op": "set_cells", "cells": [[0, column, "x" * 1000]] * kilobytes}


class Worker:
    def __init__(self, url, **limits):
        settings = Settings(
            redis_url=url, host_token_hash=keys.secret_hash("host"), limits=ServerLimits(**limits)
        )
        self.app = create_app(settings)
        self.services = self.app.state.services = Services(settings)

    async def __aenter__(self):
        await self.services.redis.open()
        return self

    async def __aexit__(self, *_):
        await self.services.redis.close()

    async def request(self, method, path, body=None, address="127.0.0.1", headers=None):
        transport = httpx.ASGITransport(self.app, client=(address, 1))
        async with httpx.AsyncClient(transport=transport, base_url="http://arena") as http:
            return (await http.request(method, path, json=body, headers=headers)).json()

    async def begin(self, address="127.0.0.1", **fields):
        reply = await self.request("POST", "/reset", fields or CONTACTS, address)
        return reply["observation"]["episode_key"]

    async def step(self, key, action, address="127.0.0.1"):
        return await self.request("POST", "/step", {"episode_key": key, "action": action}, address)

    async def host(self, path, **body):
        reply = await self.request("POST", path, body, headers=HOST)
        assert "code" not in reply, reply
        return reply

    async def tournament(self, *names):
        """Its path, and for each entrant the keys of its two episodes."""
        created = await self.host("/tournaments", name="Cup", rounds=[{"task": CONTACTS["task"], "drops": 2}])
        path = f"/tournaments/{created['id']}"
        tokens = [(await self.host(f"{path}/entrants", name=name))["token"] for name in names]
        await self.host(f"{path}/start")
        entries = [{"tournament": created["id"], "token": token} for token in tokens]
        return path, [[await self.begin(**entry, drop=drop) for drop in (1, 2)] for entry in entries]

    async def step_until_refused(self, key, action, address="127.0.0.1"):
        for taken in range(15):
            reply = await self.step(key, action, address)
            if "code" in reply:
                return taken, reply
        raise AssertionError("No step was refused.")


@pytest.fixture
def store(tmp_path):
    with Redis(tmp_path / "redis") as running:
        yield running


@pytest.fixture(params=["one server", pytest.param("cluster", marks=pytest.mark.slow)])
def any_url(request, tmp_path):
    with Redis(tmp_path / "redis") if request.param == "one server" else cluster(tmp_path) as running:
        yield running[0].url if request.param == "cluster" else running.url


@pytest.fixture
def nothing_is_recent(monkeypatch):
    monkeypatch.setattr(storage, "_IDLE_S", 0)


def refused(reply, code, words):
    assert (reply.get("code"), words in reply.get("message", "")) == (code, True), reply


def used(store):
    return redis.Redis.from_url(store.url).info("memory")["used_memory"]


async def test_refused_action_costs_a_few_bytes_and_is_known_again_by_another_worker(store):
    action = bulky(500, "nowhere") | {"step": 1}
    async with Worker(store.url) as one, Worker(store.url) as other:
        key = await one.begin()
        first = await one.step(key, action)
        assert not first["observation"]["result"]["ok"]
        assert len(store.do("LINDEX", keys.practice_log(key), 1)) < 600
        assert await other.step(key, action) == first
        refused(await other.step(key, bulky(501, "nowhere") | {"step": 1}), "STEP_CONFLICT", "another action")


@pytest.mark.slow
async def test_tournament_with_a_large_refusal_has_a_replay_and_passes_its_audit(store, tmp_path):
    async with Worker(store.url) as worker:
        path, [episodes] = await worker.tournament("ada")
        for key in episodes:
            for action in (bulky(300, "nowhere"), bulky(300), SUBMIT):
                await worker.step(key, action)
        replay = await worker.request("GET", f"{path}/replays?entrant=ada&round=1&drop=1")
        export = await worker.request("GET", f"{path}/export")
    assert [(each["ok"], "set_cells" in each["action"]) for each in replay["steps"][1:3]] == [
        (False, True),
        (True, True),
    ]
    (tmp_path / "export.json").write_text(json.dumps(export))
    audit = arena("audit", tmp_path / "export.json")
    assert audit.returncode == 0, audit.stdout + audit.stderr


async def test_episode_at_its_budget_takes_a_repeat_a_small_step_and_a_submit_on_any_worker(store):
    async with Worker(store.url, episode_mib=1) as one, Worker(store.url, episode_mib=1) as other:
        key = await one.begin()
        taken, refusal = await one.step_until_refused(key, bulky(300))
        assert taken == 3
        refused(refusal, "VALIDATION_ERROR", "--max-episode-mib")
        refused(await other.step(key, bulky(300)), "VALIDATION_ERROR", "--max-episode-mib")
        assert (await other.step(key, bulky(300) | {"step": 3}))["observation"]["step_count"] == 3
        assert (await other.step(key, TRIM_NAMES))["observation"]["step_count"] == 4
        assert (await one.step(key, SUBMIT))["done"]


async def test_entrant_has_one_budget_for_a_round_on_all_workers_and_a_rival_has_its_own(any_url):
    async with Worker(any_url, entrant_mib=1) as one, Worker(any_url, entrant_mib=1) as other:
        _, [ada, bo] = await one.tournament("ada", "bo")
        assert "observation" in await one.step(ada[0], bulky(700))
        refused(await other.step(ada[1], bulky(700)), "VALIDATION_ERROR", "--max-entrant-mib")
        assert "observation" in await other.step(bo[0], bulky(700))
        assert (await other.step(ada[1], SUBMIT))["observation"]["step_count"] == 1


async def test_address_has_one_budget_for_steps_and_forks_on_all_workers(any_url):
    async with Worker(any_url, address_mib=1) as one, Worker(any_url, address_mib=1) as other:
        key = await one.begin()
        await one.step(key, bulky(400))
        assert "observation" in await other.request("POST", "/reset", {"fork": key})
        refused(await one.request("POST", "/reset", {"fork": key}), "RATE_LIMITED", "--max-address-mib")
        refused(await other.step(key, bulky(400)), "RATE_LIMITED", "--max-address-mib")
        assert "observation" in await other.step(await other.begin("127.0.0.2"), bulky(400), "127.0.0.2")
        assert (await one.step(key, SUBMIT))["done"]


async def test_small_writes_add_up_to_an_addresss_budget(store):
    async with Worker(store.url, address_mib=0.05) as one, Worker(store.url, address_mib=0.05) as other:
        key = await one.begin()
        taken, refusal = await one.step_until_refused(key, bulky(10))
        assert taken == 4
        refused(refusal, "RATE_LIMITED", "--max-address-mib")
        second = await other.begin()
        await other.services.budgets.update()
        refused(await other.step(second, bulky(10)), "RATE_LIMITED", "--max-address-mib")


async def test_all_practice_has_one_budget_which_no_tournament_needs(any_url):
    async with Worker(any_url, practice_mib=1) as worker:
        replies = []
        for address in ("127.0.0.2", "127.0.0.3", "127.0.0.4"):
            replies.append(await worker.step(await worker.begin(address), bulky(400), address))
        assert ["observation" in each for each in replies] == [True, True, False]
        refused(replies[2], "CAPACITY_REACHED", "--max-practice-mib")
        _, [ada] = await worker.tournament("ada")
        assert "observation" in await worker.step(ada[0], bulky(400))


@pytest.mark.usefixtures("nothing_is_recent")
async def test_trainer_goes_on_for_ever_at_the_cost_of_its_oldest_finished_episodes(any_url):
    async with Worker(any_url, address_mib=0.2) as worker:
        unfinished, anothers = await worker.begin(), await worker.begin("127.0.0.2")
        await worker.step(anothers, SUBMIT, "127.0.0.2")
        played = []
        for _ in range(25):
            played.append(await worker.begin())
            assert "observation" in await worker.step(played[-1], bulky(10))
            await worker.step(played[-1], SUBMIT)
            await worker.services.budgets.update()
        logs = map(keys.practice_log, (unfinished, anothers, played[0], played[-1]))
        assert [await worker.services.redis.call("EXISTS", log) for log in logs] == [1, 1, 0, 1]


async def test_ledger_counts_a_key_once_however_often_it_hears_of_it_and_forgets_it_as_it_expires(any_url):
    async with opened(any_url) as connection:
        lasting, fleeting = Ledger(connection, 600), Ledger(connection, 0.001)
        await fleeting.report([WrittenKey("gone", "1", 1000)], [], KEEP_ALL)
        for size in (10, 30, 30, 20):
            await lasting.report([WrittenKey("kept", "1", size), WrittenKey("other", "2", 5)], [], KEEP_ALL)
        await fleeting.report([WrittenKey("gone too", "2", 1000)], [], KEEP_ALL)
        while (counted := await lasting.report([], ["1", "2"], KEEP_ALL))[0] > 1000:
            pass
    assert counted == (35, {"1": 30, "2": 5})


async def test_on_a_small_redis_neither_practice_nor_an_entrant_stops_a_rival_or_the_host(store):
    async with Worker(store.url) as worker:
        path, [hog, rival] = await worker.tournament("hog", "rival")
        store.do("CONFIG", "SET", "maxmemory", 16 * MIB)
        refused((await worker.step_until_refused(hog[0], bulky(400)))[1], "VALIDATION_ERROR", "short of")
        for number in range(2, 10):
            address = f"127.0.0.{number}"
            opening = await worker.request("POST", "/reset", CONTACTS, address)
            if "observation" in opening:
                await worker.step_until_refused(opening["observation"]["episode_key"], bulky(400), address)
        assert 8 * MIB < used(store) < 14 * MIB
        assert "observation" in await worker.step(rival[0], TRIM_NAMES)
        await worker.host(f"{path}/disqualify", name="hog")
        await worker.host(f"{path}/cancel")


async def test_on_a_full_redis_the_host_can_stop_and_delete_a_tournament_but_nobody_can_join(store):
    async with Worker(store.url) as worker:
        path, _ = await worker.tournament("hog", "rival")
        await worker.host(f"{path}/join-code")
        store.do("CONFIG", "SET", "maxmemory", 1)
        late = await worker.request("POST", f"{path}/entrants", {"name": "late"}, headers=HOST)
        refused(late, "UNAVAILABLE", "full")
        await worker.host(f"{path}/join-code/withdraw")
        await worker.host(f"{path}/disqualify", name="hog")
        await worker.host(f"{path}/announcements", text="We will play again tomorrow.")
        assert (await worker.host(f"{path}/cancel"))["phase"] == "cancelled"
        assert "code" not in await worker.request("DELETE", path, headers=HOST)
        assert store.do("KEYS", keys.TournamentKeys(path.rpartition("/")[2]).pattern()) == []


async def test_on_a_full_redis_a_round_of_a_series_closes_with_its_results_and_can_be_deleted(store):
    async with Worker(store.url) as worker:
        rounds = [{"task": CONTACTS["task"]}]
        created = await worker.host("/tournaments", name="Cup", rounds=rounds, series="league")
        path = f"/tournaments/{created['id']}"
        token = (await worker.host(f"{path}/entrants", name="ada"))["token"]
        await worker.host(f"{path}/start")
        await worker.step(await worker.begin(tournament=created["id"], token=token), TRIM_NAMES)
        store.do("CONFIG", "SET", "maxmemory", 1)
        late = await worker.request("POST", f"{path}/entrants", {"name": "late"}, headers=HOST)
        refused(late, "UNAVAILABLE", "full")
        await worker.host(f"{path}/replace-token", name="ada")
        assert (await worker.host(f"{path}/close-round", round=1))["phase"] == "over"
        [row] = (await worker.request("GET", f"{path}/standings"))["standings"]
        assert row["score"] > 0
        assert "code" not in await worker.request("DELETE", path, headers=HOST)


@pytest.mark.usefixtures("nothing_is_recent")
async def test_idle_practice_is_deleted_when_tournaments_need_the_memory(store):
    async with Worker(store.url) as worker:
        _, [ada] = await worker.tournament("ada")
        key = await worker.begin()
        for _ in range(6):
            await worker.step(key, bulky(900))
        store.do("CONFIG", "SET", "maxmemory", used(store) - MIB)
        await worker.services.budgets.update()
        until(lambda: store.do("SET", "room", 1))
        assert "observation" in await worker.step(ada[0], TRIM_NAMES)
        assert (await worker.step(key, TRIM_NAMES))["code"] in ("NO_EPISODE", "UNAVAILABLE")
        assert not store.do("EXISTS", keys.practice_log(key))


async def test_reset_with_a_request_id_is_answered_by_any_worker_with_the_same_episode(store):
    reset = {"task": "customer_contacts", "request_id": "3f1c9a"}
    async with AsyncExitStack() as stack:
        one, other = [await stack.enter_async_context(Worker(store.url)) for _ in range(2)]
        first = (await one.request("POST", "/reset", reset))["observation"]
        await one.step(first["episode_key"], TRIM_NAMES)
        again = (await other.request("POST", "/reset", reset))["observation"]
        same = ("episode_key", "episode_id", "fingerprint")
        assert ([again[name] for name in same], again["step_count"]) == ([first[name] for name in same], 1)
        fork = {"fork": first["episode_key"], "request_id": "3f1c9a"}
        assert await one.begin(**fork) == await other.begin(**fork) != first["episode_key"]


async def test_request_id_opens_no_episode_of_another_caller_or_another_request(store):
    reset = CONTACTS | {"request_id": "1"}
    async with Worker(store.url) as worker:
        begun = [
            await worker.begin(**reset),
            await worker.begin("127.0.0.2", **reset),
            await worker.begin(**reset, session_id="another"),
            await worker.begin(**reset | {"request_id": "2"}),
            await worker.begin(**reset | {"seed": 2}),
            await worker.begin(**CONTACTS),
            await worker.begin(**CONTACTS),
        ]
    assert len(set(begun)) == len(begun)


async def test_repeated_joining_of_a_shared_session_makes_one_attempt(store):
    async with Worker(store.url) as worker:
        shared = (await worker.request("POST", "/session/create", CONTACTS))["session_id"]
        for _ in range(2):
            await worker.begin(session_id=shared, request_id="3f1c9a")
        assert len((await worker.request("GET", f"/session/{shared}/scoreboard"))["scoreboard"]) == 1


async def hosted_tournament(worker):
    """Its path, and a function that hands in a program as its one entrant."""
    rounds = [{"task": CONTACTS["task"], "hand_in": True}]
    path = f"/tournaments/{(await worker.host('/tournaments', name='Cup', rounds=rounds))['id']}"
    entrant = bearer((await worker.host(f"{path}/entrants", name="ada"))["token"])

    async def hand_in(text):
        body = {"archive": base64.b64encode(archive_of(text)).decode()}
        return await worker.request("POST", f"{path}/program", body, headers=entrant)

    return path, hand_in


def fill_to_five_sixths(store):
    store.do("SETRANGE", "filler", 40 * MIB, "x")
    store.do("CONFIG", "SET", "maxmemory", used(store) * 6 // 5)


async def test_nearly_full_redis_takes_only_small_programs(store):
    async with Worker(store.url) as worker:
        _, hand_in = await hosted_tournament(worker)
        assert (await hand_in("a" * MIB))["latest"]["size"] > MIB
        fill_to_five_sixths(store)
        refused(await hand_in("b" * MIB), "VALIDATION_ERROR", "takes 0.5 MiB")
        assert (await hand_in("c"))["latest"]["hash"] == hash_of("c")


async def test_hosted_edits_wait_for_a_nearly_full_redis_and_then_count_in_full(store):
    async with Worker(store.url) as worker:
        path, hand_in = await hosted_tournament(worker)
        await hand_in("")
        await worker.host(f"{path}/start")
        await worker.services.director.advance(path.rpartition("/")[2])
        run = (await worker.host("/runs/take", name="one"))["run"]
        record = {"program": run["program"], "seconds": 1, "memory_mib": 1}
        report = {"id": run["id"], "record": record, "edits": [bulky(1100)]}
        fill_to_five_sixths(store)
        refused(
            await worker.request("POST", "/runs/report", report, headers=HOST), "UNAVAILABLE", "must wait"
        )
        store.do("CONFIG", "SET", "maxmemory", 0)
        await worker.host("/runs/report", **report)
        [played] = (await worker.request("GET", f"{path}/runs", headers=HOST))["runs"]
        assert (played["status"], played["record"]) == ("done", record)
