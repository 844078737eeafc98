import re

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.programs import program
from tests.servers import Server, arena
from tests.web import every_page, towns

PATIENCE_MS = 30_000
_UNAVOIDABLE = re.compile("net::ERR_|status of (400|401|409|422|503)")


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    # The shell opens no window for each test, which saves much of their time.
    chromium = program("chromium-headless-shell", "chromium", "chromium-browser")
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=chromium)
        yield launched
        await launched.close()


@pytest_asyncio.fixture(loop_scope="session")
async def page(browser):
    """A tab that fails its test on any exception or console error, a breach of the content policy included.

    Chromium also logs each connection to a stopped server and each refusal, which no page can prevent.
    """
    tab = await browser.new_page()
    errors = []
    tab.on("pageerror", lambda error: errors.append(str(error)))
    tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield tab
    await tab.close()
    assert [error for error in errors if not _UNAVOIDABLE.search(error)] == []


@pytest.fixture(scope="session")
def towns_server(tmp_path_factory):
    """A server with a host's own table of three rows, as the private task `towns` and as `open_towns`."""
    folder = tmp_path_factory.mktemp("towns")
    (folder / "dirty.csv").write_text(towns.DIRTY)
    (folder / "clean.csv").write_text(towns.CLEAN)
    for flags in (["--id", "towns"], ["--id", "open_towns", "--public"]):
        imported = arena(
            "task", "import", "dirty.csv", "--truth", "clean.csv", "--out", "tasks", *flags, cwd=folder
        )
        assert imported.returncode == 0, imported.stderr
    running = Server(folder, "--tasks", folder / "tasks").start()
    yield running
    running.stop()


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def addresses(server):
    return await every_page.set_up(server)
