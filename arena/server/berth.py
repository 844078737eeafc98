"""What one lasting connection takes up of a worker."""

from types import TracebackType
from typing import Literal, Self

from arena.drops.drop import Drop
from arena.server import metrics
from arena.server.admission import Admission
from arena.server.callers import Account
from arena.server.metered import MeteredSeat


class Berth:
    """A place among the worker's connections, if one is free. An entrant needs none: its own limit holds."""

    def __init__(self, admission: Admission, kind: Literal["play", "feed"]) -> None:
        self._admission = admission
        self._open = metrics.CONNECTIONS.labels(kind)
        self._has_place = False
        self._held: tuple[Account, Drop, int] | None = None

    def __enter__(self) -> Self:
        self._open.inc()
        self._set_place(not self._admission.is_full)
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._open.dec()
        self._set_place(False)
        if self._held is not None:
            self._held[0].release(*self._held[1:])

    @property
    def is_admitted(self) -> bool:
        return self._has_place or self._held is not None

    def require_place(self) -> None:
        if not self._has_place and self._admission.is_full:
            raise self._admission.no_room()
        self._set_place(True)

    def require_room(self, account: Account) -> None:
        """For one more episode of this caller's, or for one in the place of that which is held."""
        if account.role != "entrant":
            self.require_place()
        if self._held is None or self._held[0] is not account:
            return account.require_room()
        account.release(*self._held[1:])
        try:
            account.require_room()
        finally:
            account.hold(*self._held[1:])

    def hold(self, seat: MeteredSeat) -> None:
        """Count a seat as this connection's, or raise and keep the one that it had."""
        account = self._admission.charge_player(seat.identity)
        self.require_room(account)
        if self._held is not None:
            self._held[0].release(*self._held[1:])
        self._held = account, seat.episode.drop, seat.footprint.drop
        account.hold(*self._held[1:])
        self._set_place(account.role != "entrant")

    def _set_place(self, wanted: bool) -> None:
        self._admission.connections += wanted - self._has_place
        self._has_place = wanted
