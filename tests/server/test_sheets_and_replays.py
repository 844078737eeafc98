import httpx
import pytest

from tests.wire import SUBMIT, TRIM_NAMES, Hosted, Line


def sheet(server, key, **query):
    return httpx.post(f"{server.url}/web/sheet", json={"episode_key": key, **query})


async def test_sheet_marks_what_a_view_of_each_check_returns_and_uses_no_step(server):
    async with Line(server) as line:
        await line.reset(task="gym_hard", seed=1)
        seen = (await line.step({"op": "remove_duplicates", "table": "sales"}))["observation"]
        pages = [
            sheet(server, seen["episode_key"], table=t["name"], limit=500).json() for t in seen["tables"]
        ]
        assert (await line.send("state"))["step_count"] == 1
        marked = {each["check"]: each["rows"] for page in pages for each in page["failures"]}
        assert set(marked) == {check["id"] for check in seen["checks"] if not check["passed"]}
        for check, rows in marked.items():
            viewed = (await line.step({"op": "view", "failing": check}))["observation"]["result"]["rows"]
            assert rows == [row[0] for row in viewed]


async def test_sheet_pages_through_failing_rows_and_ends_on_the_last_page(server):
    async with Line(server) as line:
        key = (await line.reset(task="customer_contacts", seed=1))["observation"]["episode_key"]
    failing = sorted(
        {row for each in sheet(server, key, limit=500).json()["failures"] for row in each["rows"]}
    )
    second = sheet(server, key, failing=True, offset=3, limit=3).json()
    assert ([row[0] for row in second["rows"]], second["total"]) == (failing[3:6], len(failing))
    assert sheet(server, key, failing=True, offset=10**6, limit=3).json()["rows"][-1][0] == failing[-1]
    for wrong in ({"table": "nothing"}, {"failing": "nothing"}, {"limit": 501}):
        assert sheet(server, key, **wrong).status_code == 422
    assert sheet(server, "p.nothing").json()["code"] == "NO_EPISODE"


async def test_sheet_is_refused_for_a_tournament_episode(server):
    hosted = Hosted(server, entrants=["Ada"]).start()
    async with Line(server) as line:
        key = (await line.reset(**hosted.entry("Ada")))["observation"]["episode_key"]
    assert sheet(server, key).json()["code"] == "UNAUTHORIZED"


def review(server, key):
    return httpx.post(f"{server.url}/web/review", json={"episode_key": key}).json()


async def test_review_comes_only_after_the_end_and_accounts_for_every_error_of_the_grade(server):
    async with Line(server) as line:
        key = (await line.reset(task="customer_contacts", seed=1))["observation"]["episode_key"]
        await line.step({"op": "standardize", "column": "name", "method": "uppercase"})
        seen = (await line.step({"op": "drop_rows", "rows": list(range(5))}))["observation"]
        assert review(server, key)["code"] == "CONFLICT"
        grade = (await line.step(SUBMIT))["observation"]["grade"]
    [left] = review(server, key)["errors_left"].values()
    assert all(left.values())
    assert left["lost_rows"] == grade["damage"]["rows_lost"]
    lost_cells = left["lost_rows"] * len(seen["tables"][0]["columns"])
    assert left["missed"] + left["broken"] + left["extra_rows"] + lost_cells == grade["errors_now"]


async def test_review_is_refused_for_a_tournament_episode_that_is_over(server):
    hosted = Hosted(server, {}, {}, entrants=["Ada"]).start()
    async with Line(server) as line:
        key = (await line.reset(**hosted.entry("Ada")))["observation"]["episode_key"]
        await line.step(SUBMIT)
    assert review(server, key)["code"] == "UNAUTHORIZED"


@pytest.mark.parametrize("route", ["replays", "replays/scene"])
async def test_replay_is_refused_until_the_end_and_names_what_is_missing(server, route):
    hosted = Hosted(server, {}, {}, entrants=["007"]).start()

    def get(**changes):
        query = {"entrant": "007", "round": 1, "drop": 1, "step": 1} | changes
        return httpx.get(f"{server.url}/tournaments/{hosted.id}/{route}", params=query)

    async with Line(server) as line:
        for _ in range(2):
            assert get().status_code == 409
            await line.reset(**hosted.entry("007"))
            await line.step(TRIM_NAMES)
            await line.step(SUBMIT)
    await hosted.until_final()
    assert get().status_code == 200
    assert "no entrant called 'Bo'" in get(entrant="Bo").json()["message"]
    assert "no drop 1 in round 3" in get(round=3).json()["message"]
    assert get(drop="one").status_code == 422


async def test_replay_is_judged_by_a_corrected_truth(server):
    hosted = Hosted(server, entrants=["Ada"]).start()
    hosted.post("close-round").raise_for_status()

    def marks():
        query = {"entrant": "Ada", "round": 1, "drop": 1, "step": 0, "limit": 200}
        rows = httpx.get(f"{server.url}/tournaments/{hosted.id}/replays/scene", params=query).json()["rows"]
        # A correction could make another copy of a duplicated row the graded one.
        keys = [row["cells"][0] for row in rows]
        return {row["id"]: row["marks"] for row in rows if keys.count(row["cells"][0]) == 1}

    row = next(row for row, its in marks().items() if "name" not in its)
    correction = {"kind": "correct_truth", "round": 1, "drop": 1, "cells": [[row, "name", "Ada Lovelace"]]}
    hosted.post("amendments", reason="A slip", **correction).raise_for_status()
    assert marks()[row]["name"]["truth"] == "Ada Lovelace"
