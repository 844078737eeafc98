"""The stock client, with nothing of ours on its side."""

import pytest
from openenv import GenericEnvClient

from tests.wire import CASE_NAMES, SUBMIT, Hosted


async def test_stock_client_practises(server):
    async with GenericEnvClient(base_url=server.url) as env:
        await env.reset(task="customer_contacts", seed=7, profile="native")
        cased = await env.step(CASE_NAMES | {"metadata": {}})
        assert (await env.state())["step_count"] == 1
        end = await env.step(SUBMIT)
        with pytest.raises(RuntimeError, match="EPISODE_OVER"):
            await env.step(SUBMIT)
    assert end.done
    assert 0 < cased.reward == end.observation["grade"]["score"]


def test_stock_client_plays_a_tournament(server):
    hosted = Hosted(server, {"drops": 2}, entrants=["stock"]).start()
    with GenericEnvClient(base_url=server.url).sync() as env:
        for drop in (1, 2):
            assert env.reset(**hosted.entry("stock")).observation["drop"] == drop
            env.step(CASE_NAMES)
            assert env.step(SUBMIT).done
    assert hosted.standings()["final"]
    assert hosted.rows()["stock"]["score"] > 0
