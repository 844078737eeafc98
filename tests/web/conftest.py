import os
import shutil

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

PATIENCE_MS = 30_000


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("The pages are tested in Chromium, and there is none on PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=chromium)
        yield launched
        await launched.close()


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    """A tab that fails its test on any exception or console error, a breach of the content policy included.

    Chromium also logs each connection to a stopped server, which no page can prevent.
    """
    tab = await browser.new_page()
    errors = []
    tab.on("pageerror", lambda error: errors.append(str(error)))
    tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield tab
    await tab.close()
    assert [error for error in errors if "net::ERR_CONNECTION_" not in error] == []
