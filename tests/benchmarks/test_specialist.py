"""Effort pays on `expert_people`, and yet the task is not solved."""

import pytest

from arena import Local, load_agent
from tests.builders import dealt

TASK, SEED = "expert_people", 0


def score_of(agent):
    return Local().play(load_agent(agent), TASK, seed=SEED).observation["grade"]["score"]


@pytest.mark.slow
def test_specialist_is_well_above_the_statistician_and_well_under_the_ceiling():
    score = score_of("benchmarks.specialist:Specialist")
    assert score_of("statistician") + 0.1 <= score <= dealt(TASK, SEED).ceiling - 0.1
