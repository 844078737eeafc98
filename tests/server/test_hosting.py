import asyncio
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.wire import DEDUPLICATE, PARSE_DATES, SUBMIT, TRIM_NAMES, Hosted, Line, next_event


def set_names(*rows):
    return {"op": "set_cells", "cells": [[row, "name", "Nobody"] for row in rows]}


async def test_limits_are_told_in_the_brief_and_enforced(server):
    limits = {"max_steps": 7, "operations": ["set_cells", "undo"], "max_cell_edits": 3}
    hosted = Hosted(server, {}, {"max_steps": 9, "max_cell_edits": 0}, entrants=["a"], **limits).start()
    other_dialect = {"action_type": "remove_duplicates"}
    actions = [
        TRIM_NAMES,
        other_dialect,
        set_names(0, 1),
        {"op": "undo"},
        set_names(2, 3),
        set_names(2),
        SUBMIT,
    ]
    opening, *replies = await hosted.play("a", *actions)
    told = " ".join(opening["observation"]["brief"]["instructions"])
    assert all(words in told for words in ("allowed: set_cells, undo, submit", "episode is 3", "budget is 7"))
    results = [reply["observation"]["result"] for reply in replies]
    assert [result["ok"] for result in results] == [False, False, True, True, False, True, True]
    assert "not allowed" in results[0]["message"] and "not allowed" in results[1]["message"]
    assert "left: 1 of 3" in results[4]["message"]
    second, *replies = await hosted.play("a", *[set_names(0)] * 9)
    assert (second["observation"]["round"], second["observation"]["max_steps"]) == (2, 9)
    assert [(each["observation"]["result"]["ok"], each["done"]) for each in replies[-2:]] == [
        (False, False),
        (False, True),
    ]


async def test_cap_on_cell_edits_outlasts_a_reconnection(server):
    hosted = Hosted(server, entrants=["a"], max_cell_edits=1).start()
    await hosted.play("a", set_names(0))
    assert not (await hosted.play("a", set_names(1)))[1]["observation"]["result"]["ok"]


def test_join_code_admits_until_it_is_replaced_or_play_starts(server):
    hosted = Hosted(server, join_code=True)
    assert hosted.public().json()["join_code_offered"] and hosted.join_code not in hosted.public().text
    assert hosted.post("join", name="a", code="wrong").status_code == 401
    assert hosted.do("join", name="a", code=hosted.join_code.lower().replace("-", " "))["token"]
    code = hosted.do("join-code")["join_code"]
    assert hosted.post("join", name="b", code=hosted.join_code).status_code == 401
    assert "has started" in hosted.start().post("join", name="b", code=code).json()["message"]
    assert (list(hosted.rows()), hosted.public().json()["join_code_offered"]) == (["a"], False)


@pytest.mark.parametrize("settings", [{}, {"series": "repeated-joins"}])
def test_repeated_join_gets_the_same_token_only_with_its_request_id_and_until_it_is_replaced(
    server, settings
):
    hosted = Hosted(server, join_code=True, **settings)

    def join(request_id, name="Ada"):
        body = {"name": name, "code": hosted.join_code, "request_id": request_id}
        return httpx.post(f"{server.url}/tournaments/{hosted.id}/join", json=body)

    token = join("a" * 32).json()["token"]
    assert join("a" * 32, "Bo").json()["token"] != token
    assert [join(other).status_code for other in ("b" * 32, None, "short")] == [409, 409, 422]
    hosted.start()
    assert join("a" * 32).json() == {"name": "Ada", "token": token}
    hosted.do("replace-token", name="Ada")
    assert join("a" * 32).status_code == 409


async def test_one_against_all_is_a_row_of_head_to_head(server):
    hosted = Hosted(server, entrants=["Ada", "Bo", "Cy"]).start()
    await hosted.play("Bo", TRIM_NAMES, DEDUPLICATE, PARSE_DATES, SUBMIT)
    hosted.do("close-round")
    await hosted.until_final()
    matrix, row = hosted.public("head-to-head").json(), hosted.public("one-against-all", entrant="Ada").json()
    assert (row["names"], row["wins"], row["losses"]) == (["Bo", "Ada", "Cy"], [0, 0, 0], [1, 0, 0])
    assert (row["differences"], row["p_values"]) == (matrix["differences"][1], matrix["p_values"][1])
    assert hosted.public("one-against-all", entrant="Di").status_code == 404


def test_late_joining_is_the_hosts_choice(server):
    hosted = Hosted(server, join_code=True, late_joining=True).start()
    assert hosted.post("join", name="a", code=hosted.join_code).is_success
    assert not hosted.do("join-code/withdraw")["join_code_offered"]
    assert hosted.post("join", name="b", code=hosted.join_code).status_code == 401


@pytest.mark.parametrize("names", [["b", "A"], ["b", "c", "B "], ["b", "c\n"]])
def test_roster_with_one_bad_name_invites_nobody(server, names):
    hosted = Hosted(server, entrants=["a"])
    assert repr(names[-1]) in hosted.post("roster", names=names).json()["message"]
    assert list(hosted.rows()) == ["a"]


async def test_replaced_token_ends_a_live_connection_and_the_new_one_plays_on(server):
    hosted = Hosted(server, entrants=["a"]).start()
    async with Line(server) as line:
        key = (await line.reset(**hosted.entry("a")))["observation"]["episode_key"]
        await line.step(TRIM_NAMES)
        token = hosted.do("replace-token", name="A")["token"]
        for refusal in (
            await line.step(SUBMIT),
            await line.send("state"),
            await line.reset(**hosted.entry("a")),
        ):
            assert (refusal["code"], "replaced" in refusal["message"]) == ("UNAUTHORIZED", True)
        assert (await line.reset(resume=key))["code"] == "NO_EPISODE"
        assert hosted.http.post("/step", json={"episode_key": key, "action": SUBMIT}).is_client_error
        assert (await line.reset(tournament=hosted.id, token=token))["observation"]["step_count"] == 1


async def test_disqualified_entrant_loses_its_power_and_its_place_until_reinstated(server):
    hosted = Hosted(server, entrants=["a", "b"]).start()
    async with Line(server) as line:
        key = (await line.reset(**hosted.entry("a")))["observation"]["episode_key"]
        assert hosted.do("disqualify", name="a")["disqualified"] == ["a"]
        for refusal in (
            await line.step(SUBMIT),
            await line.reset(resume=key),
            await line.reset(**hosted.entry("a")),
        ):
            assert refusal["code"] == "UNAUTHORIZED"
        assert list(hosted.rows()) == ["b"]
        hosted.do("reinstate", name="a")
        assert (await line.step(SUBMIT))["observation"]["step_count"] == 1
    assert hosted.rows()["a"]["played"] == 1
    assert "Did you mean" in hosted.post("disqualify", name="aa").json()["message"]


async def test_disqualified_entrant_neither_holds_a_round_open_nor_closes_it_early(server):
    hosted = Hosted(server, entrants=["done", "playing", "absent"]).start()
    await hosted.play("done", SUBMIT)
    hosted.do("disqualify", name="done")
    assert hosted.do("disqualify", name="absent")["phase"] == "open"
    hosted.do("reinstate", name="absent")
    await hosted.play("playing", SUBMIT)
    assert hosted.public().json()["phase"] == "open"
    hosted.do("disqualify", name="absent")
    await hosted.until_final()


async def test_newest_connection_wins_each_drop_and_several_drops_are_played_at_once(server):
    hosted = Hosted(server, {"drops": 2}, entrants=["a"]).start()
    async with Line(server) as old, Line(server) as other, Line(server) as new:
        key = (await old.reset(**hosted.entry("a", drop=1)))["observation"]["episode_key"]
        await other.reset(**hosted.entry("a", drop=2))
        await old.step(TRIM_NAMES)
        assert (await new.reset(resume=key))["observation"]["step_count"] == 1
        assert [(await old.step(SUBMIT))["code"] for _ in range(2)] == ["SESSION_ERROR"] * 2
        assert (await other.step(SUBMIT))["done"]
        assert (await new.step(SUBMIT))["observation"]["step_count"] == 2
    await hosted.until_final()


async def test_step_over_http_takes_over_from_a_socket_and_reading_does_not(server):
    hosted = Hosted(server, entrants=["a"]).start()
    key = hosted.http.post("/reset", json=hosted.entry("a")).json()["observation"]["episode_key"]
    async with Line(server) as line:
        await line.reset(resume=key)
        assert hosted.http.get("/state", params={"episode_key": key}).is_success
        assert (await line.step(TRIM_NAMES))["observation"]["step_count"] == 1
        assert hosted.http.post("/step", json={"episode_key": key, "action": DEDUPLICATE}).is_success
        assert (await line.step(SUBMIT))["code"] == "SESSION_ERROR"


async def test_pause_refuses_steps_keeps_the_episode_and_gives_its_time_back(server):
    hosted = Hosted(server, entrants=["a", "b"]).start()
    async with Line(server) as line:
        opening = (await line.reset(**hosted.entry("a")))["observation"]
        last = await line.step(TRIM_NAMES, step=1)
        left = hosted.do("pause")["remaining_s"]
        for refusal in (await line.step(SUBMIT, step=2), (await hosted.play("b"))[0]):
            assert (refusal["code"], "paused" in refusal["message"]) == ("NO_OPEN_DROP", True)
        assert await line.step(TRIM_NAMES, step=1) == last
        assert not (await line.reset(resume=opening["episode_key"]))["done"]
        hosted.do("extend", seconds=60)
        deadline = hosted.do("resume")["deadline"]
        assert deadline == pytest.approx(
            hosted.public("history").json()["history"][-1]["at"] + left + 60, abs=0.002
        )
        seen = (await line.step(DEDUPLICATE, step=2))["observation"]
    assert (seen["step_count"], seen["deadline"]) == (2, deadline)


async def test_closing_a_round_grades_it_as_it_stands_and_a_repeat_spares_the_next(server):
    hosted = Hosted(server, {}, {}, entrants=["a"]).start()
    await hosted.play("a", PARSE_DATES)
    assert hosted.do("close-round", round=1)["round"] == 2
    assert hosted.post("close-round", round=1).status_code == 409
    assert hosted.rows()["a"]["scores"][0] > 0


async def test_cancelled_tournament_stops_play_and_is_never_final_or_published(server):
    hosted = Hosted(server, entrants=["a"]).start()
    async with Line(server) as line:
        await line.reset(**hosted.entry("a"))
        await line.step(PARSE_DATES)
        assert hosted.do("cancel")["phase"] == "cancelled"
        assert (await line.step(SUBMIT))["code"] == "EPISODE_OVER"
        assert (await line.reset(**hosted.entry("a")))["code"] == "TOURNAMENT_OVER"
    assert (hosted.standings()["final"], hosted.rows()["a"]["score"]) == (False, 0)
    assert (hosted.public("export").status_code, hosted.get("export").status_code) == (409, 200)
    for move in ("start", "resume", "reveal", "cancel", "close-round"):
        assert "was cancelled" in hosted.post(move).json()["message"]


async def test_scheduled_tournament_runs_to_its_end_with_nobody_connected(timed_server):
    clock, week = timed_server.clock, 7 * 24 * 3600
    soon = datetime.fromtimestamp(clock.now(), UTC) + timedelta(days=1)
    hosted = Hosted(timed_server, {"duration_s": week}, {"duration_s": week}, starts_at=soon.isoformat())
    clock.advance(24 * 3600)
    for number in (1, 2):
        await hosted.until(phase="open", round=number)
        clock.advance(week)
    await hosted.until_final()
    history = hosted.public("history").json()["history"]
    assert [act["change"] for act in history] == [
        "scheduled",
        *["round_opened", "round_sealed", "round_closed"] * 2,
    ]
    assert history[1]["at"] >= soon.timestamp()


async def test_every_move_reaches_the_feed_with_all_that_a_fresh_snapshot_would_show(server):
    hosted = Hosted(server, {"drops": 2}, {}, entrants=["a"], frozen_rounds=1)
    moves = [
        ("roster", {"names": ["b", "c"]}),
        ("join-code", {}),
        ("schedule", {"starts_at": "2999-01-01T00:00:00Z"}),
        ("start", {}),
        ("pause", {}),
        ("extend", {"seconds": 5}),
        ("resume", {}),
        ("replace-token", {"name": "b"}),
        ("disqualify", {"name": "b"}),
        ("close-round", {}),
        ("amendments", {"kind": "void_drop", "round": 1, "drop": 2, "reason": "Unfair"}),
        ("reinstate", {"name": "b"}),
        ("close-round", {}),
        ("reveal", {}),
    ]
    async with hosted.feed() as feed:
        held = await next_event(feed)
        for move, body in moves:
            hosted.do(move, **body)
            if move == "start":
                await hosted.play("a", PARSE_DATES, SUBMIT)
            async with hosted.feed() as another:
                fresh = await next_event(another)
            assert fresh["cursor"] != held["cursor"]
            while held["cursor"] != fresh["cursor"]:
                held |= await next_event(feed)
            assert held["tournament"] == fresh["tournament"], move
            # Between the start and the next ranking, progress events move the check scores.
            if move not in ("start", "pause", "extend", "resume", "replace-token"):
                assert held["standings"] == fresh["standings"], move
    assert held["standings"]["final"]


async def test_steps_that_race_a_close_count_exactly_if_they_were_answered(server):
    hosted = Hosted(server, entrants=list("abcdef"), max_steps=5000).start()
    under_way = asyncio.Barrier(7)

    async def hurry(name):
        async with Line(server) as line:
            await line.reset(**hosted.entry(name))
            await under_way.wait()
            answered = 0
            while "code" not in (reply := await line.step({"op": "view", "limit": 1})):
                answered += 1
            return answered if reply["code"] == "EPISODE_OVER" else reply

    async def close():
        await under_way.wait()
        await asyncio.to_thread(hosted.do, "close-round")

    *answered, _ = await asyncio.gather(*map(hurry, hosted.tokens), close())
    await hosted.until_final()
    assert [len(each["steps"]) for each in hosted.get("export").json()["episodes"]] == answered
