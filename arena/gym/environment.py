"""The engine behind Gymnasium's interface, in process."""

from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium
import msgspec
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from arena.drops.deal import deal
from arena.drops.random_stream import write_seed
from arena.drops.tasks.catalogue import Catalogue
from arena.episode.profiles.gym import ACTION_SIZES, ACTIONS, FEATURE_COUNT, action_mask, features
from arena.episode.reset import New, resolve_terms
from arena.episode.splits import seeds_of
from arena.episode.state import Episode
from arena.episode.step import step
from arena.gym.rendering import as_text, last_message
from arena.wire.errors import ArenaError, one_line, quoted, unknown
from arena.wire.frames import Feedback, Reset

Features = NDArray[np.float32]
Vector = NDArray[np.int64]
Info = dict[str, Any]

_DONE = ACTIONS.index("done")


class CleanArenaEnv(gymnasium.Env[Features, Vector]):
    """One task in the `gym` profile.

    `reset(seed=n)` deals the drop that a server deals for that seed. A reset without one draws a seed from
    `split`. `tasks` adds a folder of tasks; `rows` and `feedback` are those of a reset.
    """

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        task: str = "gym_easy",
        *,
        split: str = "train",
        rows: int | None = None,
        feedback: Feedback = "truth",
        tasks: str | PathLike[str] | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ArenaError(unknown("render_mode", render_mode, self.metadata["render_modes"]))
        try:
            reset = msgspec.convert(
                {"task": task, "rows": rows, "feedback": feedback, "profile": "gym"}, Reset
            )
        except msgspec.ValidationError as error:
            raise ArenaError(f"{one_line(error).replace('$.', '')}.") from None
        catalogue = Catalogue([] if tasks is None else [Path(tasks)])
        new = New(rows=reset.rows, feedback=reset.feedback, profile=reset.profile)
        self._terms = resolve_terms(new, catalogue, task)
        self._task = catalogue.get(self._terms.task)
        self._seeds = seeds_of(split)
        self._episode: Episode | None = None
        self.render_mode = render_mode
        self.observation_space = spaces.Box(0.0, 1.0, (FEATURE_COUNT,), np.float32)
        self.action_space = spaces.MultiDiscrete(list(ACTION_SIZES))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Features, Info]:
        super().reset(seed=seed)
        if seed is None:
            seed = int(self.np_random.integers(self._seeds.start, self._seeds.stop))
        self._episode = self._terms.begin(deal(self._task, seed, self._terms.rows))
        return self._observe()

    def step(self, action: Vector) -> tuple[Features, float, bool, bool, Info]:
        """A vector that cannot be applied uses a step, and `info["message"]` says why."""
        if self._current.done:
            raise ResetNeeded("This episode is over. Call reset() to start another.")
        vector = _integers(action)
        self._episode, outcome = step(self._current, {"action": vector})
        terminated = outcome.done and vector[0] == _DONE
        observation, info = self._observe()
        return observation, outcome.reward, terminated, outcome.done and not terminated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The choices of each place of the vector, in a row, as `MaskablePPO` takes them."""
        return np.array(action_mask(self._current))

    def render(self) -> Any:
        if self.render_mode == "human":
            print(as_text(self._current))
        return as_text(self._current) if self.render_mode == "ansi" else None

    @property
    def _current(self) -> Episode:
        if self._episode is None:
            raise ResetNeeded("There is no episode yet. Call reset() first.")
        return self._episode

    def _observe(self) -> tuple[Features, Info]:
        episode = self._current
        info: Info = {
            "action_mask": tuple(np.split(self.action_masks().astype(np.int8), np.cumsum(ACTION_SIZES[:-1]))),
            "seed": write_seed(episode.drop.seed),
            "fingerprint": episode.drop.fingerprint,
            "check_score": episode.position.check_score,
            "message": last_message(episode),
        }
        if episode.done:
            grade = episode.position.grade
            info |= {"score": grade.score, "is_success": grade.errors_now == 0}
        if self.render_mode == "human":
            self.render()
        return np.array(features(episode), np.float32), info


def _integers(action: object) -> list[int]:
    places = np.asarray(action, dtype=object)
    if places.shape != (len(ACTION_SIZES),) or not all(isinstance(each, Integral) for each in places):
        raise ArenaError(f"An action is {len(ACTION_SIZES)} integers, not {quoted(action)}.")
    return list(map(int, places))
