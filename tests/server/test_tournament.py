import asyncio
import json

import httpx
import pytest

from arena.server.api.routes import tournament_admin, tournament_entrants
from tests.wire import CASE_NAMES, SUBMIT, TRIM_NAMES, Hosted, Line, bearer, events_until_final, next_event


async def test_entrants_get_identical_drops_and_are_ranked_by_their_grades(server):
    hosted = Hosted(
        server, {"drops": 2}, {"task": "hr_reconciliation"}, entrants=["busy", "idle", "too"]
    ).start()
    seen = {name: [] for name in hosted.tokens}
    for _ in range(3):
        for name in seen:
            work = [TRIM_NAMES, CASE_NAMES] if name == "busy" else []
            opening = (await hosted.play(name, *work, SUBMIT))[0]["observation"]
            seen[name].append((opening["round"], opening["drop"], opening["drops"], opening["fingerprint"]))
    assert seen["busy"] == seen["idle"] == seen["too"]
    assert [each[:3] for each in seen["busy"]] == [(1, 1, 2), (1, 2, 2), (2, 1, 1)]
    assert len({each[3] for each in seen["busy"]}) == 3
    standings = hosted.standings()
    assert standings["final"]
    rows = standings["standings"]
    assert [(r["rank"], r["name"], r["played"]) for r in rows] == [
        (1, "busy", 3),
        (2, "idle", 3),
        (2, "too", 3),
    ]
    assert 0 < rows[0]["score"] == pytest.approx(sum(rows[0]["scores"]) / 3)


async def test_nothing_from_the_truth_leaves_while_the_round_is_open(server):
    hosted = Hosted(server, entrants=["a", "b"]).start()
    async with Line(server) as line:
        opening = await line.reset(**hosted.entry("a", feedback="truth", seed=1))
        replies = [opening, await line.step(TRIM_NAMES), await line.step(SUBMIT)]
        replies.append(await line.reset(resume=opening["observation"]["episode_key"]))
    assert not any({"grade", "seed"} & reply["observation"].keys() for reply in replies)
    assert 0 < replies[1]["reward"] == replies[1]["observation"]["check_score"]
    row = hosted.rows()["a"]
    assert (row["score"], row["scores"], row["check_score"], row["played"]) == (
        0,
        [],
        replies[1]["reward"],
        1,
    )
    assert [row["rank"] for row in hosted.rows().values()] == [1, 1]


async def test_entrant_is_told_to_wait_and_then_that_it_is_over(server):
    hosted = Hosted(server, entrants=["a", "b"])
    async with Line(server) as line:
        assert (await line.reset(**hosted.entry("a")))["code"] == "NO_OPEN_DROP"
        hosted.start()
        await hosted.play("a", SUBMIT)
        assert (await line.reset(**hosted.entry("a")))["code"] == "NO_OPEN_DROP"
        await hosted.play("b", SUBMIT)
        assert (await line.reset(**hosted.entry("a")))["code"] == "TOURNAMENT_OVER"


async def test_second_reset_is_no_second_attempt(server):
    hosted = Hosted(server, {"drops": 2}, entrants=["a"]).start()
    await hosted.play("a", TRIM_NAMES)
    again, _ = await hosted.play("a", SUBMIT)
    assert (again["observation"]["drop"], again["observation"]["step_count"]) == (1, 1)
    async with Line(server) as line:
        assert (await line.reset(**hosted.entry("a", drop=1)))["done"]
        assert (await line.step(CASE_NAMES))["code"] == "EPISODE_OVER"
        assert (await line.reset(**hosted.entry("a", drop=3)))["code"] == "VALIDATION_ERROR"


async def test_deadline_grades_an_episode_as_it_stands_and_a_missed_drop_as_zero(timed_server):
    server = timed_server
    hosted = Hosted(server, {"duration_s": 3}, entrants=["slow", "absent"]).start()
    async with Line(server) as line:
        key = (await line.reset(**hosted.entry("slow")))["observation"]["episode_key"]
        last = await line.step({"op": "remove_duplicates", "columns": ["id"]}, step=1)
        server.clock.advance(3)
        await hosted.until_final()
        assert (await line.step(CASE_NAMES))["code"] == "EPISODE_OVER"
        assert await line.step({"op": "remove_duplicates", "columns": ["id"]}, step=1) == last
        assert (await line.reset(resume=key))["done"]
    rows = hosted.rows()
    assert (rows["slow"]["played"], rows["slow"]["check_score"]) == (1, last["observation"]["check_score"])
    assert (rows["absent"]["played"], rows["absent"]["score"]) == (0, 0)


async def test_wrong_token_or_forged_key_opens_nothing(server):
    hosted, other = Hosted(server, entrants=["a", "b"]).start(), Hosted(server, entrants=["a"])
    key = (await hosted.play("a"))[0]["observation"]["episode_key"]
    await hosted.play("b")
    async with Line(server) as line:
        for token in (other.tokens["a"], server.host_token, "", None):
            refusal = await line.reset(tournament=hosted.id, token=token)
            assert refusal["code"] == "UNAUTHORIZED"
            assert not token or token not in refusal["message"]
        assert (await line.reset(tournament="{x}", token="t"))["code"] == "UNAUTHORIZED"
        assert (await line.reset(resume=key.replace(".1.1.1.", ".2.1.1.")))["code"] == "NO_EPISODE"


def test_only_the_host_token_hosts(server):
    hosted = Hosted(server, entrants=["a"])
    for route in [*tournament_admin.routes, *tournament_entrants.routes]:
        if route.path.endswith(("/join", "/attempts")):
            continue
        method, path = route.declared.method, route.path.format(id=hosted.id)
        for headers in ({}, bearer("wrong"), bearer(hosted.tokens["a"])):
            response = hosted.http.request(
                method, path, json={"name": "b"}, headers={"Authorization": ""} | headers
            )
            assert (response.status_code, response.json()["code"]) == (401, "UNAUTHORIZED")


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ({"name": "x", "rounds": []}, "rounds"),
        ({"name": "x", "rounds": [{"task": "nothing"}]}, "no task 'nothing'"),
        ({"name": "x", "rounds": [{"task": "customer_contacts", "drops": 0}]}, "rounds[0].drops"),
        ({"name": "x", "rounds": [{"task": "customer_contacts", "duration": 5}]}, "duration"),
        (
            {"name": "x", "rounds": [{"task": "customer_contacts"}], "starts_at": "2999-01-01T09:00:00"},
            "timezone",
        ),
        (
            {"name": "x", "rounds": [{"task": "customer_contacts"}], "starts_at": "2001-01-01T09:00:00Z"},
            "passed",
        ),
        ({"name": "x", "rounds": [{"task": "customer_contacts"}], "operations": ["veiw"]}, "mean 'view'"),
        ({"name": "x", "rounds": [{"task": "customer_contacts"}], "frozen_rounds": 2}, "frozen_rounds"),
        ({"name": " ", "rounds": [{"task": "customer_contacts"}]}, "visible"),
    ],
)
def test_bad_tournament_is_refused_with_its_cause(server, body, hint):
    response = httpx.post(f"{server.url}/tournaments", json=body, headers=bearer(server.host_token))
    assert response.status_code == 422
    assert hint in response.json()["message"]


def test_names_are_kept_as_text_and_look_alikes_are_refused(server):
    hosted = Hosted(server, entrants=["<b>{Team}:1</b>"])
    assert list(hosted.rows()) == ["<b>{Team}:1</b>"]
    assert hosted.post("entrants", name=" <B>{team}:1</b>\u200b").status_code == 409
    assert hosted.post("entrants", name="a\nb").status_code == 422
    assert hosted.start().post("start").status_code == 409
    assert httpx.get(f"{server.url}/tournaments/nothing/standings").status_code == 404


async def test_entrants_invited_at_once_all_get_a_place(server):
    hosted = Hosted(server)
    async with httpx.AsyncClient(base_url=server.url, headers=bearer(server.host_token)) as http:
        path = f"/tournaments/{hosted.id}/entrants"
        responses = await asyncio.gather(*(http.post(path, json={"name": f"team {n}"}) for n in range(20)))
    assert len({response.json()["token"] for response in responses}) == len(hosted.rows()) == 20


async def test_feed_gives_a_snapshot_then_every_event_and_the_whole_gap_on_return(server):
    hosted = Hosted(server, {}, {}, entrants=["a"])
    async with hosted.feed() as feed:
        snapshot = await next_event(feed)
        hosted.start()
        await hosted.play("a", TRIM_NAMES, SUBMIT)
        await hosted.play("a", SUBMIT)
        events = await events_until_final(feed)
    assert (snapshot["type"], snapshot["tournament"]["commitment"]) == ("snapshot", hosted.commitment)
    ending = ["round_sealed", "round_closed"]
    assert [event["type"] for event in events] == (
        ["round_opened", *["progress"] * 3, *ending, "round_opened", *["progress"] * 2, *ending]
    )
    assert events[-1]["standings"] == hosted.standings()
    assert hosted.tokens["a"] not in json.dumps(events)
    async with hosted.feed(since=events[2]["cursor"]) as feed:
        assert await events_until_final(feed) == events[3:]


@pytest.mark.parametrize("since", ["", "soon", "-1", "99999", "9" * 5000])
async def test_feed_answers_a_cursor_that_it_cannot_place_with_a_snapshot(server, since):
    async with Hosted(server).feed(since=since) as feed:
        assert (await next_event(feed))["type"] == "snapshot"
