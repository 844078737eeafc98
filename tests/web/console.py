"""Working the host's console."""

from playwright.async_api import expect


async def sign_in(page, server, path="/host"):
    await page.goto(server.url + path)
    await page.get_by_label("Host token").fill(server.host_token)
    await page.keyboard.press("Enter")
    await expect(page.locator("#console")).to_be_visible()


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


async def press_and_agree(page, name, agreement):
    await press(page, name)
    await press(page.get_by_role("alertdialog"), agreement)


async def upload(page, label, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    await page.get_by_label(label).set_input_files(file)


async def downloaded(page, name):
    """The file that this button saves."""
    async with page.expect_download() as download:
        await press(page, name)
    return await (await download.value).path()


def rows(page, table):
    return page.get_by_role("table", name=table).locator("tbody tr")
