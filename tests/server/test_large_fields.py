"""Reads that grow with the number of entrants."""

import httpx
import pytest

from arena.referee.ranking import head_to_head
from tests.wire import CASE_NAMES, DEDUPLICATE, SUBMIT, TRIM_NAMES, Hosted

# In no order of their names, so that the standings' order is not the one in which pairs are kept.
PLAYS = {"bo": [TRIM_NAMES, DEDUPLICATE], "cy": [], "ada": [DEDUPLICATE], "dee": [CASE_NAMES, DEDUPLICATE]}


async def played(server, idle=0, **round_):
    hosted = Hosted(server, {"drops": 3} | round_, *([{}] if round_ else []), entrants=PLAYS)
    if idle:
        hosted.do("roster", names=[f"idle-{number}" for number in range(idle)])
    hosted.start()
    for name, actions in PLAYS.items():
        for drop in (1, 2, 3):
            await hosted.play(name, *actions, SUBMIT, drop=drop)
    return hosted


def pool_jobs(server):
    lines = httpx.get(f"{server.url}/metrics").text.splitlines()
    return sum(float(line.split()[1]) for line in lines if line.startswith("arena_pool_jobs_total"))


@pytest.mark.parametrize("idle", [0, pytest.param(400, marks=pytest.mark.slow)])
async def test_head_to_head_is_the_referees_whole_or_in_pages_and_is_computed_once(server, idle):
    hosted = await played(server, idle)
    if idle:
        hosted.do("close-round")
    await hosted.until_final()
    rows, jobs = hosted.standings()["standings"], pool_jobs(server)
    expected, whole = head_to_head([row["scores"] for row in rows]), hosted.public("head-to-head").json()
    page = hosted.public("head-to-head", offset=1, limit=2).json()
    assert whole["names"] == page["names"] == [row["name"] for row in rows]
    for field in ("differences", "wins", "p_values"):
        assert whole[field] == getattr(expected, field).tolist()
        assert page[field] == whole[field][1:3]
    assert hosted.public("head-to-head", offset=1000).json()["wins"] == []
    assert pool_jobs(server) - jobs == (1 if idle else 0)


@pytest.mark.slow
async def test_exports_of_a_large_field_do_not_rank_it_again(server):
    hosted = await played(server, 400)
    hosted.do("close-round")
    await hosted.until_final()
    standings, jobs = hosted.standings(), pool_jobs(server)
    assert [hosted.public("export").json()["standings"] for _ in range(2)] == [standings] * 2
    assert pool_jobs(server) == jobs


@pytest.mark.parametrize(("path", "round_"), [("standings", {}), ("leaderboard", {"warmup": True})])
async def test_pages_of_a_board_add_up_to_it(server, path, round_):
    hosted = await played(server, **round_)
    if not round_:
        await hosted.until_final()
    pages = [hosted.public(path, offset=offset, limit=3).json()["standings"] for offset in (0, 3, 6)]
    assert [len(page) for page in pages] == [3, 1, 0]
    assert pages[0] + pages[1] == hosted.public(path).json()["standings"]
    assert hosted.public(path, limit=0).status_code == 422


def test_pages_of_the_history_add_up_to_it_and_it_follows_every_move(server):
    hosted = Hosted(server, entrants=PLAYS)
    whole = hosted.public("history").json()["history"]
    pages = [hosted.public("history", offset=offset, limit=3).json()["history"] for offset in (0, 3, 60)]
    assert (len(pages[0]), pages[0] + pages[1], pages[2]) == (3, whole, [])
    hosted.do("rename", name="bo", new_name="bob")
    assert "bob" in [act.get("name") for act in hosted.public("history").json()["history"]]


async def test_hosts_reading_leaves_nothing_in_the_cache_for_anyone_else(server):
    hosted = Hosted(server)
    hosted.do("roster", names=["ada"], columns={"email": ["ada@example.org"]})
    assert "ada@example.org" in hosted.get("standings.csv").text
    assert "ada@example.org" not in hosted.public("standings.csv").text
    assert "ada@example.org" in hosted.get("standings.csv").text
    assert hosted.get("standings", view="host").is_success
    assert hosted.public("standings", view="host").status_code == 401
