import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from arena import ArenaError, Local

ID = "arena.gym:CleanArena-v0"
DROP_DUPLICATES, SELECT_TABLE, DONE = ([action, 0, 0, 0, 0] for action in (0, 7, 8))


@pytest.mark.parametrize("task", ["gym_easy", "gym_medium", "gym_hard", "hr_reconciliation"])
def test_gymnasiums_checker_has_no_complaint(task):
    with warnings.catch_warnings(action="error", category=UserWarning):
        check_env(gymnasium.make(ID, task=task).unwrapped)


def test_make_needs_no_import_and_no_server():
    program = f"import gymnasium, sys; gymnasium.make({ID!r}).reset(); print('redis' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_same_seed_and_actions_give_what_the_protocol_gives():
    env, local = gymnasium.make(ID, task="gym_hard"), Local()
    env.action_space.seed(4)
    _, info = env.reset(seed=11)
    assert info["fingerprint"] == local.reset("gym_hard", seed=11, profile="gym").observation["fingerprint"]
    rewards = []
    while "score" not in info:
        allowed = np.append(info["action_mask"][0][:-1], np.int8(0))
        action = env.action_space.sample((allowed, *info["action_mask"][1:]))
        features, reward, terminated, truncated, info = env.step(action)
        told = local.step({"action": action.tolist()})
        assert (reward, terminated or truncated) == (told.reward, told.done)
        assert features == pytest.approx(told.observation["features"])
        assert env.unwrapped.action_masks().tolist() == told.observation["action_mask"]
        rewards.append(reward)
    assert info["score"] == told.observation["grade"]["score"]
    assert -0.1 <= min(rewards) < 0 < max(rewards) <= 0.1


@pytest.mark.parametrize(("last", "ending"), [(DONE, (True, False)), (DROP_DUPLICATES, (False, True))])
def test_done_terminates_and_the_budget_truncates_and_no_step_follows(last, ending):
    env = gymnasium.make(ID, task="gym_easy")
    env.reset(seed=0)
    for _ in range(Local().reset("gym_easy").observation["max_steps"] - 1):
        assert env.step(DROP_DUPLICATES)[2:4] == (False, False)
    assert env.step(last)[2:4] == ending
    with pytest.raises(ResetNeeded):
        env.step(DONE)


def test_resets_without_a_seed_are_repeatable_and_keep_to_their_split():
    def seeds(**options):
        env = gymnasium.make(ID, **options)
        env.reset(seed=0)
        return [env.reset()[1]["seed"] for _ in range(10)]

    assert seeds() == seeds()
    assert len(set(seeds())) == 10
    assert max(seeds(split="test")) < 1_000_000 <= min(seeds())


def test_text_shows_the_table_in_view():
    env = gymnasium.make(ID, task="gym_hard", render_mode="ansi")
    env.reset(seed=0)
    first = env.render()
    env.step([*SELECT_TABLE[:4], 1])
    assert [text.splitlines()[1].split(":")[0] for text in (first, env.render())] == ["customers", "sales"]


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_environment_plays_each_seed_as_a_single_one_does_and_resets_itself(mode):
    options = {"context": "spawn"} if mode == "async" else {}
    envs = gymnasium.make_vec(ID, 2, vectorization_mode=mode, vector_kwargs=options, task="gym_medium")
    single = gymnasium.make(ID, task="gym_medium")
    try:
        features, dealt = envs.reset(seed=3)
        assert features[1].tolist() == single.reset(seed=4)[0].tolist()
        assert envs.step(np.array([DONE, DROP_DUPLICATES]))[2].tolist() == [True, False]
        info = envs.step(np.array([DONE, DROP_DUPLICATES]))[4]
        assert (info["fingerprint"] == dealt["fingerprint"]).tolist() == [False, True]
        assert np.shape(envs.call("action_masks")) == (2, single.action_space.nvec.sum())
    finally:
        envs.close()


@pytest.mark.parametrize(
    ("options", "hint"),
    [({"task": "gym_eazy"}, "gym_easy"), ({"split": "tset"}, "train"), ({"feedback": "x"}, "feedback")],
)
def test_bad_option_is_refused_when_the_environment_is_made(options, hint):
    with pytest.raises(ArenaError, match=hint):
        gymnasium.make(ID, **options)


@pytest.mark.parametrize("action", [3, [0, 0], [0.5, 0, 0, 0, 0], "done", [[0], [0, 1]]])
def test_what_is_no_vector_is_refused(action):
    env = gymnasium.make(ID).unwrapped
    env.reset(seed=0)
    with pytest.raises(ArenaError, match="5 integers"):
        env.step(action)
