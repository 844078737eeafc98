"""A worker's memory of things that it could work out again from Redis."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from arena.server.runtime import metrics

T = TypeVar("T")

_MOST_SIGHTINGS = 50_000


class Cache(Generic[T]):
    """Keeps the most recently used values up to a total weight.

    Concurrent misses share one `make`, which is cancelled once all of them are.

    It also keeps the latest value that weighs over half the capacity, which would otherwise drive out
    all the rest and be driven out by the next. One with a `name` is weighed in bytes, and is in the metrics.
    """

    def __init__(self, capacity: float, weigh: Callable[[T], int] = lambda _: 1, name: str = "") -> None:
        self._capacity = capacity
        self._weigh = weigh
        self._gauge = metrics.CACHED.labels(name) if name else None
        self._weight = 0
        self._values: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._outsize: dict[Hashable, tuple[T, int]] = {}
        self._making: dict[Hashable, asyncio.Task[T]] = {}
        self._waiting: Counter[asyncio.Task[T]] = Counter()

    def __contains__(self, key: Hashable) -> bool:
        """Whether the value is kept, or is being made."""
        return key in self._values or key in self._outsize or key in self._making

    async def get(self, key: Hashable, make: Callable[[], Awaitable[T]]) -> T:
        if key in self._values:
            self._values.move_to_end(key)
            return self._values[key][0]
        if key in self._outsize:
            return self._outsize[key][0]
        if key not in self._making:
            self._making[key] = asyncio.create_task(self._make(key, make))
        making = self._making[key]
        self._waiting[making] += 1
        try:
            return await asyncio.shield(making)
        finally:
            self._waiting[making] -= 1
            if not self._waiting[making]:
                del self._waiting[making], self._making[key]
                making.cancel()

    def peek(self, key: Hashable) -> T | None:
        """The value if it is kept, else None. It does not count as a use."""
        kept = self._values.get(key) or self._outsize.get(key)
        return None if kept is None else kept[0]

    def put(self, key: Hashable, value: T) -> None:
        weight = self._weigh(value)
        self._outsize.pop(key, None)
        if key in self._values:
            self._weight -= self._values.pop(key)[1]
        if weight > self._capacity / 2:
            self._outsize = {key: (value, weight)}
        else:
            self._values[key] = value, weight
            self._weight += weight
        while self._weight > self._capacity:
            self._weight -= self._values.popitem(last=False)[1][1]
        if self._gauge is not None:
            self._gauge.set(self._weight + sum(each for _, each in self._outsize.values()))

    def clear(self) -> None:
        self._values.clear()
        self._outsize.clear()
        self._weight = 0
        if self._gauge is not None:
            self._gauge.set(0)

    async def _make(self, key: Hashable, make: Callable[[], Awaitable[T]]) -> T:
        value = await make()
        self.put(key, value)
        return value


class Sightings:
    """Which keys have come up lately, to tell what is worth a place in a cache. It holds 4 MB at most."""

    def __init__(self) -> None:
        self._hashes: set[int] = set()

    def is_new(self, key: Hashable) -> bool:
        if (mark := hash(key)) in self._hashes:
            return False
        if len(self._hashes) >= _MOST_SIGHTINGS:
            self._hashes.clear()
        self._hashes.add(mark)
        return True
