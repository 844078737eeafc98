import asyncio
import re

import pytest
from playwright.async_api import expect

from arena.local import Local
from arena.wire.operations import OPERATIONS
from tests.web.contest import TRIM
from tests.web.playground import choose, deal, press

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]


async def test_person_deals_repairs_undoes_and_gets_the_grade_that_an_agent_would(page, server):
    await page.goto(f"{server.url}/web")
    await page.get_by_label("Task").select_option("customer_contacts")
    await page.get_by_label("Seed").fill("7")
    await press(page, "Deal", 0)
    untrimmed = page.locator("#sheet td[title*=trimmed]")
    await expect(untrimmed.first).to_contain_text(re.compile("[·¤]"))
    before = await untrimmed.count()

    await choose(page, **TRIM)
    await press(page, "Apply", 1)
    await expect(untrimmed).not_to_have_count(before)
    await press(page, "Undo", 2)
    await expect(untrimmed).to_have_count(before)
    await press(page, "Apply", 3)
    await press(page, "Submit", 4)

    local = Local()
    local.reset("customer_contacts", seed=7)
    local.step(TRIM)
    grade = local.step({"op": "submit"}).observation["grade"]
    await expect(page.locator("#grade")).to_contain_text(f"Score{grade['score']:.1%}")
    await expect(page.get_by_role("button", name="Apply")).to_be_disabled()


async def test_every_operation_has_a_form_and_a_new_one_appears_by_itself(page, server):
    schema = await (await page.request.get(f"{server.url}/web/operations")).json()
    schema["discriminator"]["mapping"]["round"] = "#/$defs/Round"
    fields = {"column": {"type": "string"}, "places": {"type": "integer"}, "odd": {"type": "object"}}
    schema["$defs"]["Round"] = {"properties": fields, "required": ["column"]}
    await page.route("**/web/operations", lambda route: route.fulfill(json=schema))
    steps = await deal(page, server)

    offered = await page.locator("#op option").all_text_contents()
    assert set(offered) == {*OPERATIONS, "round"} - {"view", "select_table", "help", "undo", "submit"}
    for op in offered[:-1]:
        await choose(page, op)
        await expect(page.locator("#fields .field")).to_have_count(len(OPERATIONS[op].__struct_fields__) - 1)
    await choose(page, "round", column="email")
    await page.get_by_label("places").fill("2")
    await page.get_by_label("odd").fill('{"a": [1]}')
    await press(page, "Apply", 1)
    assert steps[0].items() >= {"op": "round", "column": "email", "places": 2, "odd": {"a": [1]}}.items()
    await expect(page.locator("#result .refused")).to_contain_text("no op 'round'")


async def test_typed_values_keep_their_type_their_digits_and_stay_text(page, server):
    typed = ["30", '"30"', "null", "9007199254740993", "007", "<b id=injected>"]
    steps = await deal(page, server)
    cells = page.locator("#sheet tbody td:nth-child(3)")
    for row, text in enumerate(typed):
        await cells.nth(row).click()
        await page.locator("#editor-text").fill(text)
    await press(page, "Apply edits", 1)
    assert [cell[2] for cell in steps[0]["cells"]] == [30, "30", None, 2**53 + 1, "007", "<b id=injected>"]
    for row, text in enumerate(typed):
        await expect(cells.nth(row)).to_have_text(text)


async def test_paging_and_filtering_large_tables_uses_no_step_and_fits_a_phone(page, server):
    await page.set_viewport_size({"width": 360, "height": 740})
    steps = await deal(page, server, "gym_hard", rows=3000)
    await page.get_by_role("button", name="Later rows").click()
    await expect(page.locator("#tables .pager")).to_contain_text("Rows 51–100 of")
    last_check = page.locator("#checks button").last
    table, rows = re.fullmatch(r"(\w+): .*?(\d+) rows?", await last_check.text_content()).groups()
    await last_check.click()
    await expect(page.locator("#table")).to_have_value(table)
    await expect(page.locator("#tables .pager")).to_contain_text(f"of {int(rows):,}")
    assert steps == []
    assert await page.locator("html").evaluate("root => root.scrollWidth") <= 360


async def test_episode_outlives_a_reload_and_a_restart_and_its_key_is_in_no_url(page, start_server):
    server = await asyncio.to_thread(start_server)
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    await deal(page, server)
    await choose(page, **TRIM)
    await press(page, "Apply", 1)
    await page.reload()
    await expect(page.locator("#result")).to_contain_text("Resumed after step 1")
    await expect(page.locator("#sheet tbody tr").first).to_be_visible()

    await asyncio.to_thread(server.stop)
    await page.get_by_role("button", name="Undo").dblclick()
    await expect(page.get_by_role("status")).to_contain_text("Reconnecting")
    await asyncio.to_thread(server.start)
    await expect(page.locator("#result")).to_contain_text("Took back")
    await expect(page.locator("#tally")).to_contain_text("Steps used2 of")
    key = await page.evaluate("() => JSON.parse(sessionStorage.getItem('playground-episode')).key")
    assert not any(key in url for url in [*urls, page.url])
