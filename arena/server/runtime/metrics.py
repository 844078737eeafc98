"""What `/metrics` tells. Every label comes from a fixed set, and no figure from a table or its truth."""

import os
from contextlib import suppress
from pathlib import Path
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    disable_created_metrics,
    generate_latest,
    multiprocess,
)

from arena.wire.errors import Code

disable_created_metrics()  # type: ignore[no-untyped-call]
_OWN = CollectorRegistry()
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)

REQUESTS = Counter("arena_http_requests", "HTTP requests answered", ["route", "status"], registry=_OWN)
REFUSALS = Counter("arena_errors", "Errors sent, on sockets and over HTTP", ["code"], registry=_OWN)
# A series that began with its first error would have no rate to raise an alert.
for _code in get_args(Code):
    REFUSALS.labels(_code)
EPISODES = Counter("arena_practice_episodes", "Practice episodes begun", registry=_OWN)
STEPS = Histogram(
    "arena_step_seconds", "Steps answered, with their wait", ["role"], buckets=_BUCKETS, registry=_OWN
)
CONNECTIONS = Gauge(
    "arena_connections", "Open sockets and feeds", ["kind"], multiprocess_mode="livesum", registry=_OWN
)
CACHED = Gauge(
    "arena_cache_bytes",
    "The estimated size of a cache",
    ["cache"],
    multiprocess_mode="livesum",
    registry=_OWN,
)
POOL_JOBS = Counter("arena_pool_jobs", "Jobs given to pool processes", ["outcome"], registry=_OWN)
WORKERS = Gauge("arena_workers", "Workers that are serving", multiprocess_mode="livesum", registry=_OWN)


def exposition() -> bytes:
    """The figures of all this server's workers. Several keep theirs in files, which any of them can read."""
    folder = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
    if folder is None:
        return generate_latest(_OWN)
    for file in Path(folder).glob("gauge_live*.db"):
        pid = int(file.stem.rpartition("_")[2])
        if not _is_running(pid):
            # Another worker may be removing the same files.
            with suppress(FileNotFoundError):
                multiprocess.mark_process_dead(pid)  # type: ignore[no-untyped-call]
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
