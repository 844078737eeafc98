import json
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest

import arena
from arena import ArenaError, Client, Local, load_agent

SUBMIT = {"op": "submit"}


def watched(agent, seen):
    def watcher(observation):
        seen.append({**observation, "episode_key": None})
        return agent(observation)

    return watcher


def test_agent_sees_the_same_in_process_as_on_a_server(server):
    here, there = [], []
    terms = {"seed": 2**100, "episode_id": "same"}
    ours = Local().play(watched(load_agent("rules")(), here), "sales_transactions", **terms)
    with Client(server.url) as client:
        theirs = client.play(watched(load_agent("rules")(), there), "sales_transactions", **terms)
    assert len(here) > 5
    assert here == there == json.loads(json.dumps(here))
    assert ours.observation["grade"] == theirs.observation["grade"]


def test_class_is_instantiated_for_each_episode_and_an_instance_is_not():
    made = []

    class Agent:
        def __init__(self):
            made.append(self)

        def __call__(self, observation):
            return {"op": "view"} if "brief" in observation else SUBMIT

    local = Local()
    assert [local.play(Agent).observation["step_count"] for _ in range(2)] == [2, 2]
    local.play(made[0])
    assert len(made) == 2


def test_numpy_values_are_sent_as_plain_ones():
    local = Local()
    local.reset("customer_contacts", seed=np.int64(1))
    cells = [(np.int64(row), np.str_("name"), v) for row, v in enumerate([np.float32(1.5), np.True_, np.nan])]
    local.step({"op": "set_cells", "cells": cells})
    local.step({"op": "drop_rows", "rows": np.array([3, 4])})
    rows = local.step({"op": "view", "columns": ["name"], "limit": 4}).observation["result"]["rows"]
    assert json.dumps(rows[:3]) == "[[0, 1.5], [1, true], [2, null]]"
    assert rows[3][0] == 5


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (None, "not NoneType"),
        ("submit", "not str"),
        ({"op": object()}, "type object"),
        ({"op": "\ud800"}, "JSON"),
    ],
)
def test_action_that_cannot_be_sent_uses_no_step(action, cause):
    local = Local()
    local.reset()
    with pytest.raises(ArenaError, match=cause):
        local.step(action)
    assert local.state().step_count == 0


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"task": "customer_contact"}, "Did you mean 'customer_contacts'"),
        ({"seed": -1}, "seed"),
        ({"rows": 0}, "rows"),
        ({"tournament": "t"}, "on a server"),
        ({"resume": "another"}, "no such episode"),
    ],
)
def test_refused_reset_leaves_the_episode_in_play(terms, cause):
    local = Local()
    local.reset()
    local.step({"op": "view"})
    with pytest.raises(ArenaError, match=cause):
        local.reset(**terms)
    assert local.step(SUBMIT).observation["step_count"] == 2


def test_step_needs_an_episode_that_is_not_over():
    local = Local()
    with pytest.raises(ArenaError, match="reset"):
        local.step(SUBMIT)
    local.reset()
    assert local.step(SUBMIT).done
    with pytest.raises(ArenaError, match="over"):
        local.step(SUBMIT)


def test_printed_result_leaves_out_the_episode_key():
    result = Local().reset()
    assert result.observation["episode_key"] not in f"{result} {result!r}"


def test_every_public_name_exists():
    assert all(getattr(arena, name) for name in arena.__all__)
    assert arena.__version__ == version("clean-arena")
    assert not hasattr(arena, "Clint")


def test_client_loads_no_scientific_library():
    code = "import sys, arena.client; print({'numpy', 'pandas', 'scipy', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
