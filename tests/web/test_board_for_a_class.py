"""The scoreboard with a class on it, or with 3,000."""

import asyncio
import os
import re
import signal

import pytest
from playwright.async_api import expect

from tests.web.board import cell, column
from tests.web.contest import DEDUPLICATE, PHONE, PROJECTOR, SUBMIT, TRIM, Contest

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

CLASS = [f"Data Science Section {section} - Team {team:02}" for section in "ABCDE" for team in range(1, 13)]
SECTION_B = CLASS[12:24]
# The names of which some part is cut off, by their own box or by one that holds them.
CUT_NAMES = """names => names.filter((name) => {
    const range = document.createRange();
    range.selectNodeContents(name);
    const holder = name.closest("th, li, h1, h3").getBoundingClientRect();
    const text = range.getBoundingClientRect();
    return text.right > Math.min(holder.right, innerWidth) + 1;
}).map((name) => name.textContent)"""


@pytest.fixture(scope="module")
def finished_class(server):
    contest = Contest(server, drops=2).enrol(CLASS).start()
    contest.host("close-round")
    return contest


@pytest.mark.parametrize("screen", [PHONE, PROJECTOR])
async def test_like_names_stay_distinguishable_in_the_standings_and_in_every_chart(page, server, screen):
    title = "Data Science 101, Autumn Term, Cleaning Contest of Section B - Week 3"
    contest = Contest(server, title).enrol(SECTION_B).start()
    contest.host("close-round")
    await page.set_viewport_size(screen)
    await page.goto(contest.board)
    await expect(column(page, "entrant")).to_have_text(SECTION_B)
    endings = [re.compile(f"Team {team:02}$") for team in range(1, 13)]
    await expect(page.locator("#heat tbody th")).to_have_text(endings)
    await expect(page.locator("#legend li")).to_have_text(endings[:6])
    await page.get_by_role("button", name="Head to head").click()
    await expect(page.locator("#pairs tbody th")).to_have_text(endings[1:])
    assert await page.locator(".name:visible").evaluate_all(CUT_NAMES) == []

    await page.goto(server.url)
    name = page.locator(f"#tournament-{contest.id} .name")
    await expect(name).to_have_text(title)
    assert await name.evaluate_all(CUT_NAMES) == []


async def test_short_names_keep_what_differs_wherever_it_stands(page, server):
    await page.goto(server.url)
    shorten = """async (names) => [...(await import("/static/name.js")).shortNames(names, 18).values()]"""
    in_the_middle = [f"The Data Team {team} of the Autumn Class" for team in ("01", "02")]
    same_words = [
        "Autumn Class of Data Science",
        "Data Science of Autumn Class",
        "W" * 30 + "1",
        "W" * 30 + "2",
    ]
    for names in (CLASS, in_the_middle, same_words):
        assert len(set(await page.evaluate(shorten, names))) == len(names)
    for names in (CLASS, in_the_middle):
        assert max(map(len, await page.evaluate(shorten, names))) <= 18


async def test_among_three_thousand_a_search_finds_me_and_my_row_stays_in_view(page, server):
    contest = Contest(server).enrol([*(f"Entrant {number:04}" for number in range(2999)), "Zoë"]).start()
    await page.goto(contest.board)
    await expect(page.locator(".pager")).to_contain_text("Rows 1–100 of 3,000")
    await page.get_by_label("Search for an entrant").fill("zoe")
    await page.reload()
    await expect(column(page, "entrant")).to_have_text(["Zoë"])
    await page.get_by_role("button", name="This is me: Zoë").click()

    await page.goto(contest.board)
    await expect(page.locator("#standings-rows tr").first).to_have_class("mine")
    await page.get_by_role("button", name="Find me").click()
    await expect(page.locator(".pager")).to_contain_text("Rows 2,901–3,000 of 3,000")
    await expect(cell(page, "Zoë", "entrant")).to_be_in_viewport()
    contest.host("cancel")


async def test_rows_keep_their_places_and_the_focus_until_the_reader_sorts_them_as_the_server_does(
    page, server
):
    names = ["Zed", "ada", "Émile", "Ａ", "𝒳", "10", "9"]
    contest = Contest(server).enrol(names).start()
    await contest.play("Émile", TRIM)
    await page.clock.install()
    await page.goto(contest.board)
    before = [row["name"] for row in contest.standings()]
    await expect(column(page, "entrant")).to_have_text(before)
    star = page.get_by_role("button", name="This is me: Zed")
    await star.focus()
    await contest.play("Émile", {"op": "undo"})
    await contest.play("ada", TRIM, DEDUPLICATE)
    await expect(cell(page, "ada", "progress")).to_contain_text("step 2")
    await page.clock.fast_forward(120_000)
    await expect(column(page, "entrant")).to_have_text(before)

    await page.get_by_role("button", name="Sort again").dispatch_event("click")
    await expect(column(page, "entrant")).to_have_text([row["name"] for row in contest.standings()])
    await expect(column(page, "entrant").first).to_have_text("ada")
    await expect(star).to_be_focused()


async def test_board_that_is_not_a_projector_never_turns_a_page(page, finished_class):
    await page.set_viewport_size(PROJECTOR)
    await page.clock.install()
    await page.goto(finished_class.board)
    row = cell(page, CLASS[40], "entrant")
    await row.scroll_into_view_if_needed()
    await expect(page.locator("#certainty")).to_have_text("Final")
    before = await row.bounding_box()
    for _ in range(4):
        await page.clock.fast_forward(20_000)
    assert await row.bounding_box() == pytest.approx(before, abs=1)
    await expect(page.locator("#heat")).to_be_visible()


async def test_at_the_reveal_the_projector_turns_to_the_winner_and_stays(page, server):
    contest = Contest(server, frozen_rounds=1).enrol(CLASS).start()
    await contest.play(CLASS[-1], TRIM, DEDUPLICATE, SUBMIT)
    contest.host("close-round")
    await page.set_viewport_size(PROJECTOR)
    await page.clock.install()
    await page.goto(f"{contest.board}?projector=1")
    await expect(page.locator("#clock")).to_have_text("Frozen")
    await page.clock.fast_forward(10_000)
    await expect(page.locator("#page-number")).not_to_contain_text("Page 1 of")

    contest.host("reveal")
    await expect(page.locator(".leader .entrant")).to_have_text(CLASS[-1])
    await page.clock.fast_forward(11_000)
    await expect(page.locator("#page-number")).to_contain_text("Page 1 of")
    for last_row in ("#standings-rows tr", "#heat tbody tr"):
        await expect(page.locator(last_row).last).to_be_in_viewport(ratio=0.99)


async def test_head_to_head_of_a_class_sets_one_entrant_against_all_the_others(page, finished_class):
    await page.set_viewport_size(PHONE)
    await page.goto(f"{finished_class.board}?tab=pairs")
    await page.get_by_role("combobox", name="Compare").select_option(CLASS[30])
    await page.reload()
    await expect(page.locator("#pairs tbody tr")).to_have_count(59)
    await expect(page.locator("#pairs").get_by_title(CLASS[30], exact=True)).to_have_count(0)
    assert await page.locator("#pairs").evaluate("box => box.scrollWidth <= box.clientWidth")


async def test_when_every_place_is_open_to_all_the_board_says_so_once(page, finished_class):
    await page.goto(finished_class.board)
    await expect(page.get_by_text("Too few drops to tell")).to_be_visible()
    assert {tuple(row["rank_range"]) for row in finished_class.standings()} == {(1, 60)}
    await expect(column(page, "place small")).to_have_count(0)


async def test_hung_server_is_noticed_in_ten_seconds_and_the_clock_stands_until_it_is_back(
    page, start_server
):
    server = await asyncio.to_thread(start_server)
    contest = Contest(server).invite("idle").start()
    await page.clock.install()
    await page.goto(contest.board)
    clock = page.locator("#clock")
    await expect(clock).to_have_text(re.compile(r"^(10|9):\d\d$"))

    os.kill(server.process.pid, signal.SIGSTOP)
    try:
        await page.clock.pause_at(await page.evaluate("() => Date.now() / 1000 + 1"))
        async with page.expect_request("**/health"):
            await page.clock.run_for(4_000)
        await page.clock.run_for(5_000)
        await expect(page.get_by_role("status")).to_contain_text("Connection lost")
        standing_at = await clock.inner_text()
        await page.clock.fast_forward(700_000)
        await page.clock.run_for(500)
        await expect(clock).to_have_text(standing_at)
        await expect(clock).to_have_class("muted")
    finally:
        os.kill(server.process.pid, signal.SIGCONT)
    await page.clock.resume()
    await expect(page.get_by_role("status")).to_be_empty()


async def test_pause_is_seen_on_a_scrolled_phone(page, server):
    contest = Contest(server).enrol(CLASS).start()
    await page.set_viewport_size(PHONE)
    await page.goto(contest.board)
    await cell(page, CLASS[-1], "entrant").scroll_into_view_if_needed()
    contest.host("pause")
    await expect(page.get_by_role("status")).to_contain_text("paused")
    await expect(page.get_by_role("status")).to_be_in_viewport(ratio=1)


async def test_board_whose_only_entrant_is_disqualified_does_not_say_that_there_is_none_yet(page, server):
    contest = Contest(server).invite("cheat")
    contest.host("disqualify", name="cheat")
    await page.goto(contest.board)
    await expect(page.locator("#standings-box .empty")).to_have_text("Every entrant has been disqualified.")
