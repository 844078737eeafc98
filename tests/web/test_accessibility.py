"""Every page, for a keyboard, a screen reader and a finger."""

import pytest
from playwright.async_api import expect

from tests.web.contest import PHONE, Contest
from tests.web.every_page import AXE, PAGES, RUN_AXE, session_script
from tests.web.playground import cell_at, deal, edit, press

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

SMALL_CONTROLS = """() =>
    [...document.querySelectorAll("button, input, select, textarea, summary, a, .sheet td")]
    .filter((control) => control.checkVisibility({ visibilityProperty: true }))
    .map((control) => (control.type === "checkbox" ? control.closest("label") : control))
    .filter((control) => Math.min(control.offsetWidth, control.offsetHeight) < 44)
    .map((control) => control.outerHTML.slice(0, 100))"""


async def check(page):
    """By axe-core on a wide screen in the light; then in the dark on a phone, where controls need 44 px."""
    await page.evaluate(AXE)
    assert await page.evaluate(RUN_AXE) == []
    if "projector" in page.url:
        return
    await page.set_viewport_size(PHONE)
    await page.emulate_media(color_scheme="dark")
    assert await page.evaluate(RUN_AXE) == []
    assert await page.evaluate(SMALL_CONTROLS) == []
    assert await page.locator("html").evaluate("root => root.scrollWidth") <= PHONE["width"]


@pytest.mark.parametrize("name", PAGES)
async def test_page_passes_axe_and_fits_a_phone(page, server, addresses, name):
    address, ready = addresses[name]
    await page.add_init_script(session_script(name, server))
    await page.goto(address)
    await page.wait_for_selector(ready)
    await check(page)


async def test_entry_with_its_question_passes(page, server):
    contest = Contest(server, join_code=True)
    await page.goto(contest.board)
    await page.get_by_label("Your name").fill("Ada")
    await page.get_by_label("Join code").fill(contest.join_code)
    await page.keyboard.press("Enter")
    await expect(page.locator(".token")).to_be_visible()
    await check(page)
    await page.get_by_role("button", name="Remove").click()
    await check(page)


async def test_playground_passes_while_a_cell_is_edited_and_after_the_grade(page, server):
    await deal(page, server, rows=20)
    await page.locator("#op").select_option("remove_duplicates")
    await edit(page, 0, 1, "Ada")
    await check(page)
    await press(page, "Apply edits", 1)
    await press(page, "Submit", 2)
    await expect(page.locator("td.missed").first).to_be_visible()
    await check(page)


async def test_cell_is_reached_and_edited_by_keyboard_and_keeps_the_focus_through_a_step(page, server):
    steps = await deal(page, server)
    column = await page.locator("#sheet thead th").nth(2).inner_text()
    await page.get_by_role("button", name="Later rows").focus()
    for key in ["Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter", *"Ada", "Enter"]:
        await page.keyboard.press(key)
    await expect(cell_at(page, 1, 1)).to_be_focused()

    async with page.expect_response("**/web/sheet"):
        await page.get_by_role("button", name="Apply edits").dispatch_event("click")
    await expect(page.locator("td.edited")).to_have_count(0)
    await expect(cell_at(page, 1, 1)).to_have_text("Ada")
    await expect(cell_at(page, 1, 1)).to_be_focused()
    assert steps[0]["cells"] == [[1, column, "Ada"]]

    for key in ["Enter", *"Bo", "Escape"]:
        await page.keyboard.press(key)
    await expect(cell_at(page, 1, 1)).to_have_text("Ada")

    await edit(page, 0, 1, "Bo")
    await page.get_by_role("button", name="Apply edits").press("Enter")
    await expect(page.locator("#editing")).to_be_focused()


async def test_replay_is_opened_from_the_heat_map_by_keyboard(page, addresses):
    address, ready = addresses["board"]
    await page.goto(address)
    await page.wait_for_selector(ready)
    await page.get_by_role("button", name="Head to head").focus()
    for key in ["Tab", "End", "Enter"]:
        await page.keyboard.press(key)
    await expect(page.locator(".pane h2")).to_be_visible()


async def test_on_a_phone_the_brief_is_on_the_first_screen(page, server):
    await page.set_viewport_size(PHONE)
    await deal(page, server, "ranked_orders")
    await expect(page.locator("#brief")).to_be_in_viewport(ratio=1)
