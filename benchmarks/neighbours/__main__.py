"""`python -m benchmarks.neighbours`: prints the table of docs/limits.md, and fails if a target is missed."""

import argparse
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import httpx
import msgspec
import psutil
import redis
import uvloop
from msgspec import Struct
from prometheus_client.parser import text_string_to_metric_families

from arena.client.host import Host
from arena.store.embedded.process import embedded_redis
from arena.wire.hosting import RoundSpec
from benchmarks import servers
from benchmarks.figures import percentile
from benchmarks.neighbours.callers import BEHAVIOURS, Behaviour, Neighbour, behave_for, prepare
from benchmarks.sockets import Socket
from benchmarks.workload import EDITS, STEP_FRAMES, TASK, InvalidRun, require_observation, reset_frame

LEAST_PACE, MOST_P99_S = 0.5, 0.1
SMALL_REDIS = 100_000_000
_ON_A_SMALL_REDIS = (Neighbour.large_refusals, Neighbour.large_steps, Neighbour.growing_forks)
_READERS = (Neighbour.head_to_head, Neighbour.standings, Neighbour.many_reads, Neighbour.many_feeds)
_UNDO = msgspec.json.encode({"type": "step", "data": {"op": "undo"}})
_HONEST_STEPS = [*STEP_FRAMES[: len(EDITS)], *[_UNDO] * len(EDITS)]
_DROPS, _STEPS_A_DROP = 50, 4800
_HEADING = (
    "| The neighbour | Pace | p99, ms | Worst, ms | Redis, MiB | Worker, MiB | Pool jobs | Its answers |\n"
    "|---|--:|--:|--:|--:|--:|--:|---|"
)


class Case(Struct, frozen=True):
    behaviour: Behaviour
    maxmemory: int = 0

    @property
    def name(self) -> str:
        return self.behaviour.__name__ + ("_small_redis" if self.maxmemory else "")

    @property
    def title(self) -> str:
        return f"{self.behaviour.__doc__}{', on a Redis of 100 MB' if self.maxmemory else ''}"


CASES = [Case(each) for each in BEHAVIOURS] + [Case(each, SMALL_REDIS) for each in _ON_A_SMALL_REDIS]


class HonestEntrant:
    """Takes each step as soon as the last is answered, in a tournament of its own."""

    def __init__(self, host: Host, server: servers.Server) -> None:
        self._port = server.port
        self._tournament = host.create("Honest", [RoundSpec(TASK, _DROPS, 3600)], max_steps=10_000).id
        self._token = host.invite(self._tournament, "honest")
        self._drops = iter(range(1, _DROPS + 1))
        host.start(self._tournament)

    async def waits(self, seconds: float) -> list[float]:
        waits: list[float] = []
        socket, end = await Socket().open(self._port), time.monotonic() + seconds
        for frame in cycle(_HONEST_STEPS):
            if len(waits) % _STEPS_A_DROP == 0:
                entry = reset_frame(tournament=self._tournament, token=self._token, drop=next(self._drops))
                require_observation(await socket.ask(entry))
            began = time.monotonic()
            require_observation(await socket.ask(frame))
            waits.append(time.monotonic() - began)
            if began > end:
                break
        socket.close()
        return waits


def measure(case: Case, seconds: float, scale: float) -> tuple[str, bool]:
    """A row of the table, and whether it meets the targets. Pace is against a run just before, alone."""
    with _fresh_server(case.maxmemory) as (server, store), Host(server.url, servers.HOST_TOKEN) as host:
        stage = prepare(host, scale, with_crowd=case.behaviour in _READERS)
        honest = HonestEntrant(host, server)
        # In a process of its own, so that its large frames do not hold up the honest client.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(behave_for, case.behaviour, server.url, stage, 0).result()
            alone = uvloop.run(honest.waits(seconds / 4))
            jobs_before = _pool_jobs(server)
            answers = process.submit(behave_for, case.behaviour, server.url, stage, seconds)
            beside = uvloop.run(honest.waits(seconds))
            told = ", ".join(f"{count:,} {verdict}" for verdict, count in answers.result().most_common())
        jobs = _pool_jobs(server) - jobs_before
        worker_bytes = psutil.Process(server.pid).memory_info().rss
        redis_bytes = msgspec.convert(store.info("memory"), dict)["used_memory"]
        # The host's calls must still work.
        host.disqualify(stage.tournament, "neighbour")
        host.cancel(stage.tournament)
    pace = (len(beside) / sum(beside)) / (len(alone) / sum(alone))
    p99 = percentile(beside, 0.99)
    waits = f"{p99 * 1e3:.1f} | {max(beside) * 1e3:.0f}"
    used = f"{redis_bytes >> 20} | {worker_bytes >> 20} | {jobs}"
    row = f"| {case.title} | {pace:.2f} | {waits} | {used} | {told or 'none'} |"
    return row, bool(told) and pace >= LEAST_PACE and p99 < MOST_P99_S


@contextmanager
def _fresh_server(maxmemory: int) -> Iterator[tuple[servers.Server, redis.Redis]]:
    with (
        tempfile.TemporaryDirectory(prefix="arena-bench-") as folder,
        embedded_redis(Path(folder), say=lambda _: None) as url,
        redis.Redis.from_url(url) as store,
    ):
        store.config_set("maxmemory", maxmemory)
        with servers.arena("--redis", url) as server:
            yield server, store


def _pool_jobs(server: servers.Server) -> int:
    for family in text_string_to_metric_families(httpx.get(f"{server.url}/metrics", trust_env=False).text):
        if family.name == "arena_pool_jobs":
            return round(sum(sample.value for sample in family.samples))
    raise InvalidRun("The server does not count its pool's jobs.")


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.neighbours", description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=[case.name for case in CASES], metavar="NAME", help="%(choices)s"
    )
    parser.add_argument("--seconds", type=float, default=16, help="beside each neighbour")
    parser.add_argument("--scale", type=float, default=1.0, help="shrink the sizes, for a quick trial")
    options = parser.parse_args()
    print(_HEADING)
    missed = []
    for case in CASES:
        if options.only is None or case.name in options.only:
            row, is_met = measure(case, options.seconds, options.scale)
            print(row, flush=True)
            if not is_met:
                missed.append(case.name)
    if missed:
        print(f"\nUnder half its pace, a p99 of 100 ms, or a neighbour never answered: {', '.join(missed)}.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
