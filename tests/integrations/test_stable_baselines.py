"""Needs stable-baselines3, and sb3-contrib for masks."""

import runpy
import warnings
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest

pytest.importorskip("stable_baselines3")

from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

ID = "arena.gym:CleanArena-v0"
EXAMPLE = Path(__file__).parents[2] / "examples" / "train_ppo.py"


@pytest.mark.parametrize("task", ["gym_easy", "gym_medium", "gym_hard"])
def test_checker_has_no_complaint(task):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(ID, task=task, render_mode="ansi"), skip_render_check=False)


@pytest.mark.parametrize("kind", [DummyVecEnv, SubprocVecEnv])
def test_vector_environment_ends_an_episode_and_deals_the_next(kind):
    envs = make_vec_env(partial(gymnasium.make, ID, task="gym_easy"), 2, seed=0, vec_env_cls=kind)
    try:
        envs.reset()
        _, rewards, dones, infos = envs.step(np.array([[8, 0, 0, 0, 0], [0, 0, 0, 0, 0]]))
    finally:
        envs.close()
    assert dones.tolist() == [True, False]
    assert (infos[0]["score"], infos[0]["episode"]["l"]) == (0, 1)
    assert rewards[1] > 0


def test_maskable_ppo_trains_and_keeps_to_the_masks():
    contrib = pytest.importorskip("sb3_contrib")
    env = gymnasium.make(ID, task="gym_easy")
    model = contrib.MaskablePPO("MlpPolicy", env, n_steps=64, seed=0, device="cpu").learn(128)
    features, info = env.reset(seed=0)
    for _ in range(50):
        action, _ = model.predict(features, action_masks=env.unwrapped.action_masks())
        assert all(mask[choice] for mask, choice in zip(info["action_mask"], action, strict=True))


def test_example_beats_random_play_on_held_out_seeds():
    example, seeds = runpy.run_path(str(EXAMPLE)), range(30)
    *_, trained = example["train"]("gym_easy", 30_000, seeds, points=1).values()
    for scores in example["play_at_random"]("gym_easy", seeds).values():
        assert (trained - scores).mean() > example["margin"](trained - scores)
