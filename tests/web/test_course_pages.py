"""What a course shows its students: warm-ups, the rules, announcements and the series."""

import pytest
from playwright.async_api import expect

from tests.web.board import cell, shares
from tests.web.console import press, rows
from tests.web.contest import DEDUPLICATE, PROJECTOR, SUBMIT, TRIM, Contest
from tests.web.network import refused
from tests.web.test_accessibility import check
from tests.web.test_pages import MARKUP

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]


def leaderboard(page, column):
    return page.locator(f"#leaderboard tbody .{column}")


async def test_leaderboard_follows_a_warm_up_and_gives_way_to_the_standings(page, server):
    contest = Contest(server, rows=40, warmup={}).invite("Ada", "Bo").start()
    await page.goto(contest.board)
    await expect(leaderboard(page, "checks")).to_have_text(["0", "0"])
    await contest.play("Bo", SUBMIT)
    best = (await contest.play("Bo", TRIM, DEDUPLICATE, SUBMIT, again=True))["grade"]["score"]
    await expect(leaderboard(page, "entrant")).to_have_text(["Bo", "Ada"])
    await expect(leaderboard(page, "checks")).to_have_text(["2", "0"])
    await expect(leaderboard(page, "score").first).to_have_text(f"{best:.1%}")

    await press(page, "Standings")
    assert await shares(cell(page, "Bo", "checks")) == [0]
    await page.goto(contest.board)
    contest.host("close-round")
    await expect(page.locator("#leaderboard")).to_be_hidden()
    contest.host("close-round")
    await expect(page.locator("#coverage")).to_have_text("2 entrants · 1 of 1 drop scored")

    await press(page, "Warm-up")
    await page.reload()
    await page.get_by_role("button", name="This is me: Bo").click()
    await expect(page.locator("#leaderboard .mine .score")).to_have_text(f"{best:.1%}")


async def test_entrant_sees_its_own_attempts_and_what_the_quota_leaves(page, server):
    contest = Contest(server, rows=40, warmup={"attempts": 5, "attempts_per_day": 2}).invite("Ada").start()
    first = (await contest.play("Ada", DEDUPLICATE, SUBMIT))["grade"]["score"]
    await page.goto(contest.board)
    await page.get_by_label("Your token").fill("guess")
    await press(page, "Show")
    await expect(page.locator("#attempts-refusal")).to_contain_text("token")
    await page.get_by_label("Your token").fill(contest.tokens["Ada"])
    await press(page, "Show")
    await expect(rows(page, "Your drops").locator("td")).to_have_text([f"{first:.1%}", "1 of 5", "Now"])
    await expect(page.locator("#leaderboard .mine .entrant")).to_have_text("Ada")

    await contest.play("Ada", TRIM, again=True)
    await expect(rows(page, "Your attempts")).to_contain_text(["2In play", f"1{first:.1%}"])
    await expect(rows(page, "Your drops")).to_contain_text(["2 of 5From "])
    assert contest.tokens["Ada"] not in page.url
    await check(page)
    await press(page, "Forget the token")
    await expect(page.locator("#own")).to_be_hidden()


async def test_board_gives_the_command_for_the_kind_of_round(page, server):
    contest = Contest(server, rows=20, rounds=0, warmup={"hand_in": True}).start()
    await page.goto(contest.board)
    await page.get_by_text("How to join").click()
    commands = ["arena play --agent rules", f"arena submit my-agent --url {server.url}"]
    await expect(page.locator("#join pre")).to_contain_text(commands)
    await expect(page.locator("#join pre")).to_have_count(2)


async def test_rules_are_markdown_and_announcements_arrive_live_as_text(page, server):
    contest = Contest(server, description=f"Work **alone**. {MARKUP} [Run](javascript:alert(1))")
    contest.host("announcements", text="Welcome.")
    await page.goto(contest.board)
    await expect(page.locator("#description strong")).to_have_text("alone")
    await expect(page.locator("#latest p")).to_have_text("Welcome.")
    contest.host("announcements", text=MARKUP)
    await expect(page.locator("#latest p")).to_have_text(MARKUP)
    await page.get_by_text("1 earlier announcement").click()
    await expect(page.locator("#earlier p")).to_have_text("Welcome.")
    await expect(page.locator("#injected, #description :is(a, img)")).to_have_count(0)


async def test_projector_fits_a_warm_up_and_an_announcement_on_the_screen(page, server):
    contest = Contest(server, rows=20, warmup={}).enrol([f"Team {n}" for n in range(60)]).start()
    await page.set_viewport_size(PROJECTOR)
    await page.goto(f"{contest.board}?projector=1")
    await expect(page.locator("#page-number")).to_contain_text("Page 1 of")
    contest.host("announcements", text="Read this. " * 180)
    await expect(page.locator("#latest")).to_be_in_viewport(ratio=1)
    await expect(page.locator("#leaderboard tbody tr").last).to_be_in_viewport(ratio=1)


async def test_replay_offers_each_attempt_at_a_warm_up(page, server):
    contest = Contest(server, rows=20, rounds=0, warmup={}).invite("Ada").start()
    await contest.play("Ada", SUBMIT)
    await contest.play("Ada", TRIM, DEDUPLICATE, SUBMIT, again=True)
    contest.host("close-round")
    await page.goto(contest.board)
    await expect(page.get_by_role("link", name="Replays")).to_be_visible()
    await page.goto(contest.replay(attempt=9))
    await expect(page.locator("#notice")).to_have_text("There is no attempt 9 by Ada. This is the last.")
    await expect(page.locator("#position")).to_have_text("Step 0 of 3")
    await page.locator("#attempt").select_option("1 of 2")
    await expect(page.locator("#position")).to_have_text("Step 0 of 1")


async def test_series_adds_up_its_weeks_and_drops_the_worst_when_asked(page, server):
    weeks = [Contest(server, name, rows=40, series="pages") for name in ("Week 1", MARKUP)]
    weeks[0].invite("Ada", MARKUP)
    scores = []
    for week, actions in zip(weeks, ([DEDUPLICATE], [TRIM, DEDUPLICATE]), strict=True):
        week.tokens = weeks[0].tokens
        await week.start().play("Ada", *actions, SUBMIT)
        week.host("close-round")
        scores.append(100 * week.standings()[0]["score"])
    total = rows(page, "Entrants").first.locator("b")

    await page.goto(weeks[0].board)
    await page.get_by_role("link", name="Series pages").click()
    await expect(total).to_have_text(f"{sum(scores):.1f}")
    await page.get_by_label("Drop each entrant's worst").select_option("1 result")
    await page.reload()
    await expect(total).to_have_text(f"{max(scores):.1f}")
    await expect(page.locator("#standings s").first).to_have_text(f"{min(scores):.1f} dropped")
    await expect(page.locator("#injected")).to_have_count(0)
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download as CSV").click()
    assert (await download.value).url.endswith("/series/pages/standings.csv?drop_worst=1")

    async with refused(page, "**/standings?*", "Not now."):
        await page.reload()
        await expect(page.locator("#notice")).to_contain_text("Not now. Trying again")
    await expect(total).to_have_text(f"{max(scores):.1f}")
