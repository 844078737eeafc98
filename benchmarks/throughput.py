"""Requests a second on one worker: ours, and the three baselines."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from statistics import fmean

import uvloop
from msgspec import Struct

from benchmarks import servers
from benchmarks.figures import Figure
from benchmarks.servers import Server
from benchmarks.sockets import Socket
from benchmarks.workload import STEP_FRAMES, require_effect, require_observation, reset_frame

CONNECTIONS = 64
WARM_UP_S = 1.0
MEASURE_S = 2.0
TURNS = 6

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
        Figure("Requests/s against the stock empty step", ours / empty, "×", 0.33, 0.6, more=True),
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
    """One server is loaded at a time, briefly and often, so that a machine's changing pace falls on all."""
    with ExitStack() as running:
        ready = [(running.enter_context(starting), judge) for starting, judge in contenders]
        turns = [[uvloop.run(_drive(*each)) for each in ready] for _ in range(max(1, round(TURNS * scale)))]
    return [_together(loads) for loads in zip(*turns, strict=True)]


def _together(loads: Sequence[Load]) -> Load:
    rates = [load.rate for load in loads]
    return Load(
        fmean(rates),
        fmean([load.server_cpu for load in loads], rates),
        fmean([load.generator_cpu for load in loads], rates),
    )


async def _drive(server: Server, judge: Judge) -> Load:
    answered, stopping = 0, False

    async def play(socket: Socket, first_steps: int) -> None:
        nonlocal answered
        # First episodes of unequal length keep the connections from all resetting at once.
        frames = STEP_FRAMES[:first_steps]
        while not stopping:
            require_observation(await socket.ask(reset_frame()))
            answered += 1
            for step, frame in enumerate(frames):
                judge(step, await socket.ask(frame))
                answered += 1
                if stopping:
                    break
            frames = STEP_FRAMES
        socket.close()

    def readings() -> tuple[float, ...]:
        return answered, time.perf_counter(), server.cpu_seconds(), time.process_time()

    sockets = [await Socket().open(server.port) for _ in range(CONNECTIONS)]
    async with asyncio.TaskGroup() as players:
        for number, socket in enumerate(sockets):
            players.create_task(play(socket, number % len(STEP_FRAMES)))
        await asyncio.sleep(WARM_UP_S)
        before = readings()
        await asyncio.sleep(MEASURE_S)
        requests, seconds, cpu, own_cpu = (new - old for new, old in zip(readings(), before, strict=True))
        stopping = True
    return Load(requests / seconds, cpu / requests, own_cpu / requests)
