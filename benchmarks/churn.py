"""Memory while episodes are begun and abandoned, with a short expiry: `python -m benchmarks.churn`."""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx
import uvloop
from redis.asyncio import Redis

from arena.store.embedded.process import embedded_redis
from benchmarks import servers
from benchmarks.sockets import Socket
from benchmarks.workload import EDITS, STEP_FRAMES, TASK, require_effect, require_observation, reset_frame

MIB = 1 << 20
STEPS = 3
SAMPLES = 10


async def abandon_on_sockets(server: servers.Server, begun: Counter[str]) -> None:
    while True:
        socket = await Socket().open(server.port)
        require_observation(await socket.ask(reset_frame()))
        for number in range(STEPS):
            require_effect(number, await socket.ask(STEP_FRAMES[number]))
        socket.close()
        begun["socket"] += 1


async def abandon_over_http(server: servers.Server, begun: Counter[str]) -> None:
    async with httpx.AsyncClient(base_url=server.url, trust_env=False, timeout=60) as http:
        while True:
            http.cookies.clear()
            (await http.post("/reset", json={"task": TASK, "profile": "native"})).raise_for_status()
            for action in EDITS[:STEPS]:
                (await http.post("/step", json={"action": action})).raise_for_status()
            begun["http"] += 1


async def measure(server: servers.Server, redis_url: str, seconds: float) -> None:
    begun: Counter[str] = Counter()
    began = time.monotonic()
    print("| Seconds | Episodes | Worker, MiB | Redis, MiB | Keys |\n|---|---|---|---|---|")
    async with Redis.from_url(redis_url) as redis, asyncio.TaskGroup() as group:
        players = [
            group.create_task(each(server, begun)) for each in (abandon_on_sockets, abandon_over_http) * 3
        ]
        for _ in range(SAMPLES):
            await asyncio.sleep(seconds / SAMPLES)
            stored, keys = (await redis.info("memory"))["used_memory"], await redis.dbsize()
            print(
                f"| {time.monotonic() - began:.0f} | {begun.total():,} | {server.resident_bytes() / MIB:.1f} "
                f"| {stored / MIB:.2f} | {keys:,} |",
                flush=True,
            )
        for player in players:
            player.cancel()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--lifetime", default="5", help="Of an episode, in seconds")
    parser.add_argument("--cache-mib", default="16", help="Small, so that the caches fill early")
    asked = parser.parse_args()
    flags = "--practice-lifetime", asked.lifetime, "--max-cache-mib", asked.cache_mib
    with (
        tempfile.TemporaryDirectory(prefix="arena-churn-") as folder,
        embedded_redis(Path(folder), say=print) as url,
        servers._running("arena", "serve", "--port", "{port}", "--redis", url, *flags) as server,
    ):
        uvloop.run(measure(server, url, asked.seconds))


if __name__ == "__main__":
    main()
