"""Train PPO on a gym task, on the CPU, and compare it with random play on seeds that it never saw.

pip install stable-baselines3 matplotlib
python examples/train_ppo.py --task gym_easy --steps 60000 --plot curve.png
"""

import argparse
import time

try:
    import gymnasium
    import numpy as np
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import VecNormalize
except ModuleNotFoundError as error:
    raise SystemExit(f"{error}: pip install stable-baselines3 matplotlib") from None

from arena import Local, load_agent
from arena.episode.splits import SPLITS

ENVIRONMENT = "arena.gym:CleanArena-v0"


def play(task, seeds, choose):
    """The referee's score on each seed, for a function from observation and info to action."""
    env = gymnasium.make(ENVIRONMENT, task=task)
    scores = []
    for seed in seeds:
        observation, info = env.reset(seed=seed)
        while "score" not in info:
            observation, _, _, _, info = env.step(choose(observation, info))
        scores.append(info["score"])
    return np.array(scores)


def play_at_random(task, seeds):
    """Two baselines: random vectors among those that the mask allows, and the arena's own `random` agent."""
    space = gymnasium.make(ENVIRONMENT, task=task).action_space
    space.seed(0)
    grades = [Local().play(load_agent("random"), task, seed=seed).observation["grade"] for seed in seeds]
    return {
        "random vectors": play(task, seeds, lambda _, info: space.sample(info["action_mask"])),
        "random agent": np.array([grade["score"] for grade in grades]),
    }


def train(task, steps, held_out, run=0, points=10):
    """The scores on the held-out seeds, by the number of steps trained."""
    torch.set_num_threads(1)
    # Stable-Baselines3 passes its seed to the first resets, so that must be a training seed too.
    seed = SPLITS["train"][100 * run]
    envs = make_vec_env(lambda: gymnasium.make(ENVIRONMENT, task=task), n_envs=8, seed=seed)
    # The rewards are small by design, and the value network learns faster from rescaled ones.
    envs = VecNormalize(envs, norm_obs=False, gamma=0.8)
    model = PPO(
        "MlpPolicy", envs, n_steps=128, batch_size=256, gamma=0.8, learning_rate=1e-3, seed=seed, device="cpu"
    )
    curve = {}
    while True:
        scores = play(task, held_out, lambda features, _: model.predict(features, deterministic=True)[0])
        curve[model.num_timesteps] = scores
        print(f"{model.num_timesteps:>7} steps  {summary(scores)}", flush=True)
        if model.num_timesteps >= steps:
            return curve
        model.learn(steps // points, reset_num_timesteps=False)


def margin(scores):
    """Half of the 95% interval of the mean."""
    return 1.96 * scores.std(ddof=1) / len(scores) ** 0.5


def summary(scores):
    return f"{scores.mean():.3f} ± {margin(scores):.3f}"


def plot(path, task, curve, baselines):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    means, margins = np.array([(scores.mean(), margin(scores)) for scores in curve.values()]).T
    axes.plot(list(curve), means, marker="o", label="PPO")
    axes.fill_between(list(curve), means - margins, means + margins, alpha=0.2)
    for (name, scores), style in zip(baselines.items(), ("--", ":"), strict=True):
        axes.axhline(scores.mean(), color="dimgray", linestyle=style, label=name)
    axes.set(title=task, xlabel="Steps trained", ylabel="Mean score on held-out seeds", ylim=(-0.03, 1.03))
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--task", default="gym_easy")
    parser.add_argument("--steps", type=int, default=60_000)
    parser.add_argument("--seeds", type=int, default=100, help="how many held-out seeds to play")
    parser.add_argument("--run", type=int, default=0, help="another number trains from another start")
    parser.add_argument("--plot", metavar="FILE", help="draw the curve, with matplotlib")
    options = parser.parse_args()
    if options.seeds < 2 or options.steps < 10:
        parser.error("--seeds must be at least 2, and --steps at least 10")

    started = time.process_time()
    held_out = SPLITS["test"][: options.seeds]
    baselines = play_at_random(options.task, held_out)
    curve = train(options.task, options.steps, held_out, options.run)
    trained = curve[max(curve)]
    for name, scores in baselines.items():
        print(f"{name}: {summary(scores)}; PPO's lead, seed by seed: {summary(trained - scores)}")
    print(f"Took {time.process_time() - started:.0f} s of CPU time.")
    if options.plot:
        plot(options.plot, options.task, curve, baselines)


if __name__ == "__main__":
    main()
