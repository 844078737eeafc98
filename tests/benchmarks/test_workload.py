"""The benchmarks measure the work that they say they do. Nothing here is timed."""

import asyncio

import pytest

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from benchmarks.figures import Figure, percentile
from benchmarks.over_http import HttpPlayer
from benchmarks.sockets import Socket
from benchmarks.workload import EDITS, STEP_FRAMES, TASK, InvalidRun, require_effect, reset_frame


@pytest.fixture
async def socket(server):
    opened = await Socket().open(server.port)
    await opened.ask(reset_frame(task=TASK, profile="native", seed=1))
    yield opened
    opened.close()
    await asyncio.sleep(0)


async def test_every_step_of_the_workload_has_an_effect(socket):
    for step, frame in enumerate(STEP_FRAMES):
        require_effect(step, await socket.ask(frame))
    with pytest.raises(InvalidRun, match="EPISODE_OVER"):
        require_effect(0, await socket.ask(STEP_FRAMES[0]))


async def test_step_that_changes_nothing_voids_the_run(socket):
    await socket.ask(STEP_FRAMES[0])
    with pytest.raises(InvalidRun, match="no effect"):
        require_effect(0, await socket.ask(STEP_FRAMES[0]))


async def test_workload_is_played_to_its_end_over_http_and_a_refusal_voids_the_run(server):
    player = HttpPlayer()
    await player.begin(server.port)
    await player.play()
    with pytest.raises(InvalidRun, match="EPISODE_OVER"):
        await player.play()
    player.close()
    await asyncio.sleep(0)


def test_pandas_baseline_cleans_the_table_with_the_same_steps():
    from benchmarks.baselines.frame import FrameEpisode

    episode = FrameEpisode(deal(Catalogue().get(TASK), 1))
    assert episode.reset()["check_score"] < 1
    seen = list(map(episode.step, EDITS))
    assert all(any(each["result"].values()) for each in seen)
    assert seen[-1]["check_score"] == 1


def test_figure_is_judged_in_the_direction_of_its_bounds():
    assert [Figure("", v, "", 12, 25, more=True).verdict for v in (11, 12, 25)] == ["SHORT", "must", "aim"]
    assert [Figure("", v, "", 200, 80).verdict for v in (201, 200, 80)] == ["SHORT", "must", "aim"]
    assert percentile(range(200, 0, -1), 0.99) == 198
