"""The host's console."""

import base64
import csv
import json

import httpx
import pytest
from playwright.async_api import expect

from tests.hosted import archive_of, hash_of
from tests.servers import arena
from tests.web.console import downloaded, press, press_and_agree, rows, sign_in, upload
from tests.web.contest import DEDUPLICATE, SUBMIT, TRIM, Contest
from tests.web.network import held_back
from tests.web.test_accessibility import check
from tests.web.test_pages import MARKUP
from tests.wire import bearer

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

TOWNS = ["Leeds", "York", "Bath", "Derby"]
TABLE = "name,town,age\n" + "".join(f"Person {n},{TOWNS[n % 4]},{20 + n % 50}\n" for n in range(160))
ROSTER = "name,student number\nAda,00417\nBo,00522\nCy,00630\n"
WOULD_ASK_BEFORE_LEAVING = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"


def read_csv(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def details(contest):
    return httpx.get(contest.server.url + contest.path, timeout=60).json()


def post(server, path, body, token):
    return httpx.post(server.url + path, json=body, headers=bearer(token), timeout=60).json()


async def build_week(page):
    """A warm-up and a frozen round, on the host's own table."""
    await press(page, "New tournament")
    await page.get_by_label("Name", exact=True).fill("Week 1")
    await page.get_by_label("Description").fill("Clean **by rule**.")
    await page.get_by_label("Series", exact=True).fill("whole-job")
    await page.get_by_label("Offer a join code").check()
    first = page.get_by_role("group", name="Round 1")
    await first.get_by_label("Task").select_option("residents")
    for label, value in {"Drops": "2", "Rows in a drop": "40", "Length": "5"}.items():
        await first.get_by_label(label).fill(value)
    await first.get_by_label("Unit").select_option("days")
    await first.get_by_label("Warm-up").check()
    await first.get_by_label("Attempts a day").fill("3")
    await press(page, "Add a round")
    second = page.get_by_role("group", name="Round 2")
    await second.get_by_text("Limits").click()
    await second.get_by_label("Edits by any operation").fill("25")
    await second.get_by_role("group", name="use no edits").get_by_label("remove_duplicates").check()
    await page.get_by_label("Last rounds frozen").fill("1")
    await press(page, "Create tournament")
    await expect(page.locator("#title")).to_have_text("Week 1")


async def test_host_does_the_whole_job_in_the_console(page, timed_server):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    await sign_in(page, timed_server)
    await press(page, "Tasks")
    await upload(page, "Table (CSV", "residents.csv", TABLE)
    await page.get_by_label("Task id").fill("residents")
    await press(page, "Make the task")
    await expect(page.get_by_text("Made the task residents: 160 rows, 3 columns")).to_be_visible()

    await build_week(page)
    contest = Contest.existing(timed_server, page.url.split("/")[-2])
    warmup, counted = details(contest)["rounds"]
    assert (warmup["warmup"], warmup["attempts_per_day"], warmup["duration_s"]) == (True, 3, 432_000)
    assert (counted["max_edits"], counted["free_operations"]) == (25, ["remove_duplicates"])
    assert "warmup" not in counted
    await expect(page.locator("#code")).not_to_be_empty()

    await upload(page, "Roster", "class.csv", ROSTER)
    await press(page, "Add the roster")
    contest.tokens = {
        row["name"]: row["token"] for row in read_csv(await downloaded(page, "Download tokens"))
    }
    await press_and_agree(page, "Start now", "Start it")
    await expect(page.locator("#phase")).to_have_text("Round 1 of 2, a warm-up")

    await contest.play("Bo", TRIM)
    timed_server.clock.advance(600)
    await contest.play("Ada", TRIM)
    await press(page, "Pause")
    await expect(page.locator("#attendance .activity")).to_have_text(["Playing", "Stuck", "Absent"])
    await page.get_by_label("Show").select_option("absent")
    await expect(rows(page, "Entrants")).to_contain_text(["Cy"])
    await page.get_by_label("Extend by").fill("70")
    await press_and_agree(page, "Extend", "Extend it")
    await expect(page.locator("#clock")).to_have_text("5d 1:00:00")
    await press(page, "Resume")

    await press(page, "Announcements")
    await page.get_by_label("Announcement, in plain text").fill("Office hours move.")
    await press_and_agree(page, "Announce", "Announce it")
    await expect(page.locator("#announced p")).to_have_text(["Office hours move."])

    await press_and_agree(page, "Close the round", "Close it")
    await expect(page.locator("#phase")).to_have_text("Round 2 of 2")
    for _ in range(2):
        await contest.play("Ada", DEDUPLICATE, SUBMIT)
    await press_and_agree(page, "Close the round", "Close it")
    await expect(page.locator("#clock")).to_have_text("Frozen")

    await press(page, "Results")
    await expect(page.get_by_text("No round that counts has its scores out yet.")).to_be_visible()
    await page.get_by_label("Include scores that are not yet revealed").check()
    await expect(rows(page, "Standings")).to_have_count(3)
    await expect(page.locator("[name=place] option")).to_contain_text(["Choose", "2, drop 1", "2, drop 2"])
    await page.locator("[name=place]").select_option("Round 2, drop 2")
    await page.get_by_label("Reason, for all to see").fill("It leaked")
    await press(page, "Preview")
    await expect(rows(page, "Changes")).to_have_count(3)
    assert details(contest)["amendments"] == []
    await press_and_agree(page, "Apply", "Apply it")
    await expect(page.locator("#rulings")).to_have_text("Round 2, drop 2 is void: It leaked")

    await press_and_agree(page, "Reveal", "Reveal them")
    await expect(page.locator("#certainty")).to_have_text("Final")
    for button in ("Marks", "Marks of the series"):
        marks = read_csv(await downloaded(page, button))
        assert {row["name"]: row["student number"] for row in marks} == {
            "Ada": "00417",
            "Bo": "00522",
            "Cy": "00630",
        }
    audit = arena("audit", await downloaded(page, "Export, to audit"))
    assert audit.returncode == 0, audit.stdout + audit.stderr

    await press(page, "Settings")
    await press(page, "Unlist it")
    await expect(page.get_by_text("It is unlisted")).to_be_visible()
    await press_and_agree(page, "Delete the tournament", "Delete it")
    await page.get_by_text("Erase a series").click()
    await page.get_by_label("Series to erase").fill("whole-job")
    await press_and_agree(page, "Erase", "Erase it")
    await expect(page.get_by_text("The series whole-job is erased.")).to_be_visible()
    assert details(contest)["code"] == "NOT_FOUND"
    assert [address for address in addresses if timed_server.host_token in address] == []


async def test_wrong_token_is_refused_and_signing_out_forgets_the_right_one(page, server):
    await page.goto(f"{server.url}/host")
    await page.get_by_label("Host token").fill("guess")
    await press(page, "Sign in")
    await expect(page.get_by_text("That is not this server's host token.")).to_be_visible()
    await expect(page.locator("#console")).to_be_hidden()

    await sign_in(page, server)
    await press(page, "Sign out")
    await expect(page.get_by_label("Host token")).to_be_focused()
    assert server.host_token not in await page.evaluate("JSON.stringify([sessionStorage, localStorage])")


async def test_servers_warning_stands_above_the_console(page, server):
    health = {"status": "healthy", "warnings": ["Answered steps were lost."]}
    await page.route("**/health", lambda route: route.fulfill(json=health))
    await sign_in(page, server)
    await expect(page.locator("#server-warnings")).to_have_text("Answered steps were lost.")


async def test_tokens_outlast_a_reload_and_nothing_discards_them_unasked(page, server):
    contest = Contest(server)
    page.on("dialog", lambda dialog: dialog.accept())
    await sign_in(page, server, f"{contest.path}/host")
    await upload(page, "Roster", "class.csv", ROSTER)
    await press(page, "Add the roster")
    await expect(page.locator("#tokens")).to_contain_text("3 tokens")
    assert await page.evaluate(WOULD_ASK_BEFORE_LEAVING)

    await page.reload()
    for stray_click in ("Remove", "Sign out"):
        await press_and_agree(page, stray_click, "Cancel")
    await check(page)
    tokens = read_csv(await downloaded(page, "Download tokens"))
    assert not await page.evaluate(WOULD_ASK_BEFORE_LEAVING)
    contest.tokens = {row["name"]: row["token"] for row in tokens}
    await contest.start().play("Cy", SUBMIT)


async def test_refused_plan_points_at_its_setting_and_outlasts_a_reload(page, server):
    await sign_in(page, server, "/host?tab=new")
    await page.get_by_label("Name", exact=True).fill("Too long")
    await page.get_by_label("Task", exact=False).first.select_option("customer_contacts")
    await press(page, "Add a round")
    too_many = page.get_by_role("group", name="Round 2").get_by_label("Rows in a drop")
    await too_many.fill("99999999")
    await press(page, "Create tournament")
    await expect(page.locator("#builder .refusal")).to_contain_text("`rounds[1].rows` must be")
    await expect(too_many).to_be_focused()

    await page.reload()
    await expect(page.get_by_label("Name", exact=True)).to_have_value("Too long")
    await expect(too_many).to_have_value("99999999")


async def test_next_week_is_planned_from_this_one(page, server):
    contest = Contest(server, "Week 1", rounds=2, rows=20, duration_s=7200, series="copied", max_edits=0)
    await sign_in(page, server, f"{contest.path}/host?tab=settings")
    await press(page, "Plan another like it")
    await page.get_by_label("Name", exact=True).fill("Week 2")
    await press(page, "Create tournament")
    await expect(page.locator("#title")).to_have_text("Week 2")
    second = details(Contest.existing(server, page.url.split("/")[-2]))
    assert (second["series"], second["rounds"]) == ("copied", details(contest)["rounds"])


async def test_roster_in_doubt_opens_the_field_that_settles_it(page, server):
    await sign_in(page, server, f"{Contest(server).path}/host")
    await upload(page, "Roster", "class.csv", "who,group\nAda,Monday\n")
    await press(page, "Add the roster")
    await expect(page.locator("#roster .refusal")).to_contain_text("Pass --column with one of 'who', 'group'")
    await page.get_by_label("--column").fill("who")
    await press(page, "Add the roster")
    await expect(rows(page, "Entrants")).to_contain_text(["Adagroup: Monday"])


async def test_entrant_is_renamed_given_a_token_disqualified_reinstated_and_erased(page, server):
    contest = Contest(server, MARKUP).invite("Ada", "Bo").start()
    await sign_in(page, server, f"{contest.path}/host")
    await press(page, "Manage Ada")
    await check(page)
    await page.get_by_label("New name").fill(MARKUP)
    await press(page, "Rename")
    await press(page, f"Manage {MARKUP}")
    await press_and_agree(page, "New token", "Replace it")
    contest.tokens[MARKUP] = await page.locator("#tokens .token").inner_text()
    await contest.play(MARKUP, TRIM)

    await press(page, f"Manage {MARKUP}")
    await page.get_by_label("Reason to disqualify").fill(MARKUP)
    await press_and_agree(page, "Disqualify", "Disqualify")
    await expect(rows(page, "Entrants").first).to_contain_text(f"Disqualified{MARKUP}")
    await expect(page.get_by_role("button", name=f"Manage {MARKUP}")).to_be_focused()
    await expect(page.locator("#injected")).to_have_count(0)

    await press(page, f"Manage {MARKUP}")
    await press(page, "Reinstate")
    await press(page, "Manage Bo")
    await press_and_agree(page, "Erase the name", "Erase it")
    await expect(rows(page, "Entrants")).to_contain_text(["Playing", "Anonymous"])


async def test_round_that_ends_while_the_question_is_open_does_not_take_the_next_with_it(page, server):
    contest = Contest(server, rounds=2).invite("Ada").start()
    await sign_in(page, server, f"{contest.path}/host")
    await press(page, "Close the round")
    contest.host("close-round")
    await expect(page.locator("#phase")).to_have_text("Round 2 of 2")
    await press(page, "Close it")
    await expect(page.get_by_text("The round in play is 2, not 1.")).to_be_visible()
    assert details(contest)["phase"] == "open"


async def test_failed_request_keeps_what_was_typed_and_a_slow_one_is_sent_once(page, server):
    contest = Contest(server)
    await sign_in(page, server, f"{contest.path}/host")
    await page.get_by_label("Or one name").fill("Ada")
    await page.route("**/entrants", lambda route: route.abort(), times=1)
    await press(page, "Invite")
    await expect(page.locator("#invite .refusal")).to_contain_text("The server did not answer.")
    assert await page.evaluate(WOULD_ASK_BEFORE_LEAVING)

    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.post_data))
    async with held_back(page, "**/entrants"):
        for _ in range(2):
            await page.get_by_label("Or one name").press("Enter")
    await expect(page.locator("#tokens")).to_contain_text("The token of Ada")
    assert list(map(json.loads, sent)) == [{"name": "Ada"}]


async def test_correction_is_previewed_as_typed_and_an_edit_takes_the_preview_away(page, server):
    contest = Contest(server, rows=20).invite("Ada").start()
    await contest.play("Ada", TRIM, SUBMIT)
    await sign_in(page, server, f"{contest.path}/host?tab=results")
    await page.locator("[name=place]").select_option("Round 1, drop 1")
    await page.get_by_label("Ruling", exact=False).first.select_option("Correct its truth")
    for label, text in {"Row id": "0", "Right value": "Ada Lovelace", "Reason, for": "A slip"}.items():
        await page.get_by_label(label).fill(text)
    await page.get_by_label("Column", exact=True).fill("name")
    async with page.expect_response("**/preview") as preview:
        await press(page, "Preview")
    response = await preview.value
    assert response.request.post_data_json["cells"] == [[0, "name", "Ada Lovelace"]]
    (after,) = (await response.json())["after"]["standings"]
    await expect(rows(page, "Changes")).to_contain_text([f"{after['score']:.1%}"])
    await check(page)

    await page.get_by_label("Right value").fill("Someone else")
    await expect(page.get_by_role("button", name="Apply")).to_be_hidden()


async def test_hosted_round_is_built_and_its_queue_and_a_failed_runs_output_are_shown(page, server):
    await sign_in(page, server, "/host?tab=new")
    await page.get_by_label("Name", exact=True).fill("Programs")
    await page.locator(".round [name=task]").select_option("customer_contacts")
    await page.get_by_label("Drops").fill("1")
    await page.get_by_label("Hosted").check()
    await page.get_by_label("Seconds for a run").fill("45")
    await press(page, "Create tournament")
    await press(page, "Runs")
    contest = Contest.existing(server, page.url.split("/")[-2]).invite("Ada", "Bo")
    handed_in = {"archive": base64.b64encode(archive_of("Ada")).decode()}
    post(server, f"{contest.path}/program", handed_in, contest.tokens["Ada"])
    contest.start()

    await page.get_by_label("Runner's name").fill("lab")
    await press(page, "Make a token")
    runner = await page.locator("#tokens .token").inner_text()
    await expect(rows(page, "Programs")).to_contain_text(["1 queued", "BoNone"])
    run = post(server, "/runs/take", {"name": "lab"}, runner)["run"]
    assert run["seconds"] == 45
    record = {"program": hash_of("Ada"), "seconds": 2, "memory_mib": 30, "failure": "crash"}
    post(server, "/runs/report", {"id": run["id"], "record": record, "output": MARKUP}, runner)
    await page.get_by_role("button", name="1 failed").click()
    await expect(page.locator("#run-list pre")).to_have_text(MARKUP)
    await check(page)
    await press(page, "Close")

    await press_and_agree(page, "Revoke", "Revoke it")
    await expect(page.locator("#revoke-runner")).to_be_hidden()
    assert post(server, "/runs/take", {"name": "lab"}, runner)["code"] == "UNAUTHORIZED"


async def test_start_is_scheduled_in_the_browsers_zone_and_the_code_is_replaced_and_withdrawn(
    browser, server
):
    contest = Contest(server, join_code=True)
    async with await browser.new_page(timezone_id="Asia/Tokyo") as page:
        await sign_in(page, server, f"{contest.path}/host")
        await page.get_by_label("Or start at (Asia/Tokyo)").fill("2100-01-01T09:00")
        await press(page, "Schedule")
        await expect(page.locator("#phase")).to_contain_text("Starts")
        assert details(contest)["starts_at"] == 4_102_444_800

        await press_and_agree(page, "New code", "Replace it")
        await expect(page.locator("#code")).not_to_be_empty()
        contest.host("join", name="Ada", code=await page.locator("#code").inner_text())
        await press_and_agree(page, "Withdraw", "Withdraw it")
        await expect(page.get_by_text("No code works at present.")).to_be_visible()

        await press(page, "Settings")
        await press_and_agree(page, "Cancel the tournament", "End it for good")
        await expect(page.locator("#clock")).to_have_text("Cancelled")
