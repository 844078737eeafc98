"""Processor time to deal the expert tasks at three sizes: `python -m benchmarks.expert_dealing`."""

import argparse
import time

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.spec import Task


def seconds_to_deal(task: Task, seed: int, rows: int | None) -> float:
    start = time.process_time()
    deal(task, seed, rows)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    print(f"{'Task':16}{'Default':>9}{'10,000':>9}{'100,000':>9}{'Ratio':>7}")
    for task in Catalogue().newest():
        if task.sources:
            default, small, large = (seconds_to_deal(task, seed, rows) for rows in (None, 10_000, 100_000))
            print(f"{task.id:16}{default:8.2f}s{small:8.2f}s{large:8.2f}s{large / small:7.1f}", flush=True)


if __name__ == "__main__":
    main()
