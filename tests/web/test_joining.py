"""Joining by code: nobody loses a token or an attempt."""

import re

import pytest
from playwright.async_api import expect

from tests.web.contest import PHONE, SUBMIT, Contest

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]


async def join(page, contest, name="Ada"):
    await page.get_by_label("Your name").fill(name)
    await page.get_by_label("Join code").fill(contest.join_code)
    await page.get_by_role("button", name="Join").click()


async def open_front_page(page, contest):
    Contest(contest.server, "Another", join_code=True)
    await page.clock.install()
    await page.goto(contest.server.url)
    await page.get_by_role("combobox", name="Tournament").select_option(contest.id)


async def test_only_the_command_for_ones_own_agent_has_the_token_and_it_comes_with_a_warning(page, server):
    contest = Contest(server, join_code=True)
    await page.goto(contest.board)
    await join(page, contest)
    token = await page.locator(".token").inner_text()
    entering = f"--tournament {contest.id} --token {token}"
    await expect(page.locator(".entry pre")).to_have_text(
        [
            f"arena play --agent rules --url {server.url} --task customer_contacts@1",
            f"arena play --agent my_agent.py:agent --url {server.url} {entering}",
        ]
    )
    await expect(page.locator(".entry .warning")).to_contain_text("Each drop is played once")


async def test_token_outlives_a_link_going_back_and_a_reload_and_can_be_copied_and_downloaded(page, server):
    contest = Contest(server, "Week 3", join_code=True)
    await page.context.grant_permissions(["clipboard-read"])
    await page.goto(contest.board)
    await join(page, contest)
    token = await page.locator(".token").inner_text()
    for leave in (page.get_by_role("link", name="Clean Arena").click, page.go_back, page.reload):
        await leave()
        await expect(page.locator(".entry")).to_contain_text(
            f"joined Week 3 as Ada. Your token is a secret:{token}"
        )

    await page.get_by_role("button", name="Copy the token").click()
    assert await page.evaluate("() => navigator.clipboard.readText()") == token
    async with page.expect_download() as download:
        await page.get_by_role("button", name="Download").click()
    saved = (await (await download.value).path()).read_text()
    assert saved.startswith(f"Tournament: Week 3\nEntrant: Ada\nToken: {token}\n")

    await page.get_by_role("button", name="Projector mode").click()
    await expect(page.locator(".token")).to_be_hidden()


async def test_joining_again_shows_the_same_token_and_removing_it_asks_first(page, server):
    contest = Contest(server, join_code=True)
    await open_front_page(page, contest)
    await join(page, contest)
    token = await page.locator(".token").inner_text()
    await join(page, contest)
    await expect(page.get_by_label("Your name")).to_be_empty()
    await expect(page.locator(".token")).to_have_text([token])

    for choice, left in (("Cancel", [token]), ("Remove it", [])):
        await page.get_by_role("button", name="Remove").click()
        await page.get_by_role("alertdialog").get_by_role("button", name=choice).click()
        await expect(page.locator(".token")).to_have_text(left)


async def test_join_whose_reply_was_lost_is_retried_even_after_a_reload_and_the_start(page, server):
    async def lose_the_reply(route):
        await route.fetch()
        await route.abort()

    contest = Contest(server, join_code=True)
    await page.goto(contest.board)
    await page.route("**/join", lose_the_reply, times=1)
    await join(page, contest)
    await expect(page.locator("#join")).to_contain_text("The server did not answer.")
    contest.start()
    await page.reload()
    await page.locator("#join").get_by_role("button", name="Try again").click()
    contest.tokens["Ada"] = await page.locator(".token").inner_text()
    assert (await contest.play("Ada", SUBMIT))["round"] == 1
    assert [row["name"] for row in contest.standings()] == ["Ada"]


@pytest.mark.parametrize("where", ["front page", "board"])
@pytest.mark.parametrize(
    ("move", "words"), [("start", "has started"), ("join-code/withdraw", "has withdrawn")]
)
async def test_open_form_says_that_its_tournament_takes_no_more_and_stays_with_it(
    page, server, where, move, words
):
    contest = Contest(server, "Mine", join_code=True).invite("early")
    if where == "board":
        await page.goto(contest.board)
    else:
        await open_front_page(page, contest)
    await page.get_by_label("Your name").fill("Ada")
    contest.host(move)
    if where == "front page":
        await page.clock.fast_forward(3_000)
    form = page.locator("#joining form")
    await expect(form.get_by_role("alert")).to_contain_text(words)
    await expect(form).to_contain_text("Join Mine")
    await expect(page.get_by_label("Your name")).to_have_value("Ada")
    await expect(page.get_by_role("button", name="Join")).to_be_disabled()


async def test_name_of_spaces_is_refused_in_plain_words(page, server):
    contest = Contest(server, join_code=True)
    await page.goto(contest.board)
    await join(page, contest, "   ")
    await expect(page.locator("#joining > .refusal")).to_have_text(
        re.compile("^A name needs a visible character")
    )


async def test_on_a_phone_others_who_join_do_not_move_the_form(page, server):
    contest = Contest(server, join_code=True)
    await page.set_viewport_size(PHONE)
    await page.goto(contest.board)
    name = page.get_by_label("Your name")
    await name.fill("Ad")
    before = await name.bounding_box()
    contest.enrol([f"Team {number}" for number in range(12)])
    await expect(page.locator("#standings-rows tr")).to_have_count(12)
    assert await name.bounding_box() == before
    await expect(name).to_be_focused()
