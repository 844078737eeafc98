"""Keeping heavy work off the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Below this, a step takes less time than the hand-over to a thread is worth.
_LIGHT_CELLS = 10_000


async def compute(cells: int, work: Callable[[], T]) -> T:
    """Do pure work on so many cells: at once if it is light, else in a thread."""
    return work() if cells <= _LIGHT_CELLS else await asyncio.to_thread(work)
