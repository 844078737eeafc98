"""Playing in the playground."""

import json

import httpx
from playwright.async_api import expect


async def deal(page, server, task="customer_contacts", **more):
    """Opens a drop, and returns the list that the steps sent for it go into."""
    steps = []

    def record(frame):
        if (sent := json.loads(frame))["type"] == "step":
            steps.append(sent["data"])

    page.on("websocket", lambda socket: socket.on("framesent", record))
    await page.goto(str(httpx.URL(f"{server.url}/web", params={"task": task, "seed": 7, **more})))
    await expect(page.locator("#sheet tbody tr").first).to_be_visible()
    return steps


async def choose(page, op, **fields):
    await page.locator("#op").select_option(op)
    for name, value in fields.items():
        await page.locator("#fields").get_by_label(name, exact=True).select_option(label=value)


async def press(page, button, step):
    await page.get_by_role("button", name=button, exact=True).click()
    await expect(page.locator("#tally")).to_contain_text(f"Steps used{step} of")


def cell_at(page, row, column):
    """By position in the page, from 0."""
    return page.locator("#sheet tbody tr").nth(row).locator("td").nth(column)


async def edit(page, row, column, text):
    await cell_at(page, row, column).click()
    await page.keyboard.type(text)


async def answer(page, button):
    await page.get_by_role("alertdialog").get_by_role("button", name=button).click()
    await expect(page.get_by_role("alertdialog")).to_have_count(0)
