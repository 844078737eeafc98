"""What has gone wrong in other contests. Outages are in test_outages.py."""

import json

import pytest

from tests.wire import DEDUPLICATE, PARSE_DATES, SUBMIT, Hosted, Line, next_event

PUBLISHED = ("export", "episodes.jsonl", "seeds", "replays")
BOARDS = ("standings", "standings.csv", "standings.parquet", "head-to-head")


async def frozen_finale(server, better):
    """Two entrants who look alike to the checks, though only one has repaired anything."""
    hosted = Hosted(server, entrants=["a", "b"], frozen_rounds=1).start()
    for name in hosted.tokens:
        _, view = await hosted.play(name, {"op": "view", "columns": ["name"]})
        names = [row for row in view["observation"]["result"]["rows"] if row[1]]
        rename = {"op": "set_cells", "cells": [[row, "name", "Ann Other"] for row, _ in names]}
        await hosted.play(name, *([] if name == better else [rename]), PARSE_DATES, DEDUPLICATE, SUBMIT)
    return hosted


async def test_frozen_board_is_never_exported_as_final(server):
    hosted = await frozen_finale(server, better="b")
    assert hosted.public().json()["phase"] == "frozen"
    frozen, true = hosted.standings(), hosted.get("standings", view="host").json()
    assert [(each["final"], each["provisional"]) for each in (frozen, true)] == [(False, True)] * 2
    assert [(row["name"], row["rank"]) for row in true["standings"]] == [("b", 1), ("a", 2)]
    assert not hosted.get("export").json()["standings"]["final"]
    assert "True" not in hosted.public("standings.csv").text
    hosted.do("reveal")
    final = hosted.public("export").json()["standings"]
    assert final == hosted.standings() == true | {"final": True, "provisional": False}


async def test_frozen_finale_leaks_by_no_route_and_no_event(server):
    hosted = await frozen_finale(server, better="b")
    secret = hosted.get("standings", view="host").json()["standings"][0]["score"]
    rows = hosted.standings()["standings"]
    assert [(row["rank"], row["score"], row["scores"], row["rank_range"]) for row in rows] == [
        (1, 0, [], [1, 2])
    ] * 2
    assert rows == sorted(rows, key=lambda row: (-row["check_score"], row["name"]))
    assert hosted.public("head-to-head").json()["wins"] == [[0, 0], [0, 0]]
    for path in PUBLISHED:
        assert hosted.public(path, entrant="b", round=1, drop=1).status_code == 409
    for path in BOARDS:
        assert hosted.public(path, view="host").status_code == 401
    async with hosted.feed(since=0) as feed:
        events = [await next_event(feed)]
        while events[-1]["type"] != "round_closed":
            events.append(await next_event(feed))
    boards = [event["standings"] for event in events if "standings" in event]
    assert {row["score"] for board in boards for row in board["standings"]} == {0}
    assert not any(board["final"] for board in boards)
    assert secret > 0 and '"grade"' not in json.dumps(events)


async def test_rejudge_leaves_no_old_standings_cached_and_keeps_the_old_results(server):
    hosted = Hosted(server, {"drops": 2}, entrants=["a", "b"]).start()
    await hosted.play("a", PARSE_DATES, SUBMIT, drop=1)
    hosted.do("close-round")
    before = {path: hosted.public(path).content for path in (*BOARDS, "export", "episodes.jsonl")}
    void = {"kind": "void_drop", "round": 1, "drop": 1, "reason": "It leaked"}
    preview = hosted.do("amendments/preview", **void)
    assert {path: hosted.public(path).content for path in before} == before
    assert hosted.do("amendments", **void) == preview | {"applied": True}
    assert not any(hosted.public(path).content == old for path, old in before.items())
    assert hosted.standings() == preview["after"]
    assert [(row["rank"], row["scores"]) for row in hosted.rows().values()] == [(1, [0]), (1, [0])]
    earlier = hosted.public("standings", amendments=0).json()
    assert (earlier["final"], earlier["standings"]) == (False, preview["before"]["standings"])
    assert hosted.post("amendments", **void).status_code == 409


async def test_result_of_no_points_does_not_change_a_tie(server):
    hosted = Hosted(server, {"drops": 2}, entrants=["a", "b"]).start()
    for name in ("b", "a"):
        await hosted.play(name, PARSE_DATES, SUBMIT, drop=1)
    await hosted.play("b", SUBMIT, drop=2)
    hosted.do("close-round")
    a, b = hosted.standings()["standings"]
    assert (a["name"], a["played"], b["played"]) == ("a", 1, 2)
    assert a["rank"] == b["rank"] == 1 and a["score"] == b["score"] > 0


@pytest.mark.slow
def test_start_does_not_move_when_it_is_saved_again_on_a_server_in_another_zone(start_server):
    hosted = Hosted(start_server(env={"TZ": "CST-8"}), starts_at="2100-01-01T08:00:00+08:00")
    seen = [hosted.public().json()["starts_at"]]
    for spelling in ("2100-01-01T08:00:00+08:00", "2100-01-01T00:00:00Z", "2099-12-31T16:00:00-08:00"):
        seen.append(hosted.do("schedule", starts_at=spelling)["starts_at"])
    assert seen == [4_102_444_800] * 4
    assert hosted.post("schedule", starts_at="2100-01-01T08:00:00").status_code == 422


async def test_leaving_rejoining_and_lateness_earn_nothing(server):
    hosted = Hosted(server, {}, {}, entrants=["stays", "leaves"], join_code=True, late_joining=True).start()
    await hosted.play("stays", PARSE_DATES, SUBMIT)
    await hosted.play("leaves", PARSE_DATES)
    hosted.do("disqualify", name="leaves")
    hosted.do("close-round")
    assert hosted.post("join", name="Leaves", code=hosted.join_code).status_code == 409
    hosted.do("reinstate", name="leaves")
    hosted.tokens["late"] = hosted.do("join", name="late", code=hosted.join_code)["token"]
    deadline = hosted.public().json()["deadline"]
    for name in ("leaves", "late"):
        seen = (await hosted.play(name, SUBMIT))[0]["observation"]
        assert (seen["round"], seen["deadline"]) == (2, deadline)
    hosted.do("close-round")
    rows = hosted.rows()
    assert rows["leaves"]["scores"] == rows["stays"]["scores"]
    assert rows["stays"]["score"] == pytest.approx(rows["stays"]["scores"][0] / 2) != 0
    assert rows["late"]["scores"] == [0, 0]


async def test_last_step_counts_although_the_tournament_closes_before_its_episode_ends(server):
    hosted = Hosted(server, entrants=["submits", "cut short"]).start()
    await hosted.play("submits", PARSE_DATES, SUBMIT)
    async with Line(server) as line:
        await line.reset(**hosted.entry("cut short"))
        await line.step(PARSE_DATES)
        hosted.do("close-round")
    rows = hosted.rows()
    assert hosted.standings()["final"] and rows["cut short"]["score"] == rows["submits"]["score"] > 0
