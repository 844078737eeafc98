"""Nothing that is typed in the playground is lost without a question, and nothing is applied twice."""

import pytest
from playwright.async_api import expect

from tests.web.contest import TRIM
from tests.web.network import held_back
from tests.web.playground import answer, cell_at, choose, deal, edit, press

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]


async def pick_table(page, name):
    async with page.expect_response("**/web/sheet"):
        await page.get_by_role("combobox", name="Table").select_option(name)


async def test_edit_outlives_a_second_click_a_heading_another_table_and_a_reload(page, server):
    steps = await deal(page, server, "ranked_orders")
    page.on("dialog", lambda dialog: dialog.accept())
    column = await page.locator("#sheet thead th").nth(3).inner_text()
    await edit(page, 1, 2, "Leeds")
    await cell_at(page, 1, 2).click()
    await expect(page.locator("#editor-text")).to_have_value("Leeds")
    await page.locator("#sheet thead th").nth(1).click()
    await pick_table(page, "orders")
    await page.reload()
    await expect(page.locator("#edits")).to_contain_text("1 edit in customers, not yet applied")
    await expect(page.locator("#table")).to_have_value("orders")

    await press(page, "Apply edits", 1)
    assert steps == [{"op": "set_cells", "table": "customers", "cells": [[1, column, "Leeds"]], "step": 1}]
    await expect(page.locator("#edits li")).to_have_count(0)


async def test_half_filled_form_outlives_a_heading_another_operation_another_table_and_a_reload(page, server):
    await deal(page, server, "ranked_orders")
    page.on("dialog", lambda dialog: dialog.accept())
    await choose(page, "set_cells")
    await page.locator("#fields").get_by_label("value").fill("Leeds")
    await page.locator("#sheet thead th").nth(1).click()
    await expect(page.locator("#op")).to_have_value("describe")
    await pick_table(page, "orders")
    await page.reload()
    await pick_table(page, "customers")
    await choose(page, "set_cells")
    await expect(page.locator("#fields").get_by_label("value")).to_have_value("Leeds")


async def test_submit_asks_about_edits_that_were_not_applied(page, server):
    steps = await deal(page, server)
    await edit(page, 0, 1, "Ada")
    await page.get_by_role("button", name="Submit").click()
    await expect(page.get_by_role("alertdialog")).to_contain_text("You have not applied 1 edit in the table.")
    await answer(page, "Cancel")
    await expect(cell_at(page, 0, 1)).to_have_text("Ada")
    assert steps == []

    await page.get_by_role("button", name="Submit").click()
    await answer(page, "End it")
    await expect(page.locator("#grade")).to_be_visible()
    await expect(page.locator("#edits li")).to_have_count(0)


async def test_deal_enter_in_seed_and_a_link_all_ask_before_an_episode_is_lost(page, server):
    await deal(page, server)
    await choose(page, **TRIM)
    await press(page, "Apply", 1)
    await page.get_by_role("button", name="Deal").click()
    await answer(page, "Cancel")
    await page.get_by_label("Seed").press("Enter")
    await answer(page, "Cancel")
    await page.goto(f"{server.url}/web?task=customer_contacts&seed=8")
    await answer(page, "Cancel")
    await expect(page.locator("#tally")).to_contain_text("Steps used1 of")
    await expect(page.locator("#dealt")).to_contain_text("seed 7")

    await page.get_by_role("button", name="Deal").click()
    await answer(page, "Deal another")
    await expect(page.locator("#dealt")).to_contain_text("seed 8")


async def test_double_click_is_one_step_even_if_the_first_is_answered_before_the_second_click(page, server):
    steps = await deal(page, server)
    await choose(page, **TRIM)
    for number, name in enumerate(["Apply", "Undo"], 1):
        await press(page, name, number)
        await page.mouse.down(click_count=2)
        await page.mouse.up(click_count=2)
    await press(page, "Submit", 3)
    assert [step["op"] for step in steps] == ["standardize", "undo", "submit"]


async def test_cells_of_the_last_table_take_no_click_while_another_loads(page, server):
    steps = await deal(page, server, "ranked_orders")
    await cell_at(page, 0, 0).scroll_into_view_if_needed()
    async with held_back(page, "**/web/sheet"):
        await page.get_by_role("combobox", name="Table").select_option("orders")
        await cell_at(page, 0, 0).dispatch_event("click")
        await expect(cell_at(page, 0, 0)).to_be_hidden()
        await expect(page.locator("#editor")).to_be_hidden()
    await edit(page, 0, 0, "1")
    await expect(page.locator("#editor-place")).to_contain_text("orders · row 0")
    await press(page, "Apply edits", 1)
    assert steps[0]["table"] == "orders"


async def test_marked_rows_are_dropped_in_one_step_and_take_their_edits_with_them(page, server):
    steps = await deal(page, server)
    await edit(page, 2, 1, "Ada")
    for row in (0, 1, 2, 1):
        await page.locator("#sheet tbody th").nth(row).click()
    await press(page, "Drop rows", 1)
    assert (steps[0]["op"], steps[0]["rows"]) == ("drop_rows", [0, 2])
    await expect(page.locator("#edits li")).to_have_count(0)
