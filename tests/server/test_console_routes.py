"""Telling people things, and the routes that a host's console needs."""

import asyncio
import csv
import io

import pytest

from arena import AsyncClient
from tests.wire import SUBMIT, TRIM_NAMES, Hosted, import_shops, next_event, uploaded


def test_description_is_markdown_that_can_run_and_load_nothing(server):
    text = "**Rules** <script>x()</script> [a](javascript:x()) ![b](http://a.test/b.png) [c](https://a.test)"
    details = Hosted(server, description=text).public().json()
    html = details["description_html"]
    assert details["description"] == text
    assert "<strong>Rules</strong>" in html and '<a href="https://a.test">' in html
    assert [each for each in ("<script", "<img", 'href="javascript') if each in html] == []


async def test_announcement_reaches_the_feed_a_later_snapshot_and_a_waiting_player_once(server):
    hosted, heard = Hosted(server, entrants=["a"]), asyncio.Queue()
    hosted.do("announcements", text="Welcome")
    async with hosted.feed() as feed, AsyncClient(server.url) as client:
        assert [each["text"] for each in (await next_event(feed))["announcements"]] == ["Welcome"]
        playing = asyncio.create_task(
            client.play_tournament(lambda _: SUBMIT, hosted.id, hosted.tokens["a"], on_announcement=heard.put)
        )
        assert await heard.get() == "Welcome"
        posted = hosted.do("announcements", text="Called off")
        assert (await next_event(feed))["announcement"] == posted
        hosted.do("cancel")
        await playing
    assert (heard.get_nowait(), heard.empty()) == ("Called off", True)
    assert hosted.public("announcements").json()["announcements"][1] == posted
    assert hosted.post("announcements", text=" ").status_code == 422


async def test_host_sees_who_is_absent_stuck_playing_and_finished(timed_server):
    names = ["absent", "stuck", "playing", "finished", "disqualified"]
    hosted = Hosted(timed_server, {"rows": 40}, entrants=names).start()
    await hosted.play("stuck", TRIM_NAMES)
    await hosted.play("finished", SUBMIT)
    timed_server.clock.advance(300)
    await hosted.play("playing", TRIM_NAMES)
    hosted.do("disqualify", name="disqualified", reason="Copied")
    entrants = hosted.get("entrants").json()["entrants"]
    assert [each["activity"] for each in entrants] == names
    assert entrants[4]["reason"] == hosted.public("history").json()["history"][-1]["reason"] == "Copied"
    assert "Copied" in (await hosted.play("disqualified"))[0]["message"]
    assert hosted.get("entrants", idle_s=301).json()["entrants"][1]["activity"] == "playing"


async def test_roster_file_comes_back_with_tokens_and_its_other_columns_are_kept(server):
    hosted = Hosted(server)
    reply = hosted.do("roster/file", file=uploaded("class.csv", "\ufeffNumber;Student\r\n007;Zoë\r\n"))
    [row] = csv.DictReader(io.StringIO(reply["csv"]))
    assert (row["Number"], row["Student"]) == ("007", "Zoë")
    hosted.tokens["Zoë"] = row["token"]
    assert "observation" in (await hosted.start().play("Zoë"))[0]
    assert hosted.get("entrants").json()["entrants"][0]["columns"] == {"Number": "007"}
    assert hosted.post("roster", names=["a", "b"], columns={"Number": ["1"]}).status_code == 422


def test_empty_name_is_refused_in_plain_words(server):
    hosted = Hosted(server, entrants=["a"])
    for response in (hosted.post("roster", names=["b", ""]), hosted.post("rename", name="a", new_name="")):
        assert response.json()["message"].startswith("A name needs a visible character")


def test_uploaded_table_becomes_a_private_task(server):
    imported = import_shops(server, "from_console", 12)
    assert imported["summary"] == "12 rows, 2 columns, 12 wrong cells, private"
    assert Hosted(server, {"task": "from_console"}).get().json()["private"]


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ({"id": "empty", "file": uploaded("a.csv", "")}, "a.csv: the file is empty"),
        ({"id": "customer_contacts", "file": uploaded("a.csv", "a,b\n1,2\n")}, "built-in"),
        ({"id": "deep", "file": uploaded("a.json", "[" * 500)}, "nested"),
        ({"id": "raw", "file": {"name": "a.csv", "content": "a,b"}}, "base64"),
    ],
)
def test_table_that_makes_no_task_is_refused_with_the_cause(server, body, hint):
    response = Hosted(server).http.post("/tasks/import", json=body)
    assert (response.status_code, hint in response.json()["message"]) == (422, True)
