"""Holding callers to a worker's limits."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Literal

from arena.episode.state import Identity
from arena.server.limits.caller import RequestContext
from arena.server.limits.pool import ProcessPool
from arena.server.limits.quotas import Quota, Quotas
from arena.server.runtime.process import most_open_files
from arena.server.settings import ServerLimits, flag_of
from arena.store.keys import secret_hash
from arena.wire.errors import ArenaError

# The rest are for entrants, for HTTP requests, and for telling those who are refused.
_SHARE_OF_FILES = 0.85
# Dealing a small drop takes about as long as this many steps.
_STEPS_A_DEAL = 16
_LONGEST_OPENING_S = 2


class Limiter:
    """Practice waits on the semaphores `steps` and `dealing`. Entrants do not, so they are served first."""

    def __init__(self, limits: ServerLimits) -> None:
        self.limits = limits
        self.quotas = Quotas(limits)
        self.pool = ProcessPool(limits.processes)
        self.steps = asyncio.Semaphore(limits.practice_at_once)
        self.dealing = asyncio.Semaphore(max(1, limits.practice_at_once // _STEPS_A_DEAL))
        self.connections = 0
        self._most_connections = min(limits.connections, int(most_open_files() * _SHARE_OF_FILES))

    @property
    def is_full(self) -> bool:
        return self.connections >= self._most_connections

    def no_room(self) -> ArenaError:
        return ArenaError(
            f"This worker has its {self._most_connections:,} connections ({flag_of('connections')}, or "
            "its open files). Try again shortly.",
            "CAPACITY_REACHED",
        )

    def charge_address(self, caller: RequestContext) -> Quota:
        """Charge for practice. Like every `charge_` method, it raises `ArenaError` if the quota is spent."""
        quota = self.quotas.of("practice", caller.address)
        caller.charge(quota)
        return quota

    def charge_public(self, caller: RequestContext) -> None:
        """Charge for watching, joining and all else that is not play."""
        caller.charge(self.quotas.of("public", caller.address))

    def admit_probe(self, caller: RequestContext) -> None:
        """A monitor's request counts against no rate, and waits only for others of its kind."""
        caller.quota, caller.is_paid = self.quotas.of("probe", caller.address), True

    def charge_player(self, caller: RequestContext, identity: Identity) -> Quota:
        """Charge whoever plays an episode: its entrant or, in practice, the caller's address."""
        if identity.place is None:
            return self.charge_address(caller)
        # Such an id is the tournament, the entrant, the round and the drop.
        quota = self.quotas.of("entrant", identity.id.rsplit(".", 2)[0])
        caller.charge(quota)
        return quota

    @asynccontextmanager
    async def charging_secret(self, caller: RequestContext, secret: str) -> AsyncIterator[None]:
        """Wrap the look-up of a token or an episode's key. It pays if it is valid; else the address does."""
        caller.charge(self.quotas.of("entrant", secret_hash(secret)))
        await caller.take_turn()
        try:
            yield
        except ArenaError as error:
            if error.code in ("UNAUTHORIZED", "NO_EPISODE"):
                caller.is_paid = caller.has_had_turn = False
                self.charge_public(caller)
            raise

    async def pace_opening(self, caller: RequestContext) -> None:
        """Wait until the caller's address may open another socket. Not for long: it may be an entrant."""
        quota = self.quotas.of("opening", caller.address)
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_OPENING_S):
                await quota.light_time.take_turn(quota.step_s, caller.has_left)

    async def settle(self, caller: RequestContext, role: Literal["practice", "public"]) -> None:
        """Call this before a reply goes out, so that no kind of message is free. It never raises.

        One that nobody has paid for is charged to its address, as `role`. One that has not waited its turn,
        such as a refusal, does so now.
        """
        if not caller.is_paid:
            with suppress(ArenaError):
                caller.charge(self.quotas.of(role, caller.address))
        if not caller.has_had_turn:
            with suppress(ArenaError):
                await caller.take_turn()
