"""Every page in Firefox. Playwright cannot drive a stock Firefox, so these tests use Mozilla's Marionette."""

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.programs import program
from tests.web.contest import Contest
from tests.web.every_page import AXE, PAGES, RUN_AXE, session_script

pytestmark = pytest.mark.slow

PATIENCE_S = 60


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    browser = Marionette(
        bin=program("firefox-esr", "firefox"),
        headless=True,
        port=0,
        workspace=str(folder),
        gecko_log=str(folder / "gecko.log"),
        prefs={"network.dns.disabled": True},  # Firefox would otherwise fetch its settings from Mozilla.
    )
    browser.start_session()
    browser.timeout.implicit = browser.timeout.script = PATIENCE_S
    yield browser
    browser.quit()
    browser.cleanup()


def find(firefox, selector):
    return firefox.find_element(By.CSS_SELECTOR, selector)


def wait_for_text(firefox, selector, text):
    Wait(firefox, PATIENCE_S).until(lambda _: text in find(firefox, selector).text, message=f"No {text!r}")


@pytest.mark.parametrize("name", PAGES)
def test_page_is_drawn_and_passes_axe(firefox, server, addresses, name):
    address, ready = addresses[name]
    firefox.navigate(f"{server.url}/static/dom.js")
    firefox.execute_script(session_script(name, server))
    firefox.navigate(address)
    find(firefox, ready)
    firefox.execute_script(AXE, sandbox=None)
    assert firefox.execute_async_script(f"{RUN_AXE}.then(arguments[0])", sandbox=None) == []


def test_entrant_joins_and_still_has_its_token_after_a_reload(firefox, server):
    contest = Contest(server, join_code=True)
    firefox.navigate(contest.board)
    name = find(firefox, "#joining form:not([hidden]) input")
    name.send_keys("Ada", Keys.TAB, contest.join_code, Keys.ENTER)
    token = find(firefox, ".token").text
    firefox.refresh()
    assert find(firefox, ".token").text == token
    assert token.startswith("entrant_")


def test_cell_is_edited_by_keyboard_and_the_grade_shows_what_was_missed(firefox, towns_server):
    firefox.navigate(f"{towns_server.url}/web?task=open_towns&seed=7")
    find(firefox, "#sheet tbody th").send_keys(Keys.ARROW_RIGHT, Keys.ENTER, "Ada", Keys.ENTER)
    find(firefox, "#edits .primary").click()
    wait_for_text(firefox, "#result", "Changed 1 cell")
    find(firefox, "#submit").click()
    assert find(firefox, "td.missed").text == "Yrok\nright: York"
    wait_for_text(firefox, "#grade", "50.0%")
