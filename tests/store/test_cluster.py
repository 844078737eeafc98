"""A real cluster of three primaries, with a password and TLS, known to the server by one URL."""

import asyncio

import httpx
import pytest

from arena.store import keys
from arena.store.redis.client import opened
from tests.hosted import HandedIn
from tests.redises import SlotMove, certificate, cluster
from tests.servers import Server, arena
from tests.wire import CASE_NAMES, DEDUPLICATE, PARSE_DATES, SUBMIT, TRIM_NAMES, Hosted, Line

ACTIONS = [TRIM_NAMES, CASE_NAMES, DEDUPLICATE, PARSE_DATES, SUBMIT]


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with cluster(folder, tls=certificate(folder)) as three:
        yield three


@pytest.fixture(scope="module")
def clustered(nodes, tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("clustered"), "--redis", nodes[0].url).start()
    yield running
    running.stop()


def errors(node, kind):
    return node.do("INFO", "errorstats").get(f"errorstat_{kind}", {"count": 0})["count"]


@pytest.mark.slow
async def test_tournament_plays_on_while_its_slot_is_moved(nodes, clustered):
    hosted = Hosted(clustered, {}, {}, entrants=["still", "moved"]).start()
    await hosted.play("still", *ACTIONS)
    async with Line(clustered) as line:
        await line.reset(**hosted.entry("moved"))
        replies = [await line.step(ACTIONS[0])]
        move = SlotMove(nodes, keys.TournamentKeys(hosted.id).plan)
        move.carry(4)
        held_up = asyncio.create_task(line.step(ACTIONS[1]))
        await asyncio.sleep(0.3)
        move.finish()
        replies += [await held_up] + [await line.step(each) for each in ACTIONS[2:]]
    assert [each["observation"]["step_count"] for each in replies] == [1, 2, 3, 4, 5]
    assert errors(move.source, "TRYAGAIN") + errors(move.target, "TRYAGAIN") > 0
    for name in hosted.tokens:
        await hosted.play(name, SUBMIT)
    await hosted.until_final()
    rows = hosted.rows()
    assert rows["moved"]["scores"] == rows["still"]["scores"]
    assert rows["moved"]["scores"][0] > 0
    assert move.source.do("CLUSTER", "COUNTKEYSINSLOT", move.slot) == 0


async def test_step_follows_its_log_to_a_server_that_lacks_the_script(nodes, clustered):
    async with Line(clustered) as line:
        key = (await line.reset())["observation"]["episode_key"]
        move = SlotMove(nodes, keys.practice_log(key))
        move.carry()
        move.target.do("SCRIPT", "FLUSH")
        asked = errors(move.source, "ASK")
        during = await line.step(TRIM_NAMES)
        move.finish()
        after = await line.step(SUBMIT)
    assert errors(move.source, "ASK") > asked
    assert [each["observation"]["step_count"] for each in (during, after)] == [1, 2]


def test_sessions_spread_over_every_primary_and_no_script_crosses_slots(nodes, clustered):
    with httpx.Client(base_url=clustered.url) as http:
        for number in range(40):
            http.post("/reset", json={"session_id": f"s{number}", "seed": 1}).raise_for_status()
            http.post("/step", json={"session_id": f"s{number}", "action": TRIM_NAMES}).raise_for_status()
        shared = http.post("/session/create", json={}).json()["session_id"]
        http.post("/reset", json={"session_id": shared, "agent": "a"}).raise_for_status()
    assert all(node.do("KEYS", "arena:session:*") for node in nodes)
    assert [errors(node, "CROSSSLOT") for node in nodes] == [0, 0, 0]


async def test_series_and_deletion_work_across_slots(nodes, clustered):
    first = Hosted(clustered, {"warmup": True}, entrants=["a"], series="course")
    second = Hosted(clustered, series="course")
    await first.start().play("a", SUBMIT)
    assert (await first.play("a", again=True))[0]["observation"]["attempt"] == 2
    first.do("rename", name="a", new_name="b")
    first.do("close-round")
    first.http.delete(f"/tournaments/{first.id}").raise_for_status()
    assert [key for node in nodes for key in node.do("KEYS", f"*{first.id}*")] == []
    assert list(second.rows()) == ["b"]


def test_hosted_runs_are_taken_from_the_queues_of_every_slot(nodes, clustered):
    contests = [HandedIn(clustered, {"drops": 2}, entrants=["a"]) for _ in range(3)]
    for hosted in contests:
        hosted.hand_in("a")
        hosted.start()
    contests[0].run_all()
    for hosted in contests:
        assert hosted.standings()["final"]
        assert min(hosted.rows()["a"]["scores"]) > 0


async def test_any_full_primary_is_trouble(nodes):
    async with opened(nodes[0].url) as redis:
        assert await redis.trouble() is None
        for node in nodes:
            node.do("CONFIG", "SET", "maxmemory", 1)
            trouble = await redis.trouble()
            node.do("CONFIG", "SET", "maxmemory", 0)
            assert trouble == "The store is full."


@pytest.mark.slow
async def test_cluster_is_backed_up_whole_and_restored(nodes, clustered, tmp_path):
    hosted = Hosted(clustered, entrants=["a"]).start()
    await hosted.play("a", TRIM_NAMES)
    for _ in range(12):
        async with Line(clustered) as line:
            await line.reset(seed=1)

    def logs():
        found = [(each, key) for each in nodes for key in each.do("KEYS", "arena:*")]
        return {
            key: each.do("LRANGE", key, 0, -1)
            for each, key in found
            if b":log:" in key or b":practice:" in key
        }

    before = logs()
    assert arena("backup", tmp_path / "file", "--redis", nodes[1].url).returncode == 0
    for node in nodes:
        node.do("FLUSHALL")
    assert arena("restore", tmp_path / "file", "--redis", nodes[2].url).returncode == 0
    assert logs() == before
    assert (await hosted.play("a", SUBMIT))[-1]["observation"]["step_count"] == 2
