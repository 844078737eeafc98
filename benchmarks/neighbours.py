"""Others' small steps while one agent works on a large table: `python -m benchmarks.neighbours`."""

import argparse
import asyncio
import time
from collections.abc import Coroutine
from statistics import quantiles

import uvloop

from benchmarks import servers
from benchmarks.sockets import Socket
from benchmarks.workload import (
    STEP_FRAMES,
    TASK,
    fresh_seed,
    require_effect,
    require_observation,
    reset_frame,
)

THINKING_S = 0.05


async def play_small(port: int, working: asyncio.Task[None], waits: list[float]) -> None:
    socket = await Socket().open(port)
    while not working.done():
        require_observation(await socket.ask(reset_frame()))
        for number, frame in enumerate(STEP_FRAMES):
            await asyncio.sleep(THINKING_S)
            if working.done() and len(waits) > 1:
                break
            began = time.monotonic()
            require_effect(number, await socket.ask(frame))
            waits.append(time.monotonic() - began)
    socket.close()


async def play_large(port: int, rows: int, episodes: int) -> None:
    """Without a pause, and dealing included."""
    socket = await Socket().open(port)
    for _ in range(episodes):
        reset = reset_frame(task=TASK, profile="native", seed=fresh_seed(), rows=rows)
        require_observation(await socket.ask(reset))
        for number, frame in enumerate(STEP_FRAMES):
            require_effect(number, await socket.ask(frame))
    socket.close()


async def waits_during(work: Coroutine[None, None, None], port: int, agents: int) -> str:
    waits: list[float] = []
    working = asyncio.create_task(work)
    await asyncio.gather(working, *(play_small(port, working, waits) for _ in range(agents)))
    cuts = quantiles([wait * 1000 for wait in waits], n=100, method="inclusive")
    return f"{len(waits):,} steps, median {cuts[49]:.1f} ms, p99 {cuts[98]:.1f}, worst {max(waits) * 1e3:.0f}"


async def measure(port: int, agents: int, rows: int, episodes: int) -> None:
    await waits_during(asyncio.sleep(2), port, 1)
    print(f"Alone: {await waits_during(asyncio.sleep(5), port, agents)}")
    print(f"Beside {rows:,} rows: {await waits_during(play_large(port, rows, episodes), port, agents)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=10)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--episodes", type=int, default=3, help="On the large table")
    asked = parser.parse_args()
    with servers.arena() as server:
        uvloop.run(measure(server.port, asked.agents, asked.rows, asked.episodes))


if __name__ == "__main__":
    main()
