import asyncio

import pytest
from playwright.async_api import expect

from tests.servers import arena
from tests.web.contest import SUBMIT, TRIM, Contest

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

RIVAL = "<b id=injected>&drop=9/#"


async def test_heat_map_opens_a_replay_that_steps_beside_a_rival(page, server):
    contest = Contest(server, drops=2).invite("tidy", RIVAL).start()
    for _ in range(2):
        changed = (await contest.play("tidy", TRIM))["result"]["changed"]
        await contest.play("tidy", SUBMIT)
        await contest.play(RIVAL, {"op": "standardize", "column": "name", "method": "uppercase"}, SUBMIT)
    await page.goto(contest.board)
    await page.locator("#heat tbody tr").last.get_by_role("link").last.click()
    await expect(page.locator("#drop")).to_have_value("1.2")
    await expect(page.locator(".pane h2")).to_have_text([RIVAL])

    await page.get_by_label("Beside").select_option("tidy")
    await expect(page.locator(".pane h2")).to_have_text([RIVAL, "tidy"])
    await page.get_by_label("Step forward").click()
    rival, tidy = page.locator(".pane").first, page.locator(".pane").last
    await expect(tidy.locator(".account")).to_contain_text(f"Changed {changed} cell")
    await expect(rival.locator("td.broken").first).to_contain_text("right:")
    await expect(tidy.locator("td.broken")).to_have_count(0)

    await page.keyboard.press("ArrowRight")
    await page.reload()
    await expect(page.locator("#position")).to_have_text("Step 2 of 2")
    await expect(tidy.locator(".figures")).to_contain_text(f"Score{contest.standings()[0]['scores'][1]:.1%}")
    await page.set_viewport_size({"width": 360, "height": 740})
    assert await page.locator("html").evaluate("root => root.scrollWidth") <= 360


async def test_replay_of_a_running_tournament_says_when_it_comes(page, server):
    contest = Contest(server).invite("tidy").start()
    await page.goto(f"{server.url}{contest.path}/replay")
    await expect(page.get_by_text("once the tournament is over")).to_be_visible()
    await expect(page.locator("#replay")).to_be_hidden()


async def test_private_replay_takes_the_host_token_in_a_header(page, start_server, tmp_path):
    (tmp_path / "dirty.csv").write_text("name,city\n Ada,Leeds\nBo,Yrok\nCy,Hull\n")
    (tmp_path / "clean.csv").write_text("name,city\nAda,Leeds\nBo,York\nCy,Hull\n")
    flags = ["dirty.csv", "--truth", "clean.csv", "--id", "towns", "--out", "tasks"]
    assert arena("task", "import", *flags, cwd=tmp_path).returncode == 0
    server = await asyncio.to_thread(start_server, "--tasks", tmp_path / "tasks")
    contest = Contest(server, task="towns").invite("tidy").start()
    await contest.play("tidy", TRIM, SUBMIT)
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    await page.goto(f"{server.url}{contest.path}/replay?step=2")

    await page.get_by_label("Host token").fill(contest.tokens["tidy"])
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("status")).to_have_text("That is not the host token.")
    await page.get_by_label("Host token").fill(server.host_token)
    await page.keyboard.press("Enter")
    await expect(page.locator("td.missed")).to_have_text(["Yrokright: York"])
    await page.get_by_label("Step back").click()
    await expect(page.locator("td.repaired")).to_have_text(["Adawas ·Ada"])
    assert not any(server.host_token in url for url in [*urls, page.url])
