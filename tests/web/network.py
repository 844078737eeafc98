"""A slow or failing network between a page and its server."""

import asyncio
from contextlib import asynccontextmanager


@asynccontextmanager
async def held_back(page, pattern):
    """Requests that match wait until the block ends."""
    released = asyncio.Event()

    async def hold(route):
        await released.wait()
        await route.continue_()

    await page.route(pattern, hold)
    yield
    released.set()
    await page.unroute_all(behavior="wait")


@asynccontextmanager
async def refused(page, pattern, message):
    """Requests that match get an error that the page does not retry by itself."""
    await page.route(
        pattern, lambda route: route.fulfill(status=409, json={"code": "CONFLICT", "message": message})
    )
    yield
    await page.unroute_all(behavior="wait")
