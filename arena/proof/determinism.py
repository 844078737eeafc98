"""Dealing the same drops in another process. Run as a module, it is that process."""

import os
import subprocess
import sys
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.spec import Task
from arena.wire.errors import ArenaError
from arena.wire.records import digest


class Order(Struct, frozen=True):
    folders: list[str]
    task: str
    seeds: int
    rows: int | None


def digests_elsewhere(order: Order) -> list[str | None]:
    """For each seed, `digest_of` as a fresh process with another hash seed finds it."""
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=msgspec.json.encode(order),
        capture_output=True,
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        check=False,
    )
    if done.returncode:
        reason = done.stderr.decode(errors="replace").splitlines() or ["it was ended"]
        raise ArenaError(f"A second process could not deal {order.task}: {reason[-1]}")
    return msgspec.json.decode(done.stdout, type=list[str | None])


def digest_of(task: Task, seed: int, rows: int | None) -> str | None:
    """Of the whole drop, its truth included; None if it cannot be dealt."""
    try:
        return digest(deal(task, seed, rows).record())
    except ArenaError:
        return None


def _main() -> None:
    order = msgspec.json.decode(sys.stdin.buffer.read(), type=Order)
    task = Catalogue(map(Path, order.folders)).get(order.task)
    digests = [digest_of(task, seed, order.rows) for seed in range(order.seeds)]
    sys.stdout.buffer.write(msgspec.json.encode(digests))


if __name__ == "__main__":
    _main()
