"""What the playground tells a learner."""

import re

import pytest
from playwright.async_api import expect

from arena.local import Local
from arena.table.files import read_bytes
from tests.web import towns
from tests.web.contest import PHONE, TRIM
from tests.web.playground import answer, cell_at, choose, deal, edit, press

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]


def numbers_in(text):
    return [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", text)]


async def test_after_submit_missed_and_broken_cells_have_their_right_values(page, towns_server):
    await deal(page, towns_server, "open_towns")
    await edit(page, 0, 0, "Ada")
    await edit(page, 2, 1, "Paris")
    await press(page, "Apply edits", 1)
    await expect(page.locator("#sheet")).not_to_contain_text("York")
    await press(page, "Submit", 2)

    await expect(page.locator("td.missed")).to_have_text(["Yrokright: York"])
    await expect(page.locator("td.broken")).to_have_text(["Parisright: Hull"])
    await expect(page.locator("#errors-left")).to_contain_text(
        "2 errors left:open_towns: 1 cell missed, 1 cell broken"
    )
    await expect(page.locator("#grade")).to_contain_text(
        "Precision: of the 2 cells that you changed, you repaired 1. "
        "Recall: of the 2 wrong cells that you were dealt, you repaired 1."
    )
    await page.get_by_role("combobox", name="Show").select_option(label="all rows")
    await expect(page.locator("td.repaired")).to_have_text(["Adawas ·Ada"])


async def test_counts_of_errors_add_up_or_say_why_not(page, server):
    local = Local()
    local.reset("ranked_orders", seed=7)
    grade = local.step({"op": "submit"}).observation["grade"]
    in_families = sum(family["dealt"] for family in grade["by_fault"].values())
    assert in_families > grade["errors_dealt"]

    await deal(page, server, "ranked_orders")
    await press(page, "Submit", 1)
    await expect(page.locator("#grade")).to_contain_text(
        f"add up to {in_families}, not {grade['errors_dealt']}, because a cell with several faults"
    )
    await expect(page.locator("#errors-left")).to_be_visible()
    total, *parts = numbers_in(await page.locator("#errors-left").inner_text())
    assert total == sum(parts) == grade["errors_now"]


async def test_cleaned_table_is_downloaded(page, towns_server):
    await deal(page, towns_server, "open_towns")
    await choose(page, **TRIM)
    await press(page, "Apply", 1)
    await press(page, "Submit", 2)
    async with page.expect_download() as waiting:
        await page.get_by_role("button", name="Download").click()
    download = await waiting.value
    assert download.suggested_filename == "open_towns.xlsx"
    grid = read_bytes((await download.path()).read_bytes(), "open_towns.xlsx")
    rows = [dict(zip(grid.columns, row, strict=True)) for row in grid.rows]
    assert [(row["name"], row["city"]) for row in rows] == [("Ada", "Leeds"), ("Bo", "Yrok"), ("Cy", "Hull")]


@pytest.mark.parametrize(("task", "words"), [("towns", "towns is private"), ("villages", "no task called")])
async def test_task_that_cannot_be_practised_says_how_a_host_makes_it_public(page, towns_server, task, words):
    await page.goto(f"{towns_server.url}/web?task={task}")
    await expect(page.get_by_role("status")).to_contain_text(re.compile(f"{words}.*--public"))
    await expect(page.locator("#task option").last).to_have_text("towns (private)")


@pytest.mark.parametrize("screen", [{"width": 1280, "height": 720}, PHONE])
async def test_failing_check_brings_its_cells_into_view(page, server, screen):
    await page.set_viewport_size(screen)
    await deal(page, server, "ranked_orders")
    await page.get_by_role("button", name="orders: amount · formula").click()
    await expect(page.locator("td.chosen").first).to_have_attribute("title", re.compile("formula"))
    await expect(page.locator("td.chosen").first).to_be_in_viewport(ratio=0.9)


async def test_filter_stays_on_a_check_that_has_been_mended_and_says_so(page, server):
    await deal(page, server)
    await page.get_by_role("button", name="name · trimmed").click()
    await choose(page, **TRIM)
    await press(page, "Apply", 1)
    await expect(page.locator("#failing option:checked")).to_have_text("name · trimmed (passes)")
    await expect(page.get_by_text("No row fails this check.")).to_be_visible()


async def test_long_cell_is_shown_whole_and_is_selected_in_a_wide_box_for_editing(page, towns_server):
    await deal(page, towns_server, "open_towns")
    note = cell_at(page, 0, 2).locator(".value")
    await expect(note).to_have_text(towns.LONG_NOTE)
    assert await note.evaluate("value => value.scrollWidth <= value.clientWidth")
    await note.click()
    box = page.locator("#editor-text")
    assert (await box.bounding_box())["width"] > 600
    assert (
        await box.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == towns.LONG_NOTE
    )
    await expect(box).to_have_accessible_description(re.compile("Type null for no value"))
    await page.get_by_role("button", name="Set to null").click()
    await expect(cell_at(page, 0, 2).locator(".null")).to_be_visible()


async def test_last_steps_are_announced_and_the_very_last_asks_about_unapplied_edits(page, server):
    await deal(page, server, "fix_types")
    most = numbers_in(await page.locator("#tally dd").first.inner_text())[1]
    warning = page.locator("#steps-left")
    for step in range(1, most):
        await page.get_by_role("button", name="Apply", exact=True).dispatch_event("click")
        await expect(page.locator("#tally")).to_contain_text(f"Steps used{step} of")
        assert (await warning.text_content() != "") == (most - step <= 3)
    await expect(warning).to_contain_text("1 step left.")
    await edit(page, 0, 0, "x")
    await page.get_by_role("button", name="Undo").click()
    await answer(page, "Cancel")
    await press(page, "Apply edits", most)
    await expect(page.locator("#grade")).to_be_visible()


async def test_query_of_several_lines_shows_the_rows_that_it_selects(page, towns_server):
    await deal(page, towns_server, "open_towns")
    await choose(page, "sql")
    await page.get_by_label("query", exact=True).press_sequentially(
        "SELECT city, 7 AS n\nFROM open_towns ORDER BY 1"
    )
    await press(page, "Apply", 1)
    await expect(page.locator("#selected th")).to_have_text(["city", "n"])
    await expect(page.locator("#selected td")).to_have_text(["Hull", "7", "Leeds", "7", "Yrok", "7"])
    await expect(page.get_by_label("query", exact=True)).to_have_value(re.compile("^SELECT.*\nFROM"))


async def test_expert_task_is_graded_by_cost_beside_its_ceiling(page, server):
    await deal(page, server, "expert_people")
    await expect(page.locator("#tables .pager")).to_contain_text(re.compile(r"of \d,\d{3}"))
    await press(page, "Submit", 1)
    await expect(page.locator("#grade")).to_contain_text("Best that the evidence allows")
    await expect(page.locator("#grade")).to_contain_text("an empty cell costs half")
    await expect(page.locator("td.missed").first).to_contain_text("right:")
