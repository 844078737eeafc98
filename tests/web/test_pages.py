import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.web.board import cell, column, shares
from tests.web.contest import DEDUPLICATE, SUBMIT, TRIM, Contest

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

MARKUP = '"><img src=x onerror=alert(1)><b id=injected>&amp;'


async def test_board_follows_a_tournament_from_empty_to_final(page, server):
    contest = Contest(server, rounds=2, drops=2)
    await page.goto(contest.board)
    await expect(page.get_by_text("No entrants yet.")).to_be_visible()
    await expect(page.locator("#join")).to_contain_text(f"--url {server.url} --tournament {contest.id}")

    contest.invite("idle", "tidy").start()
    await expect(page.locator("#phase")).to_have_text("Round 1 of 2")
    seen = await contest.play("tidy", TRIM, DEDUPLICATE)
    await expect(column(page, "progress")).to_have_text(["Not started", "0/2 done · step 2"])
    assert seen["check_score"] > 0
    over_both_drops_and_now = [seen["check_score"] / 2, seen["check_score"]]
    assert await shares(cell(page, "tidy", "checks")) == pytest.approx(over_both_drops_and_now, abs=0.01)
    await expect(cell(page, "tidy", "score")).to_be_hidden()

    for name in ("tidy", "tidy", "idle", "idle"):
        await contest.play(name, SUBMIT)
    await expect(page.locator("#phase")).to_have_text("Round 2 of 2")
    await expect(column(page, "entrant")).to_have_text(["tidy", "idle"])
    await expect(column(page, "progress")).to_have_text(["Not started", "Not started"])
    await expect(page.locator("#certainty")).to_have_text("Provisional")

    for name in ("tidy", "tidy", "idle", "idle"):
        await contest.play(name, DEDUPLICATE, SUBMIT)
    await expect(page.locator("#certainty")).to_have_text("Final")
    await expect(page.locator("#clock")).to_have_text("Finished")
    await expect(column(page, "progress")).to_have_text(["4 of 4 played", "4 of 4 played"])


async def test_board_shows_the_figures_that_the_server_gives(page, server):
    contest = Contest(server, drops=3).invite("idle", "absent-minded", "tidy").start()
    for _ in range(3):
        await contest.play("tidy", TRIM, DEDUPLICATE, SUBMIT)
        await contest.play("idle", SUBMIT)
        await contest.play("absent-minded", SUBMIT)
    await page.goto(contest.board)
    await expect(page.locator("#certainty")).to_have_text("Final")

    rows = contest.standings()
    await expect(column(page, "place .figure")).to_have_text(["1", "2", "2"])
    ranges = [row["rank_range"] for row in rows]
    notes = ["clear" if a == b else f"{a}–{b}" for a, b in ranges]
    await expect(column(page, "place small")).to_have_text([] if set(notes) == {"1–3"} else notes)
    await expect(page.locator("#heat tbody th")).to_have_text([row["name"] for row in rows])
    await expect(page.locator("#race .trace")).to_have_count(3)
    assert await shares(column(page, "score")) == pytest.approx([row["score"] for row in rows], abs=0.001)
    ends = [end for row in rows for end in row["interval"]]
    assert await shares(column(page, "interval")) == pytest.approx(ends, abs=0.001)
    scores = [score for row in rows for score in row["scores"]]
    assert await shares(page.locator("#heat tbody td")) == pytest.approx(scores, abs=0.01)


async def test_markup_in_a_name_stays_text_on_both_pages(page, server):
    contest = Contest(server, MARKUP).invite(MARKUP).start()
    await contest.play(MARKUP, SUBMIT)
    await page.goto(server.url)
    link = page.locator(f"#tournament-{contest.id}")
    await expect(link.locator("h3")).to_have_text(MARKUP)
    await expect(page.locator("#injected")).to_have_count(0)

    await link.click()
    for place in ("h1", "#standings-rows th", "#race bdi", "#heat tbody th"):
        await expect(page.locator(place)).to_have_text(MARKUP)
    await expect(page.locator("#injected, [style]")).to_have_count(0)


async def test_clock_goes_by_the_server_when_the_spectators_is_wrong(page, server):
    contest = Contest(server, duration_s=2 * 86_400 + 3.5 * 3600).invite("idle").start()
    await page.clock.set_system_time("2001-01-01T00:00:00Z")
    await page.goto(contest.board)
    clock = page.locator("#clock")
    await expect(clock).to_have_text(re.compile(r"^2d 3:\d\d:\d\d$"))
    await page.clock.set_system_time("2001-01-02T01:00:00Z")
    await expect(clock).to_have_text(re.compile(r"^1d 2:\d\d:\d\d$"))


async def test_board_catches_up_by_itself_after_a_restart(page, start_server):
    server = await asyncio.to_thread(start_server)
    contest = Contest(server).invite("tidy").start()
    dialled = []
    page.on("websocket", lambda socket: dialled.append(socket.url))
    await page.goto(contest.board)
    await contest.play("tidy", TRIM)
    await expect(column(page, "progress")).to_have_text("0/1 done · step 1")

    await asyncio.to_thread(server.stop)
    await expect(page.get_by_role("status")).to_contain_text("Reconnecting")
    await expect(column(page, "progress")).to_have_text("0/1 done · step 1")

    await asyncio.to_thread(server.start)
    await contest.play("tidy", SUBMIT)
    await expect(page.locator("#certainty")).to_have_text("Final")
    await expect(page.get_by_role("status")).to_be_empty()
    assert "since" not in dialled[0]
    assert re.search(r"\?since=.+", dialled[-1])


async def test_quiet_feed_is_dialled_again_and_loses_nothing(page, server):
    contest = Contest(server).invite("early")
    await page.clock.install()
    await page.goto(contest.board)
    await expect(column(page, "entrant")).to_have_text(["early"])
    async with page.expect_websocket(lambda socket: "since=" in socket.url):
        await page.clock.fast_forward(60_000)
    contest.invite("late")
    await expect(column(page, "entrant")).to_have_text(["early", "late"])


async def test_unknown_tournament_is_called_missing(page, server):
    await page.goto(f"{server.url}/tournaments/nothing/board")
    await expect(page.get_by_role("status")).to_have_text("There is no such tournament on this server.")
    await expect(page.locator("#board")).to_be_hidden()


async def test_two_hundred_long_names_fit_a_phone_and_a_projector(page, server):
    names = [f"{number:03}{'W' * 97}" for number in range(200)]
    contest = Contest(server, "W" * 100, drops=3, duration_s=0.2).invite(*names).start()
    await page.goto(contest.board)
    await expect(page.locator("#heat tbody td")).to_have_count(300)
    await expect(page.locator(".pager")).to_contain_text("Rows 1–100 of 200")
    for width in (320, 768, 1920):
        await page.set_viewport_size({"width": width, "height": 1080})
        assert await page.locator("html").evaluate("root => root.scrollWidth") <= width


async def test_front_page_moves_a_tournament_from_coming_to_live_to_finished(page, server):
    contest = Contest(server).invite("idle")
    await page.clock.install()
    await page.goto(server.url)

    async def listed_under(heading):
        await page.clock.fast_forward(3_000)
        return page.get_by_role("region", name=heading).locator(f"#tournament-{contest.id}")

    await expect(await listed_under("Coming")).to_contain_text("1 entrant · 1 round · 1 drop")
    contest.start()
    await expect(await listed_under("Live")).to_contain_text("Round 1 of 1")
    await contest.play("idle", SUBMIT)
    await expect(await listed_under("Finished")).to_be_visible()
