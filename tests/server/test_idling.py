import asyncio

import pytest

from arena.server.idling import idle_watch


async def wait_for_ever_after(earlier_limit_s):
    async with idle_watch() as watch:
        watch.start(earlier_limit_s)
        watch.stop()
        watch.start(0.02)
        await asyncio.sleep(20)


@pytest.mark.parametrize("earlier_limit_s", [0.001, 3600])
async def test_each_wait_has_its_own_limit(earlier_limit_s):
    with pytest.raises(TimeoutError):
        await wait_for_ever_after(earlier_limit_s)


@pytest.mark.parametrize("next_limit_s", [None, 3600])
async def test_limit_of_a_wait_that_ended_cuts_nothing_short(next_limit_s):
    async with idle_watch() as watch:
        watch.start(0.001)
        watch.stop()
        if next_limit_s:
            watch.start(next_limit_s)
        assert await asyncio.sleep(0.02, "finished") == "finished"
