"""Ranking a large tournament, and serving its standings to many readers."""

import random
import time

from msgspec.structs import replace

from arena.client.host import Host
from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.referee.grading import grade
from arena.tournament.standings import EpisodeResult, rank_results
from benchmarks import servers
from benchmarks.figures import Figure
from benchmarks.workload import TASK, fresh_seed

ENTRANTS = 1_000
DROPS = 50
READERS = 100


def measure(scale: float) -> list[Figure]:
    names = [f"agent-{number}" for number in range(max(2, int(ENTRANTS * scale)))]
    ranking, reading = _ranking_seconds(names), _reading_seconds(names)
    title = f"Standings of {len(names):,} entrants × {DROPS} drops"
    return [
        Figure(f"{title}: ranking", ranking, "s", 1),
        Figure(f"{title}: server CPU a reader", reading * 1e3, "ms"),
        Figure(f"{title}: a reader against ranking", reading / ranking, "×", 0.1),
    ]


def _ranking_seconds(names: list[str]) -> float:
    """Entrants of unequal skill, with luck on each drop. Loading SciPy counts, as in a first ranking."""
    drop = deal(Catalogue().get(TASK), fresh_seed())
    untouched, luck = grade(drop, drop.report), random.Random(0)
    slots = [(1, number) for number in range(1, DROPS + 1)]
    results = [
        EpisodeResult(
            entrant=entrant,
            round=round_,
            drop=number,
            steps=1,
            grade=replace(untouched, score=0.7 * entrant / len(names) + 0.3 * luck.random()),
        )
        for entrant in range(1, len(names) + 1)
        for round_, number in slots
    ]
    start = time.process_time()
    rank_results(names, slots, results)
    return time.process_time() - start


def _reading_seconds(names: list[str]) -> float:
    """Nobody plays this round, but ranking it still compares every pair of entrants on every drop."""
    with servers.arena() as server, Host(server.url, servers.HOST_TOKEN) as host, Host(server.url) as reader:
        tournament = host.create("Benchmark", [{"task": TASK, "drops": DROPS}]).id
        host.invite_all(tournament, names)
        host.start(tournament)
        host.close_round(tournament)
        while not reader.standings(tournament).final:
            time.sleep(0.1)
        before = server.cpu_seconds()
        for _ in range(READERS):
            reader.fetch(tournament, "/standings")
        return (server.cpu_seconds() - before) / READERS
