"""OpenEnv's own server, around a step that does nothing or around the pandas step."""

import sys
from functools import partial
from typing import Any

import uvicorn
from openenv.core.env_server import (  # type: ignore[import-untyped]
    Action,
    Environment,
    Observation,
    State,
    create_fastapi_app,
)
from pydantic import ConfigDict

from arena.drops.deal import deal
from arena.drops.drop import Drop
from arena.drops.tasks.catalogue import Catalogue
from benchmarks.baselines.frame import FrameEpisode
from benchmarks.sockets import LOOPBACK
from benchmarks.workload import SUBMIT, TASK, fresh_seed


class AnyAction(Action):  # type: ignore[misc]
    model_config = ConfigDict(extra="allow")


class FrameObservation(Observation):  # type: ignore[misc]
    result: dict[str, int]
    checks: dict[str, int]
    check_score: float
    columns: list[dict[str, Any]]
    preview: str


class Empty(Environment):  # type: ignore[misc]
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, seed: int | None = None, episode_id: str | None = None, **_: Any) -> Observation:
        return Observation()

    def step(self, action: AnyAction, timeout_s: float | None = None, **_: Any) -> Observation:
        return Observation(reward=0.0)

    @property
    def state(self) -> State:
        return State()


class WholeFrame(Empty):
    def __init__(self, drop: Drop) -> None:
        super().__init__()
        self._episode = FrameEpisode(drop)

    def reset(self, seed: int | None = None, episode_id: str | None = None, **_: Any) -> Observation:
        return FrameObservation(**self._episode.reset())

    def step(self, action: AnyAction, timeout_s: float | None = None, **_: Any) -> Observation:
        fields = action.model_extra
        seen = self._episode.step(fields)
        return FrameObservation(**seen, reward=seen["check_score"], done=fields == SUBMIT)


def serve(step: str, port: int) -> None:
    if step == "empty":
        app = create_fastapi_app(Empty, AnyAction, Observation, max_concurrent_envs=1000)
    else:
        whole_frame = partial(WholeFrame, deal(Catalogue().get(TASK), fresh_seed()))
        app = create_fastapi_app(whole_frame, AnyAction, FrameObservation, max_concurrent_envs=1000)
    uvicorn.run(app, host=LOOPBACK, port=port, log_level="critical")


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
