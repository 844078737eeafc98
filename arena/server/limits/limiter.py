"""Holding callers to a worker's limits."""

import asyncio
import hmac
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from arena.episode.state import Identity
from arena.server.limits.quotas import Quota, Quotas, visit
from arena.server.runtime.process import most_open_files
from arena.server.settings import Settings, flag_of
from arena.store.keys import secret_hash
from arena.wire.errors import ArenaError

# The rest are for entrants, for HTTP requests, and for telling those who are refused.
_SHARE_OF_FILES = 0.85
# Dealing a small drop takes about as long as this many steps.
_STEPS_A_DEAL = 16


class Limiter:
    """Practice queues for `steps` and `dealing`, so that the loop has time for entrants, who do not."""

    def __init__(self, settings: Settings) -> None:
        self.limits = limits = settings.limits
        self.quotas = Quotas(limits)
        self.steps = asyncio.Semaphore(limits.practice_at_once)
        self.dealing = asyncio.Semaphore(max(1, limits.practice_at_once // _STEPS_A_DEAL))
        self.connections = 0
        self._most_connections = min(limits.connections, int(most_open_files() * _SHARE_OF_FILES))
        self._settings = settings

    @property
    def is_full(self) -> bool:
        return self.connections >= self._most_connections

    def no_room(self) -> ArenaError:
        return ArenaError(
            f"This worker has its {self._most_connections:,} connections ({flag_of('connections')}, or "
            "its open files). Try again shortly.",
            "CAPACITY_REACHED",
        )

    def charge_address(self) -> Quota:
        asking = visit()
        quota = self.quotas.of("practice", asking.address)
        asking.charge(quota)
        return quota

    def charge_public(self) -> None:
        """For watching, joining and all else that is not play."""
        visit().charge(self.quotas.of("public", visit().address))

    def charge_player(self, identity: Identity) -> Quota:
        """Whoever plays an episode: its entrant, or in practice the address."""
        if identity.place is None:
            return self.charge_address()
        # Such an id is the tournament, the entrant, the round and the drop.
        quota = self.quotas.of("entrant", identity.id.rsplit(".", 2)[0])
        visit().charge(quota)
        return quota

    @contextmanager
    def presenting(self, secret: str) -> Iterator[None]:
        """While an entrant's token or key is looked up. It pays if it is good, and else the address does."""
        asking = visit()
        asking.charge(self.quotas.of("entrant", secret_hash(secret)))
        try:
            yield
        except ArenaError as error:
            if error.code in ("UNAUTHORIZED", "NO_EPISODE"):
                asking.is_paid = False
                self.charge_public()
            raise

    def settle(self) -> None:
        """Count a request that was answered before it was known whose it is."""
        if not visit().is_paid:
            with suppress(ArenaError):
                self.charge_address()

    def admit_to_practice(self) -> Quota:
        """For whatever deals a practice drop. An episode's key is enough to go on with it."""
        quota = self.charge_address()
        expected = self._settings.practice_token_hash
        if expected is not None and not any(
            _is(token, known)
            for token in (visit().bearer, visit().offered)
            for known in (expected, self._settings.host_token_hash)
        ):
            raise ArenaError(
                "Practice on this server needs its practice token. Send it as `practice_token` in the "
                "reset, or as `Authorization: Bearer`; our client reads ARENA_PRACTICE_TOKEN.",
                "UNAUTHORIZED",
            )
        return quota

    def is_host(self) -> bool:
        return _is(visit().bearer, self._settings.host_token_hash)


def _is(token: str, expected_hash: str) -> bool:
    return bool(token) and hmac.compare_digest(secret_hash(token), expected_hash)
