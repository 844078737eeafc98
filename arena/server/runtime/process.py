"""Fitting a worker's process to many connections and to work in threads."""

import asyncio
import gc
import resource
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

T = TypeVar("T")

# The loop gives up the interpreter at every read and write, and waits this long to get it back from a thread.
_SWITCH_INTERVAL_S = 0.0005
# The second is the most that macOS grants, whatever it gives as the hard limit.
_FILES_WANTED = (1 << 20, 10_240)
# Only the youngest generation is collected unasked. Among a few busy sockets, most of it dies if it is given
# time. In a crowd most of it lives, and is quickest to walk while it is still in the processor's cache.
_YOUNG_AMONG_FEW, _YOUNG_IN_A_CROWD, _NEVER = 2000, 200, 2**31 - 1
_CROWD = 500
_FULL_COLLECTION_S = 300


_is_tuned = False


@asynccontextmanager
async def tuned(connections: Callable[[], int]) -> AsyncIterator[None]:
    """Tune the interpreter for serving. This affects the whole process, so only its owner may ask for it.

    `connections` returns how many sockets are open.
    """
    global _is_tuned
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    # A full collection stops every thread, and need not walk what was imported.
    gc.freeze()
    collecting = asyncio.create_task(_collect_rarely(connections))
    _is_tuned = True
    try:
        yield
    finally:
        _is_tuned = False
        collecting.cancel()


def raise_open_file_limit() -> None:
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    for wanted in _FILES_WANTED:
        wanted = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if wanted > most_open_files():
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


async def _collect_rarely(connections: Callable[[], int]) -> None:
    """Until cancelled, make full collections by the clock, and not whenever the heap has grown by a quarter.

    One stops the worker while it walks every episode, and finds next to nothing: episodes, drops and closed
    sockets have no reference cycles, so they are freed at once.
    """
    usual = gc.get_threshold()
    try:
        while True:
            for _ in range(_FULL_COLLECTION_S):
                young = _YOUNG_AMONG_FEW if connections() < _CROWD else _YOUNG_IN_A_CROWD
                gc.set_threshold(young, _NEVER, _NEVER)
                await asyncio.sleep(1)
            gc.collect()
    finally:
        gc.set_threshold(*usual)


def run_heavy(work: Callable[[], T]) -> T:
    """Do a thread's job: `uncollected` in a tuned process, and with the collector left alone in any other."""
    return uncollected(work) if _is_tuned else work()


def uncollected(work: Callable[[], T]) -> T:
    """Do heavy work with no collection, which would stop every thread while it walked the work's long lists.

    The first of several jobs to begin ends the pause when it is done, so a busy worker still collects.
    """
    if not gc.isenabled():
        return work()
    gc.disable()
    try:
        return work()
    finally:
        gc.enable()


def most_open_files() -> int:
    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if soft == resource.RLIM_INFINITY else soft
