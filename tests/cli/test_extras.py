"""What someone is told who lacks an optional package."""

import runpy
import sys
from pathlib import Path

import pytest

from arena import ArenaError, Local
from arena.agents.llm import ModelAgent, ModelSettings
from arena.eval import evaluate

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_model_agent_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(ArenaError, match="install clean-arena with its `llm` extra"):
        ModelAgent.using(ModelSettings(base_url="http://127.0.0.1/v1", model="tiny"))()


def test_data_frames_name_their_extra(monkeypatch):
    evaluation = evaluate(["idle"], ["fix_types"], seeds=1)
    player = Local()
    player.reset("fix_types", seed=0)
    monkeypatch.setitem(sys.modules, "pandas", None)
    for make_frame in (evaluation.to_dataframe, player.dataframe):
        with pytest.raises(ArenaError, match="install clean-arena with its `pandas` extra"):
            make_frame()


@pytest.mark.parametrize(
    ("script", "advice"),
    [("train_ppo.py", "pip install stable-baselines3"), ("train_grpo.py", "`trl` extra")],
)
def test_training_example_says_what_to_install(monkeypatch, script, advice):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SystemExit, match=advice):
        runpy.run_path(str(EXAMPLES / script))
