"""Counting a socket or a feed against the worker's limit, and its episode against its caller's."""

from types import TracebackType
from typing import Literal, Self

from msgspec import Struct

from arena.drops.drop import Drop
from arena.server.limits.limiter import Limiter
from arena.server.limits.memory import Footprint
from arena.server.limits.quotas import Quota
from arena.server.runtime import metrics


class _Held(Struct):
    quota: Quota
    drop: Drop
    size: int
    growth: int


class ConnectionSlot:
    """A place among the worker's connections, if one is free. An entrant needs none: its own limit holds."""

    def __init__(self, limiter: Limiter, kind: Literal["play", "feed"]) -> None:
        self._limiter = limiter
        self._open = metrics.CONNECTIONS.labels(kind)
        self._has_place = False
        self._held: _Held | None = None

    def __enter__(self) -> Self:
        self._open.inc()
        self._set_place(not self._limiter.is_full)
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._open.dec()
        self._set_place(False)
        self._release()

    @property
    def is_admitted(self) -> bool:
        return self._has_place or self._held is not None

    def require_place(self) -> None:
        if not self._has_place and self._limiter.is_full:
            raise self._limiter.no_room()
        self._set_place(True)

    def require_room(self, quota: Quota) -> None:
        """Raise `ArenaError` unless `quota` has room for an episode in place of this connection's last."""
        if quota.role != "entrant":
            self.require_place()
        if self._held is None or self._held.quota is not quota:
            return quota.require_room()
        held = self._held
        self._release()
        try:
            quota.require_room()
        finally:
            self._take(held)

    def require_room_to_grow(self) -> None:
        if self._held is not None:
            self._held.quota.require_room_to_grow()

    def hold(self, quota: Quota, footprint: Footprint) -> None:
        """Count an episode as this connection's, or raise and keep the last."""
        self.require_room(quota)
        self._release()
        self._take(_Held(quota, footprint.position.drop, footprint.drop, footprint.history))
        self._set_place(quota.role != "entrant")

    def note_growth(self, size: int) -> None:
        """The changes of this connection's episode now take `size` bytes."""
        if self._held is not None:
            self._held.quota.note_growth(size - self._held.growth)
            self._held.growth = size

    def _take(self, held: _Held) -> None:
        held.quota.hold(held.drop, held.size)
        held.quota.note_growth(held.growth)
        self._held = held

    def _release(self) -> None:
        if self._held is not None:
            self._held.quota.note_growth(-self._held.growth)
            self._held.quota.release(self._held.drop, self._held.size)
            self._held = None

    def _set_place(self, wanted: bool) -> None:
        if wanted != self._has_place:
            self._limiter.connections += 1 if wanted else -1
        self._has_place = wanted
