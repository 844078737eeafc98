"""The review that `arena clean` writes, opened from disk in a real browser."""

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from arena.table.files import Grid, read_file
from tests.cleaning.tables import COLUMNS, clean, month, written

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]
MARKUP = "</script><img src=x onerror=alert(1)><!--$style"


@pytest.fixture
def may(tmp_path):
    """A month whose seventh row is repeated at its end."""
    rows = month(5)[0].rows
    return written(tmp_path / "may.csv", Grid(COLUMNS, [*rows, rows[6]]))


async def open_review(page, file, *flags):
    clean(file, "--dry-run", *flags)
    await page.goto(file.with_suffix(".review.html").as_uri())


async def saved_recipe(page, folder):
    async with page.expect_download() as download:
        await page.get_by_role("button", name="Save the recipe").click()
    await (await download.value).save_as(folder / "reviewed.json")
    return folder / "reviewed.json"


def cleaned_by(recipe, file):
    clean(file, "--recipe", recipe, "--out", file.with_name("out.csv"), "--force", "--strict")
    return read_file(file.with_name("out.csv")).rows


async def test_changes_are_shown_by_rule_with_counts_and_examples(page, may):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    await open_review(page, may)
    await expect(page.get_by_role("status")).to_have_text("45 accepted, 0 rejected, 1 undecided")
    await expect(page.get_by_role("heading", name="rare misspelling of a common one (15)")).to_be_visible()
    town = page.get_by_role("group", name="town: 15 rows")
    await expect(town.get_by_role("radiogroup")).to_have_count(5)
    await town.get_by_role("button", name="Show 10 more").press("Enter")
    await expect(town.get_by_role("radiogroup")).to_have_count(15)
    await expect(town.get_by_label("Accept", exact=True).nth(5)).to_be_focused()
    assert requests == [page.url]


async def test_decisions_on_groups_and_cells_go_into_the_recipe(page, may):
    await open_review(page, may)
    await page.get_by_role("group", name="fee").get_by_label("Reject all").check()
    await (
        page.get_by_role("group", name="fee").get_by_label("Row 3", exact=True).get_by_label("Accept").check()
    )
    await (
        page.get_by_role("group", name="town")
        .get_by_label("Row 9", exact=True)
        .get_by_label("Reject")
        .check()
    )
    await page.get_by_role("group", name="Whole rows").get_by_label("Accept all").check()
    await expect(page.get_by_role("status")).to_have_text("31 accepted, 15 rejected, 0 undecided")
    recipe = await saved_recipe(page, may.parent)

    dirty, expected = month(5)
    expected[8][2] = dirty.rows[8][2]
    for row in range(10, 120, 8):
        expected[row][6] = dirty.rows[row][6]
    assert cleaned_by(recipe, may) == expected

    await open_review(page, may, "--recipe", recipe)
    await expect(page.get_by_role("status")).to_have_text("31 accepted, 15 rejected, 0 undecided")
    assert cleaned_by(await saved_recipe(page, may.parent), may) == expected


async def test_a_rule_whose_suggestions_were_all_rejected_never_acts_unasked(page, tmp_path):
    towns = [["Brighton"], ["Norwich"]] * 40
    await open_review(page, written(tmp_path / "may.csv", Grid(["town"], [*towns, ["Brigton"]])))
    await page.get_by_label("Reject all").check()
    june = [*towns, ["Brigton"], ["Brihgton"], ["Norwch"], ["Nrwich"], ["Birghton"], ["Norwcih"]]
    recipe = await saved_recipe(page, tmp_path)
    assert cleaned_by(recipe, written(tmp_path / "june.csv", Grid(["town"], june))) == june


async def test_the_tables_text_stays_text(page, tmp_path):
    rows = [[f"{MARKUP} common"]] * 30 + [[f"{MARKUP} comon"], [f"{MARKUP}\u202e common"]]
    await open_review(page, written(tmp_path / "<b>&.csv", Grid([MARKUP], rows)))
    await expect(page.get_by_role("heading", level=1)).to_have_text("Review of <b>&.csv")
    await expect(page.locator("del")).to_contain_text([f"{MARKUP} comon", f"{MARKUP}\\u{{202e}} common"])
    await expect(page.locator("img, b")).to_have_count(0)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 360)])
async def test_the_review_is_accessible(page, may, scheme, width):
    await page.emulate_media(color_scheme=scheme)
    await page.set_viewport_size({"width": width, "height": 800})
    await open_review(page, may)
    await expect(page.get_by_role("group")).to_have_count(4)
    results = await Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    assert await page.evaluate("document.documentElement.scrollWidth") <= width
