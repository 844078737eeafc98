"""Requests a second on one worker: ours, and the three baselines."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from itertools import chain, cycle

import uvloop
from msgspec import Struct

from benchmarks import servers
from benchmarks.figures import Figure
from benchmarks.servers import Server
from benchmarks.sockets import Socket
from benchmarks.workload import STEP_FRAMES, require_effect, require_observation, reset_frame

CONNECTIONS = 64
TURN_S = 1.0
WARM_UP_TURNS = 2
TURNS = 12

Judge = Callable[[int, bytes], None]
Contender = tuple[AbstractContextManager[Server], Judge]


class Load(Struct, frozen=True):
    """Requests a second, and the CPU seconds that each cost the server and the load generator."""

    rate: float
    server_cpu: float
    generator_cpu: float


def measure(scale: float) -> list[Figure]:
    contenders: dict[str, Contender] = {
        "Stock OpenEnv, pandas step": (servers.stock("pandas"), require_effect),
        "Stock OpenEnv, empty step": (servers.stock("empty"), _any_observation),
        "Starlette echo with a durable write": (servers.echo(), _any_observation),
        "Clean Arena": (servers.arena(), require_effect),
    }
    loads = dict(zip(contenders, _in_turns(list(contenders.values()), scale), strict=True))
    pandas, empty, echo, ours = (load.rate for load in loads.values())
    return [
        *(figure for name, load in loads.items() for figure in _figures(name, load)),
        Figure("Requests/s against the stock empty step", ours / empty, "×", 0.45, 0.6, more=True),
        Figure("Requests/s against the stock pandas step", ours / pandas, "×", 12, 25, more=True),
        Figure("Requests/s against the echo", ours / echo, "×"),
    ]


def measure_ours(scale: float) -> list[Figure]:
    return _figures("Clean Arena", *_in_turns([(servers.arena(), require_effect)], scale))


def _figures(name: str, load: Load) -> list[Figure]:
    return [
        Figure(f"{name}: requests", load.rate, "/s"),
        Figure(f"{name}: server CPU a request", load.server_cpu * 1e6, "µs"),
        Figure(f"{name}: load generator CPU a request", load.generator_cpu * 1e6, "µs"),
    ]


def _any_observation(step: int, reply: bytes) -> None:
    require_observation(reply)


def _in_turns(contenders: list[Contender], scale: float) -> list[Load]:
    with ExitStack() as running:
        ready = [(running.enter_context(starting), judge) for starting, judge in contenders]
        return uvloop.run(_take_turns(ready, max(1, round(TURNS * scale))))


async def _take_turns(ready: list[tuple[Server, Judge]], turns: int) -> list[Load]:
    """One server is loaded at a time, briefly and often, so that a machine's changing pace falls on all."""
    teams = [
        (server, [_Player(await Socket().open(server.port), judge, number) for number in range(CONNECTIONS)])
        for server, judge in ready
    ]
    rounds = [[await _turn(*team) for team in teams] for _ in range(WARM_UP_TURNS + turns)]
    for _, players in teams:
        for player in players:
            player.socket.close()
    totals = (map(sum, zip(*each, strict=True)) for each in zip(*rounds[WARM_UP_TURNS:], strict=True))
    return [Load(count / seconds, cpu / count, own / count) for count, seconds, cpu, own in totals]


class _Player:
    """Plays one episode after another. First ones of unequal length keep players from going in step."""

    def __init__(self, socket: Socket, judge: Judge, number: int) -> None:
        self.socket = socket
        self.answered = 0
        self._judge = judge
        episode = [None, *range(len(STEP_FRAMES))]
        self._steps = chain(episode[: 1 + number % len(episode)], cycle(episode))

    async def play(self, until: float) -> None:
        while time.perf_counter() < until:
            if (step := next(self._steps)) is None:
                require_observation(await self.socket.ask(reset_frame()))
            else:
                self._judge(step, await self.socket.ask(STEP_FRAMES[step]))
            self.answered += 1


async def _turn(server: Server, players: list[_Player]) -> list[float]:
    """Its requests, its seconds up to the last reply, and the CPU seconds of the server and of ourselves."""

    def readings() -> tuple[float, ...]:
        answered = sum(player.answered for player in players)
        return answered, time.perf_counter(), server.cpu_seconds(), time.process_time()

    before, until = readings(), time.perf_counter() + TURN_S
    async with asyncio.TaskGroup() as playing:
        for player in players:
            playing.create_task(player.play(until))
    return [new - old for new, old in zip(readings(), before, strict=True)]
