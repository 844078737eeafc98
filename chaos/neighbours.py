"""The benchmarks' neighbours, at a small size, on the same workers as the disturbed tournament."""

import asyncio
from collections import Counter
from random import Random

import httpx
from websockets.exceptions import WebSocketException

from benchmarks.neighbours.callers import BEHAVIOURS, Behaviour, Neighbour, Stage
from chaos.fleet import Fleet

SCALE = 0.02
# They share the machine with every worker, Redis and agent.
_PAUSE_S = 0.5


class Neighbours:
    """Each comes back, to any worker, whenever it loses its own. `answers` counts what they were told."""

    def __init__(self, fleet: Fleet, stage: Stage, seed: int) -> None:
        self._fleet = fleet
        self._stage = stage
        self._dice = Random(seed)
        self.answers: Counter[str] = Counter()

    async def __aenter__(self) -> "Neighbours":
        self._tasks = [asyncio.create_task(self._keep_at_it(behaviour)) for behaviour in BEHAVIOURS]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        for outcome in await asyncio.gather(*self._tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome

    async def _keep_at_it(self, behaviour: Behaviour) -> None:
        while True:
            url = f"http://127.0.0.1:{self._dice.choice(await self._fleet.serving(1)).port}"
            neighbour = Neighbour(url, self._stage, self.answers, _PAUSE_S)
            try:
                await behaviour(neighbour)
            except* (OSError, WebSocketException, httpx.TransportError):
                await asyncio.sleep(_PAUSE_S)
