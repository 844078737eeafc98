"""What the host does, as spectators see it."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from tests.web.board import cell, column, shares
from tests.web.contest import SUBMIT, TRIM, Contest

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

CASE = {"op": "standardize", "column": "name", "method": "name"}


async def test_clock_follows_a_schedule_a_pause_an_extension_and_a_cancellation(page, server):
    contest = Contest(server, starts_at=(datetime.now(UTC) + timedelta(hours=5.5)).isoformat()).invite("idle")
    await page.goto(contest.board)
    clock = page.locator("#clock")
    await expect(clock).to_have_text(re.compile(r"^5:\d\d:\d\d$"))
    contest.start().host("pause")
    await expect(page.locator("#phase")).to_have_text("Paused in round 1 of 1")
    contest.host("extend", seconds=7200)
    await expect(clock).to_have_text(re.compile(r"^2:\d\d:\d\d$"))
    contest.host("resume")
    await expect(page.locator("#phase")).to_have_text("Round 1 of 1")
    contest.host("cancel")
    await expect(clock).to_have_text("Cancelled")
    await page.goto(server.url)
    await expect(page.locator(f"#tournament-{contest.id} .stage")).to_have_text("Cancelled")


async def test_check_scores_order_equal_ranks_live_and_a_late_entrant_gets_a_full_row(page, server):
    contest = Contest(server, rounds=2).invite("a", "b", "tidy").start()
    await contest.play("tidy", TRIM, CASE)
    contest.host("close-round")
    await page.goto(contest.board)
    await expect(column(page, "entrant")).to_have_text(["tidy", "a", "b"])

    contest.invite("late")
    await expect(cell(page, "late", "score")).to_have_text("0.0%")
    await expect(page.locator("#heat tbody tr")).to_have_count(4)
    await contest.play("late", TRIM, CASE)
    await expect(cell(page, "late", "progress")).to_contain_text("step 2")
    await page.get_by_role("button", name="Sort again").click()
    await expect(column(page, "entrant")).to_have_text(["tidy", "late", "a", "b"])
    expected = [row["check_score"] for row in contest.standings()]
    assert await shares(column(page, "checks .figure")) == pytest.approx(expected, abs=0.01)

    contest.host("disqualify", name="late")
    await expect(page.locator("#rulings")).to_have_text("Disqualified: late")
    await page.reload()
    await expect(column(page, "entrant")).to_have_text(["tidy", "a", "b"])
    contest.host("reinstate", name="late")
    await expect(cell(page, "late", "progress")).to_contain_text("step 2")


async def test_frozen_finale_is_revealed_and_then_amended(page, server):
    contest = Contest(server, drops=7, frozen_rounds=1).invite("idle", "tidy").start()
    await page.goto(contest.board)
    for _ in range(7):
        await contest.play("tidy", TRIM, CASE, SUBMIT)
    contest.host("close-round")
    await expect(page.locator("#clock")).to_have_text("Frozen")
    await expect(cell(page, "tidy", "score")).to_be_hidden()

    contest.host("reveal")
    await expect(page.locator("#certainty")).to_have_text("Final")
    await page.get_by_role("button", name="Head to head").click()
    lead = contest.standings()[0]["score"]
    await expect(page.locator("#pairs tbody td")).to_have_text(
        ["", re.compile(r"^▲\+"), re.compile("^▼−"), ""]
    )
    assert await shares(page.locator("#pairs tbody td")) == pytest.approx([lead, lead], abs=0.006)

    contest.host("amendments", kind="void_drop", round=1, drop=2, reason="<b>Leaked</b>")
    await expect(page.locator("#rulings")).to_have_text("Round 1, drop 2 is void: <b>Leaked</b>")
    await expect(page.locator("#pairs tbody td").nth(1)).to_have_attribute("title", re.compile("won 6 and"))
    await page.get_by_role("button", name="Drop by drop").click()
    await expect(page.locator("#heat thead tr").last.locator("th")).to_have_text(list("134567"))


async def test_entrant_joins_by_code_and_keeps_its_token_in_view_after_the_start(page, server):
    contest = Contest(server, join_code=True)
    await page.goto(contest.board)
    await page.get_by_label("Your name").fill("Ada")
    for code in ("wrong", contest.join_code):
        await page.get_by_label("Join code").fill(code)
        await page.get_by_role("button", name="Join").click()
        await expect(page.locator("#join")).to_contain_text(
            "not the join code" if code == "wrong" else "joined"
        )
    contest.start()
    await expect(page.locator("#phase")).to_have_text("Round 1 of 1")
    contest.tokens["Ada"] = await page.locator("#join .token").inner_text()
    await expect(page.locator("#join")).to_be_visible()
    assert (await contest.play("Ada", SUBMIT))["round"] == 1


async def test_front_page_joins_the_tournament_that_is_picked(page, server):
    contest, _ = Contest(server, "Older", join_code=True), Contest(server, "Newer", join_code=True)
    await page.goto(server.url)
    await page.get_by_role("combobox", name="Tournament").select_option(contest.id)
    await page.get_by_label("Your name").fill("Ada")
    await page.get_by_label("Join code").fill(contest.join_code)
    await page.keyboard.press("Enter")
    await expect(page.locator("#joining")).to_contain_text(f"--tournament {contest.id} --token entrant_")


async def test_projector_pages_through_every_entrant_and_starts_again(page, server):
    contest = Contest(server)
    contest.host("roster", names=[f"team {number:02}" for number in range(30)])
    await page.set_viewport_size({"width": 1920, "height": 1080})
    await page.emulate_media(reduced_motion="reduce")
    await page.clock.install()
    await page.goto(f"{contest.start().board}?projector=1")
    indicator = page.locator("#page-number")
    await expect(indicator).to_contain_text("Page 1 of")
    last = int((await indicator.inner_text()).split()[-1])
    pages = []
    for number in [*range(1, last + 1), 1]:
        await expect(indicator).to_have_text(f"Page {number} of {last}")
        pages.append(await column(page, "entrant").all_text_contents())
        await expect(page.locator("#standings-rows tr").last).to_be_in_viewport(ratio=1)
        await page.clock.fast_forward(10_000)
    assert len(pages[0]) < 30
    assert [name for each in pages[:-1] for name in each] == [f"team {number:02}" for number in range(30)]
    assert pages[-1] == pages[0]


async def test_newcomer_to_a_large_tournament_gets_a_full_row(page, server):
    contest = Contest(server, rounds=2)
    contest.host("roster", names=[str(number) for number in range(201)])
    contest.start().host("close-round")
    await page.clock.install()
    await page.goto(contest.board)
    await expect(page.locator("#coverage")).to_contain_text("201 entrants")
    await page.get_by_label("Search for an entrant").fill("late")
    contest.invite("late")
    await expect(page.locator("#coverage")).to_contain_text("202 entrants")
    await page.clock.fast_forward(2_000)
    await expect(cell(page, "late", "score")).to_have_text("0.0%")
