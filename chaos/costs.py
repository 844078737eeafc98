"""`python -m chaos.costs`: what a connected episode and a step cost a worker and Redis. Linux only."""

import argparse
import asyncio
import os
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

from arena.client import AsyncClient
from arena.client.session import StepResult
from arena.store.keys import TournamentKeys
from chaos import game
from chaos.fleet import Fleet, running

AGENTS, STEPS = 200, 12


async def _used(fleet: Fleet, tournament: str) -> dict[str, float]:
    """Redis's memory is without the feed, which is trimmed to a fixed length."""
    redis = await fleet.redis.call("INFO", "cpu", "memory", "persistence")
    feed = await fleet.redis.call("MEMORY", "USAGE", TournamentKeys(tournament).feed, "SAMPLES", 0)
    worker = Path(f"/proc/{fleet.workers[0].pid}/stat").read_text().rpartition(")")[2].split()  # noqa: ASYNC240
    return {
        "worker CPU, µs": (int(worker[11]) + int(worker[12])) * 1e6 / os.sysconf("SC_CLK_TCK"),
        "worker memory, bytes": int(worker[21]) * os.sysconf("SC_PAGE_SIZE"),
        "Redis CPU, µs": (redis["used_cpu_sys"] + redis["used_cpu_user"]) * 1e6,
        "Redis memory, bytes": redis["used_memory"] - redis["mem_clients_normal"] - feed,
        "Redis file, bytes": redis["aof_current_size"],
    }


async def _play(name: str, client: AsyncClient, result: StepResult) -> None:
    while not result.done:
        result = await client.step(game.choose(name, result.observation))


async def measure(folder: Path) -> None:
    async with running(folder, 1, 0) as fleet, AsyncExitStack() as stack:
        entries = await game.create(fleet, game.Shape(AGENTS + 2, 1, 1, STEPS))
        tournament, url = entries.tournament, f"http://127.0.0.1:{fleet.workers[0].port}"
        await game.as_host(fleet, lambda host: host.start(tournament))

        async def enter(name: str) -> tuple[str, AsyncClient, StepResult]:
            client = await stack.enter_async_context(AsyncClient(url))
            return name, client, await client.reset(tournament=tournament, token=entries.tokens[name])

        # One warms the worker up, and one never plays, so that the round does not close.
        first, _, *names = entries.tokens
        await _play(*await enter(first))
        before = await _used(fleet, tournament)
        seats = await asyncio.gather(*map(enter, names))
        seated = await _used(fleet, tournament)
        await asyncio.gather(*(_play(*each) for each in seats))
        after = await _used(fleet, tournament)
    print(f"{'':22}{'an episode':>12}{'a step':>10}")
    for what in before:
        episode, step = (seated[what] - before[what]) / AGENTS, (after[what] - seated[what]) / AGENTS / STEPS
        print(f"{what:22}{episode:12,.0f}{step:10,.0f}")


if __name__ == "__main__":
    argparse.ArgumentParser("python -m chaos.costs", description=__doc__).parse_args()
    with tempfile.TemporaryDirectory(prefix="arena-costs-") as scratch:
        asyncio.run(measure(Path(scratch)))
