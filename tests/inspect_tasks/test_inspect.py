"""With the real Inspect AI, its mock model and its local sandbox. `make test-inspect` runs these."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from arena import Local, load_agent
from arena.client import prompts

MOCK = "mockllm/model"
TASK = "sales_transactions"
SOLVER = shlex.join([sys.executable, str(Path(__file__).parents[2] / "examples/solve.py")])
ACTIONS = [
    {"op": "view", "limit": 2},
    {"op": "standardize", "column": "regin", "method": "trim"},
    {"op": "remove_duplicates", "columns": ["transaction_id"]},
    {"op": "set_cells", "cells": [[0, "region", None]]},
    {"op": "submit"},
]
IDLE_SOLVER = """
from inspect_ai.solver import solver

@solver
def idle():
    async def solve(state, generate):
        return state
    return solve
"""


def calls(tool, **arguments):
    return ModelOutput.for_tool_call(MOCK, tool, arguments)


def takes(action):
    return calls(action["op"], **{name: value for name, value in action.items() if name != "op"})


def says(text, **terms):
    return ModelOutput.from_content(MOCK, text, **terms)


@pytest.fixture
def play(tmp_path):
    def run(name, *outputs, **terms):
        for output in outputs:
            # Else the mock counts tokens with an encoding that it must download.
            output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        model = get_model(MOCK, custom_outputs=outputs)
        arguments = {"task": TASK, "seeds": 1}
        (log,) = inspect_ai.eval(
            name, model, task_args=arguments, log_dir=str(tmp_path), display="none", **terms
        )
        assert log.status == "success", log.error
        return log

    return run


def score_of(actions):
    script = iter(actions)
    return Local().play(lambda _: next(script), TASK, seed=0).observation["grade"]["score"]


def test_score_with_tools_is_our_grade_of_the_same_actions(play):
    log = play("arena/tools", *map(takes, ACTIONS))
    assert log.results.scores[0].metrics["mean"].value == score_of(ACTIONS) > 0
    (sample,) = log.samples
    replies = [message.text for message in sample.messages if message.role == "tool"]
    assert len(replies) == 5 and "Refused: There is no column 'regin'" in replies[1]
    assert "Brief: " in sample.messages[1].text
    offered = next(event for event in sample.events if event.event == "model").tools
    assert [tool.name for tool in offered] == [tool.name for tool in prompts.tools()]


def test_reply_that_was_cut_off_is_named_and_the_tables_are_graded_as_they_stand(play):
    (sample,) = play("arena/tools", takes(ACTIONS[2]), says("Next I", stop_reason="max_tokens")).samples
    assert sample.scores["grade"].value == score_of(ACTIONS[2::2]) > 0
    assert "cut off" in sample.scores["grade"].explanation


def test_each_epoch_has_an_episode_of_its_own(play):
    log = play("arena/tools", *map(takes, (ACTIONS[2], ACTIONS[4], ACTIONS[4])), epochs=2, max_samples=1)
    assert sorted(sample.scores["grade"].value for sample in log.samples) == [0, score_of(ACTIONS[2::2])]


def test_score_of_a_folder_is_that_of_the_same_program_as_a_command(play):
    log = play(
        "arena/folder", calls("bash", command=f"{SOLVER} drop; ls drop"), says("Done."), sandbox="local"
    )
    grade = Local().play(load_agent(f"cmd:{SOLVER} {{dir}}"), TASK, seed=0).observation["grade"]
    (sample,) = log.samples
    assert sample.scores["grade"].value == grade["score"] > 0
    assert sample.scores["grade"].metadata["grade"] == grade
    assert {"BRIEF.md", "brief.json"} < set(sample.messages[-2].text.split())


@pytest.mark.parametrize(
    ("command", "cause"), [("rm drop/*.csv", "cannot be read"), ("sed -i 1d drop/*.csv", "lost the column")]
)
def test_spoilt_folder_scores_0_with_its_cause(play, command, cause):
    (sample,) = play("arena/folder", calls("bash", command=command), says("Done."), sandbox="local").samples
    assert sample.scores["grade"].value == 0 and cause in sample.scores["grade"].explanation


def test_key_deals_other_drops_and_is_not_logged(play, monkeypatch):
    monkeypatch.setenv("ARENA_SUITE_KEY", "sixteen-or-more-letters")
    log = play("arena/tools", says("Done."))
    public = Local().reset(TASK, seed=0).observation["fingerprint"]
    assert log.samples[0].scores["grade"].metadata["fingerprint"] != public
    assert "sixteen-or-more-letters" not in log.model_dump_json()


def test_command_finds_the_task_by_name_from_any_folder(tmp_path):
    (tmp_path / "idle.py").write_text(IDLE_SOLVER)
    command = [Path(sys.executable).with_name("inspect"), "eval", "arena/folder", "--model", "none"]
    command += ["-T", "task=fix_types,customer_contacts", "-T", "seeds=2", "--sandbox", "local"]
    subprocess.run([*command, "--solver", "idle.py", "--log-format", "json"], cwd=tmp_path, check=True)
    log = json.loads(next(tmp_path.glob("logs/*folder*.json")).read_text())
    assert (log["status"], log["results"]["completed_samples"]) == ("success", 4)
