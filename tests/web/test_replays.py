import re

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.web.contest import PHONE, SUBMIT, TRIM, Contest
from tests.web.network import held_back, refused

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


async def test_private_replay_takes_the_host_token_in_a_header(page, towns_server):
    server = towns_server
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


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def orders(server):
    """A finished tournament on three tables. `Long` took all 80 steps, and `Cheat` is disqualified."""
    contest = Contest(server, task="ranked_orders").invite("Reader", "Long", "Cheat").start()
    await contest.play(
        "Reader",
        {"op": "view", "table": "orders"},
        {"op": "help"},
        {"op": "view", "table": "products"},
        SUBMIT,
    )
    await contest.play("Long", *[{"op": "help"}] * 80)
    await contest.play("Cheat", SUBMIT)
    contest.host("disqualify", name="Cheat")
    return contest


@pytest.mark.parametrize(
    ("query", "words", "shown"),
    [
        ({"entrant": "Nobody"}, "no entrant called “Nobody”. Pick one.", []),
        ({"entrant": "reader"}, "no entrant called “reader”. This is “Reader”.", ["Reader"]),
        ({"entrant": "Reader", "beside": "Nobody"}, "no entrant called “Nobody”", ["Reader"]),
        ({"entrant": "Reader", "round": 9}, "no drop 1 in round 9", []),
        (
            {"entrant": "Reader", "step": 9, "table": "x"},
            "no step 9. This is the last. This drop has no",
            ["Reader"],
        ),
    ],
)
async def test_link_to_what_is_not_there_says_so_and_shows_nothing_in_its_place(
    page, orders, query, words, shown
):
    await page.goto(orders.replay(**query))
    await expect(page.get_by_role("status")).to_contain_text(words)
    await expect(page.locator(".pane h2")).to_have_text(shown)


async def test_link_to_a_disqualified_entrant_shows_that_entrant_without_a_score(page, orders):
    await page.goto(orders.replay(entrant="Cheat"))
    await expect(page.locator(".pane-head")).to_contain_text("CheatNo score: disqualified")


async def test_link_keeps_the_table_the_filter_and_the_page(page, orders):
    await page.goto(orders.replay(entrant="Reader", step=1))
    await page.get_by_role("combobox", name="Table").select_option("products")
    await page.get_by_role("combobox", name="Show").select_option("all")
    await page.get_by_role("combobox", name="Table").select_option("customers")
    await page.get_by_role("button", name="Later rows").click()
    await page.goto(page.url)
    await expect(page.locator(".caption")).to_contain_text("customers · all rowsRows 51–")
    await expect(page.locator(".sheet tbody th").first).to_have_text(re.compile(r"^50\b"))


async def test_cells_of_an_earlier_step_never_stand_under_a_slow_or_failed_one(page, orders):
    await page.goto(orders.replay(entrant="Reader", step=2))
    cells = page.locator(".sheet tbody td").first
    await expect(cells).to_be_visible()
    async with held_back(page, "**/scene?*"):
        await page.get_by_label("Step forward").click()
        await expect(page.locator(".pane .loader-message")).to_be_visible()
        await expect(cells).to_be_hidden()
    await expect(cells).to_be_visible()

    async with refused(page, "**/scene?*", "Not just now."):
        await page.get_by_label("Step forward").click()
        await expect(page.get_by_text("Not just now.")).to_be_visible()
        await expect(cells).to_be_hidden()
    await page.get_by_role("button", name="Try again").click()
    await expect(page.locator("td.missed").first).to_be_visible()


async def test_the_table_worked_on_is_the_one_that_was_viewed(page, orders):
    await page.goto(orders.replay(entrant="Reader"))
    for table in ("orders", "orders", "products"):
        await page.get_by_label("Step forward").click()
        await expect(page.locator(".caption b")).to_have_text(table)
        columns = orders.get("replays/scene", entrant="Reader", round=1, drop=1, step=0, table=table)[
            "columns"
        ]
        await expect(page.locator(".sheet thead th")).to_have_text(["Row", *columns])


async def test_what_was_missed_is_counted_by_table_and_each_count_opens_its_table(page, orders):
    await page.goto(orders.replay(entrant="Reader", step=4))
    tables = page.locator(".account button")
    await expect(tables).to_have_text(
        [re.compile(f"^{name}: ") for name in ("customers", "products", "orders")]
    )
    missed = [int(re.search(r"(\d+) missed", text)[1]) for text in await tables.all_text_contents()]
    await expect(page.locator(".account .missed")).to_have_text(f"{sum(missed)} missed")
    await tables.last.click()
    await expect(page.locator(".caption b")).to_have_text("orders")
    await expect(tables.last).to_be_focused()


async def test_notes_scroll_under_the_row_column(page, orders):
    await page.set_viewport_size({"width": 500, "height": 1400})
    await page.goto(orders.replay(entrant="Reader", step=4, table="orders"))
    await expect(page.locator("td.missed small").first).to_be_attached()
    on_top = await page.locator("td.missed small").first.evaluate("""note => {
        const [box, heading] = [note.closest(".sheet"), note.closest("tr").cells[0]];
        box.style.paddingRight = "500px";
        box.scrollLeft += note.getBoundingClientRect().left - heading.getBoundingClientRect().left;
        const { left, top } = note.getBoundingClientRect();
        return document.elementFromPoint(left + 10, top + 3).closest("th, td") === heading;
    }""")
    assert on_top


async def test_on_a_phone_the_current_step_of_eighty_and_the_step_buttons_stay_in_view(page, orders):
    await page.set_viewport_size(PHONE)
    await page.goto(orders.replay(entrant="Long", step=79))
    await expect(page.locator(".strip [aria-current]")).to_be_in_viewport(ratio=0.99)
    await expect(page.locator(".sheet td").first).to_be_visible()
    await page.locator("#replay > .key").scroll_into_view_if_needed()
    await expect(page.get_by_label("Step forward")).to_be_in_viewport(ratio=1)
    await page.get_by_label("Step forward").press("Enter")
    await expect(page.locator("#position")).to_have_text("Step 80 of 80")
    await expect(page.get_by_label("Step forward")).to_be_focused()


@pytest.mark.parametrize("ending", ["close-round", "cancel"])
async def test_frozen_or_cancelled_tournament_offers_its_host_a_token_field(page, server, ending):
    contest = Contest(server, frozen_rounds=1).invite("tidy", "idle").start()
    await contest.play("tidy", TRIM, SUBMIT)
    contest.host(ending)
    await page.goto(contest.board)
    await expect(page.locator("#clock")).to_have_text(re.compile("Frozen|Cancelled"))
    await page.goto(contest.replay(entrant="tidy"))
    await expect(page.locator("#unlock")).to_contain_text("for the host alone")
    await page.get_by_label("Host token").fill(server.host_token)
    await page.keyboard.press("Enter")
    await expect(page.locator("#position")).to_have_text("Step 0 of 2")


async def test_void_and_corrected_drops_are_labelled(page, server):
    contest = Contest(server, drops=2).invite("tidy").start()
    for _ in range(2):
        await contest.play("tidy", TRIM, SUBMIT)
    await page.goto(contest.board)
    await expect(page.locator("#certainty")).to_have_text("Final")
    contest.host("amendments", kind="void_drop", round=1, drop=1, reason="Leaked")
    contest.host("amendments", kind="correct_truth", round=1, drop=2, reason="Typo", cells=[[0, "name", "X"]])
    await page.goto(contest.replay())
    await expect(page.locator("#rulings")).to_have_text("This drop is void, and counts for nobody: Leaked")
    await expect(page.locator(".pane-head p")).to_have_text("No score: this drop is void")
    await page.get_by_role("combobox", name="Drop").select_option(
        label="Round 1, drop 2 (corrected) · customer_contacts"
    )
    await expect(page.locator("#rulings")).to_have_text(re.compile("^The host corrected .*: Typo$"))


async def test_errors_that_come_from_grading_another_copy_are_explained(page, orders):
    async def with_six_broken_and_eight_more_errors(route):
        replay = await (await route.fetch()).json()
        replay["steps"][0]["errors"], replay["steps"][1]["errors"] = 100, 108
        replay["steps"][1]["counts"]["broken"] = 6
        await route.fulfill(json=replay)

    await page.route("**/replays?*", with_six_broken_and_eight_more_errors)
    await page.goto(orders.replay(entrant="Reader", step=1))
    await expect(page.locator(".account .hint")).to_contain_text(
        "Errors went from 100 to 108, which is 2 more than these counts make: of duplicates the best copy"
    )
