import pytest
from playwright.async_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]


async def test_playground_asks_for_the_practice_token(page, start_server):
    server = start_server("--practice-token", "sesame")
    await page.goto(f"{server.url}/web?task=customer_contacts&seed=7")
    await expect(page.get_by_text("needs its practice token")).to_be_visible()
    await page.get_by_label("Practice token").fill("sesame")
    await page.get_by_role("button", name="Deal", exact=True).click()
    await expect(page.locator("#sheet tbody tr").first).to_be_visible()
