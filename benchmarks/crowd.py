"""One worker that holds many connected episodes, each of which steps now and then."""

import asyncio
import time

import uvloop

from benchmarks import servers
from benchmarks.figures import Figure, percentile
from benchmarks.servers import Server
from benchmarks.sockets import Socket
from benchmarks.workload import (
    EDITS,
    STEP_FRAMES,
    TASK,
    fresh_seed,
    require_effect,
    require_observation,
    reset_frame,
)

EPISODES = 10_000
PACE_S = 10.0
TURNS = 2
_OPENING_AT_ONCE = 64


def measure(scale: float) -> list[Figure]:
    with servers.arena() as server:
        return uvloop.run(_hold(server, max(10, int(EPISODES * scale)), PACE_S * scale))


def measure_sharing(scale: float) -> list[Figure]:
    """What one more agent on a large drop costs, beside what the first one did."""
    with servers.arena() as server:
        return uvloop.run(_share(server, max(20_000, int(100_000 * scale)), 50))


async def _hold(server: Server, episodes: int, pace: float) -> list[Figure]:
    gate = asyncio.Semaphore(_OPENING_AT_ONCE)
    (await _seat(server, len(STEP_FRAMES), gate)).close()
    empty = server.resident_bytes()
    # As on a server that has run for a while, the episodes are at every stage of play.
    stages = [number % (len(EDITS) - TURNS + 1) for number in range(episodes)]
    sockets = await asyncio.gather(*(_seat(server, stage, gate) for stage in stages))
    start, cpu = time.perf_counter() + 0.5, server.cpu_seconds()
    delays: list[float] = []

    async def play(number: int) -> None:
        for turn in range(TURNS):
            # Timed from when the step was due, so a stall counts against every step that it held up.
            due, step = start + (turn + number / episodes) * pace, stages[number] + turn
            await asyncio.sleep(due - time.perf_counter())
            require_effect(step, await sockets[number].ask(STEP_FRAMES[step]))
            delays.append(time.perf_counter() - due)

    await asyncio.gather(*map(play, range(episodes)))
    name = f"{episodes:,} episodes, a step every {pace:g} s"
    return [
        Figure(f"{name}: median delay", percentile(delays, 0.5) * 1e3, "ms"),
        Figure(f"{name}: p99 delay", percentile(delays, 0.99) * 1e3, "ms", 100),
        Figure(f"{name}: server CPU a step", (server.cpu_seconds() - cpu) / len(delays) * 1e6, "µs"),
        Figure(f"{name}: memory each", (server.resident_bytes() - empty) / episodes / 1e3, "KB", 200, 80),
    ]


async def _seat(server: Server, steps: int, gate: asyncio.Semaphore) -> Socket:
    async with gate:
        socket = await Socket().open(server.port)
        require_observation(await socket.ask(reset_frame()))
        for step in range(steps):
            require_effect(step, await socket.ask(STEP_FRAMES[step]))
        return socket


async def _share(server: Server, rows: int, agents: int) -> list[Figure]:
    reset = reset_frame(task=TASK, profile="native", seed=fresh_seed(), rows=rows)
    sockets = [await Socket().open(server.port) for _ in range(agents)]
    sizes = [server.resident_bytes()]
    for socket in sockets:
        require_observation(await socket.ask(reset))
        sizes.append(server.resident_bytes())
    return [
        Figure(f"Memory for the first agent on a drop of {rows:,} rows", (sizes[1] - sizes[0]) / 1e3, "KB"),
        Figure("Memory for each further agent", max(0, sizes[-1] - sizes[1]) / (agents - 1) / 1e3, "KB", 200),
    ]
