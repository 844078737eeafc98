"""What goes wrong, and when. Faults are paced by steps and not by the clock, so all fall during play."""

import asyncio
from collections import Counter
from itertools import cycle, islice
from random import Random
from typing import get_args

from chaos.fleet import Fleet
from chaos.relay import Moment

KILL_WORKER, KILL_REDIS, CUT_SPECTATOR = "worker killed", "Redis killed", "spectator cut off"
KILL_POOL_PROCESS = "pool process killed"
_CUTS: dict[str, tuple[str, Moment]] = {
    f"{line} cut {moment} a write": (line, moment)
    for line in ("player's line", "Redis's line")
    for moment in get_args(Moment)
}
KINDS = (KILL_WORKER, KILL_REDIS, KILL_POOL_PROCESS, CUT_SPECTATOR, *_CUTS)
# The longest is an outage, for which the round's deadline moves.
_FROZEN_S = (0, 0, 0, 0.05, 0.3, 2.2)
_FORGOTTEN_BYTES = 20_000
_SHARE_OF_STEPS = 0.9


class Faults:
    """With `lose_writes`, a killed Redis forgets its last writes, as one that does not sync them might."""

    def __init__(self, fleet: Fleet, count: int, seed: int, *, lose_writes: bool = False) -> None:
        self._fleet = fleet
        self._dice = Random(seed)
        self._plan = self._dice.sample(list(islice(cycle(KINDS), count)), count)
        self._forget_bytes = _FORGOTTEN_BYTES if lose_writes else 0
        self._turns = asyncio.Semaphore(0)
        self._answers = asyncio.Semaphore(0)
        self._killing = asyncio.Lock()
        self._made: Counter[str] = Counter()

    @property
    def made(self) -> dict[str, int]:
        """Only those that happened."""
        relays = {"player's line": self._fleet.players, "Redis's line": self._fleet.store}
        cuts = {kind: relays[line].made[moment] for kind, (line, moment) in _CUTS.items()}
        return {kind: cuts.get(kind, self._made[kind]) for kind in KINDS}

    async def turn(self) -> None:
        """Wait for leave to take one step."""
        await self._turns.acquire()

    def answered(self) -> None:
        self._answers.release()

    async def strike_during(self, steps: int) -> None:
        """Let steps through in bursts, and strike in the first half of each."""
        burst = max(1, int(steps * _SHARE_OF_STEPS) // max(1, len(self._plan)))
        for kind in self._plan:
            early = self._dice.randint(0, burst // 2)
            await self._fleet.serving(2 if kind == KILL_WORKER else 1)
            self._let_through(burst)
            await self._hear(early)
            await self._strike(kind)
            await self._hear(burst - early)
        self._let_through(steps)

    async def strike_at_a_close(self) -> None:
        if self._plan:
            await asyncio.sleep(self._dice.uniform(0, 0.05))
            await self._strike(self._dice.choice([KILL_WORKER, KILL_REDIS]))

    def _let_through(self, steps: int) -> None:
        for _ in range(steps):
            self._turns.release()

    async def _hear(self, answers: int) -> None:
        for _ in range(answers):
            await self._answers.acquire()

    async def _strike(self, kind: str) -> None:
        fleet = self._fleet
        if kind == KILL_WORKER:
            self._dice.choice(await fleet.serving(1)).kill()
        elif kind == KILL_REDIS:
            async with self._killing:
                frozen_s = self._dice.choice(_FROZEN_S)
                await fleet.kill_redis(await fleet.redis_process(), frozen_s, forget_bytes=self._forget_bytes)
        elif kind == KILL_POOL_PROCESS:
            await fleet.kill_pool_process()
        elif kind == CUT_SPECTATOR:
            while not fleet.spectators.cut_all():  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        else:
            line, moment = _CUTS[kind]
            (fleet.players if line == "player's line" else fleet.store).cut_next_write(moment)
        self._made[kind] += 1
