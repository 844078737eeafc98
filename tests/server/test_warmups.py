"""Warm-ups: the grade at once, attempts, quotas and the leaderboard."""

from datetime import UTC, datetime

import pytest

from arena import ArenaError, AsyncClient, Host
from arena.tournament.audit import audit
from tests.wire import DEDUPLICATE, PARSE_DATES, SUBMIT, Hosted, Line, import_shops

HOUR = 3600
WARMUP = {"warmup": True, "duration_s": 7 * 24 * HOUR, "rows": 40}


def score_of(replies):
    return replies[-1]["observation"]["grade"]["score"]


def leaderboard(hosted):
    return [
        (row["name"], row["score"], row["attempts"])
        for row in hosted.public("leaderboard").json()["standings"]
    ]


async def test_late_joiner_finds_the_round_open_after_the_first_entrant_has_finished(server):
    hosted = Hosted(server, join_code=True, late_joining=True).start()
    for name in ("first", "second"):
        hosted.tokens[name] = hosted.do("join", name=name, code=hosted.join_code)["token"]
        assert (await hosted.play(name, SUBMIT))[-1]["done"]
    assert hosted.do("join-code/withdraw")["phase"] == "over"


async def test_warmup_grades_at_once_stays_open_and_counts_for_nothing(server):
    hosted = Hosted(server, WARMUP, {"rows": 40}, entrants=["a"]).start()
    replies = await hosted.play("a", PARSE_DATES, SUBMIT)
    assert ["grade" in each["observation"] for each in replies] == [False, False, True]
    assert replies[-1]["observation"]["grade"]["by_fault"] and score_of(replies) > 0
    assert "again" in (await hosted.play("a"))[0]["message"]
    assert (hosted.rows()["a"]["check_score"], hosted.rows()["a"]["played"]) == (0, 0)
    assert hosted.get("standings", view="host").json()["drops"] == []
    hosted.do("close-round", round=1)
    assert hosted.post("amendments", kind="void_drop", round=1, drop=1, reason="x").status_code == 409
    assert (await hosted.play("a", again=True))[0]["code"] == "CONFLICT"
    assert not {"grade", "attempt"} & set((await hosted.play("a", SUBMIT))[-1]["observation"])
    assert (hosted.standings()["drops"], hosted.rows()["a"]["score"]) == ([[2, 1]], 0)
    assert leaderboard(hosted) == [("a", score_of(replies), 1)]


async def test_warmup_on_a_private_task_gives_only_the_score(server):
    import_shops(server, "secret_warmup", 10)
    hosted = Hosted(server, {"task": "secret_warmup", "warmup": True}, entrants=["a"]).start()
    mend = {"op": "set_cells", "cells": [[0, "city", "Leeds"]]}
    last = (await hosted.play("a", mend, SUBMIT))[-1]["observation"]
    assert last["grade"] == {"score": pytest.approx(0.1)}
    over_http = hosted.http.post("/reset", json={"resume": last["episode_key"]})
    assert "by_fault" not in over_http.text and over_http.json()["observation"]["grade"] == last["grade"]


async def test_leaderboard_has_the_mean_of_each_entrants_best_attempt_at_each_drop(server):
    hosted = Hosted(server, WARMUP | {"drops": 2}, entrants=["idle", "a", "b", "cheat"]).start()
    await hosted.play("a", SUBMIT, drop=1)
    best = score_of(await hosted.play("a", PARSE_DATES, DEDUPLICATE, SUBMIT, drop=1, again=True))
    await hosted.play("a", PARSE_DATES, SUBMIT, drop=1, again=True)
    other = score_of(await hosted.play("a", PARSE_DATES, SUBMIT, again=True))
    lone = score_of(await hosted.play("b", PARSE_DATES, SUBMIT))
    await hosted.play("cheat", PARSE_DATES, DEDUPLICATE, SUBMIT)
    hosted.do("disqualify", name="cheat")
    assert leaderboard(hosted) == [("a", (best + other) / 2, 4), ("b", lone / 2, 1), ("idle", 0, 0)]
    with Host(server.url, hosted.tokens["a"]) as entrant:
        own = entrant.attempts(hosted.id)
    assert [(each.drop, each.attempt) for each in own.attempts] == [(1, 1), (1, 2), (1, 3), (2, 1)]
    assert ([each.best for each in own.drops], own.attempts[0].score) == ([best, other], 0)


async def test_again_sent_twice_uses_one_attempt_and_submits_the_one_in_play(server):
    hosted = Hosted(server, WARMUP | {"attempts": 2}, entrants=["a"]).start()
    async with Line(server) as line:
        first = (await line.reset(**hosted.entry("a")))["observation"]
        await line.step(PARSE_DATES)
        seen = [(await hosted.play("a", again=True))[0]["observation"] for _ in range(2)]
        assert (await line.step(DEDUPLICATE))["code"] == "EPISODE_OVER"
        assert [(each["attempt"], each["step_count"]) for each in seen] == [(2, 0), (2, 0)]
        assert (await line.reset(resume=first["episode_key"]))["observation"]["grade"]["score"] > 0
        await line.reset(resume=seen[0]["episode_key"])
        await line.step(PARSE_DATES)
        refusal = await line.reset(**hosted.entry("a", again=True))
        assert (refusal["code"], "No further attempt" in refusal["message"]) == ("NO_OPEN_DROP", True)
        assert (await line.step(DEDUPLICATE))["observation"]["step_count"] == 2
    before = leaderboard(hosted)[0][1]
    hosted.do("close-round")
    assert leaderboard(hosted)[0][1] > before
    assert audit(hosted.public("export").content).mismatches == []


async def test_daily_quota_says_when_the_next_attempt_is_due(timed_server):
    hosted, clock = (
        Hosted(timed_server, WARMUP | {"attempts_per_day": 2}, entrants=["a"]).start(),
        timed_server.clock,
    )
    due = clock.now() + 24 * HOUR
    await hosted.play("a", SUBMIT)
    clock.advance(5 * HOUR)
    await hosted.play("a", SUBMIT, again=True)
    clock.advance(19 * HOUR - 1)
    refusal = (await hosted.play("a", again=True))[0]
    assert f"{datetime.fromtimestamp(due, UTC):%Y-%m-%d %H:%M:%S} UTC" in refusal["message"]
    with Host(timed_server.url, hosted.tokens["a"]) as entrant:
        assert entrant.attempts(hosted.id).drops[0].next_at == pytest.approx(due, abs=0.001)
    clock.advance(1)
    assert (await hosted.play("a", PARSE_DATES, again=True))[0]["observation"]["attempt"] == 3
    assert (await hosted.play("a", again=True))[0]["code"] == "NO_OPEN_DROP"
    hosted.do("cancel")
    export = hosted.get("export")
    assert audit(export.content).mismatches == []
    assert [each["steps"][0]["at"] - due for each in export.json()["episodes"]] == pytest.approx(
        [-24 * HOUR, -19 * HOUR, 0], abs=0.001
    )


async def test_client_makes_one_more_attempt_at_each_drop_until_the_quota_is_used(server):
    hosted = Hosted(server, WARMUP | {"drops": 2, "attempts": 2}, entrants=["a"]).start()
    await hosted.play("a", SUBMIT)

    async def again():
        async with AsyncClient(server.url) as client:
            results = await client.play_again(lambda _: SUBMIT, hosted.id, hosted.tokens["a"])
        return [(each.observation["drop"], each.observation["attempt"]) for each in results]

    assert (await again(), await again()) == ([(2, 1), (1, 2)], [(2, 2)])
    with pytest.raises(ArenaError, match="No further attempt"):
        await again()


async def test_again_without_a_tournament_is_refused(server):
    async with Line(server) as line:
        assert "warm-up" in (await line.reset(again=True))["message"]
