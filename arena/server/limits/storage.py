"""Budgets of bytes in Redis, which all workers share.

A small write is judged by what this worker last heard, and reported with others a moment later, so a step
takes no round trip more. A large write, and any that would be refused, first brings the figures up to date.
"""

import asyncio
import logging
from collections import Counter
from functools import lru_cache

from arena.server.settings import MIB, ServerLimits, flag_of
from arena.store.ledger import Cleanup, Ledger, RedisMemory, WrittenKey, owner_of
from arena.wire.errors import ArenaError

logger = logging.getLogger("arena.storage")

# Of a Redis's `maxmemory`: the share that all practice may hold, and that one address or entrant may.
_FOR_PRACTICE, _FOR_ONE_CALLER = 1 / 2, 1 / 8
# How full it is when practice is refused, when entrants keep only `_LEAST_FOR_AN_ENTRANT`, and when idle
# practice is deleted. The rest is for ordinary steps in tournaments, and for the host.
_NO_PRACTICE, _NO_LARGE_LOGS, _DELETE_PRACTICE = 0.7, 0.8, 0.85
_LEAST_FOR_AN_ENTRANT = MIB
# Beyond this share of a budget, the finished episodes of whoever writes are deleted to make room.
_NEARLY_SPENT = 0.9
_IDLE_S = 60
# An honest log grows with its drop, so the budgets of an episode and an entrant do too.
_BYTES_A_CELL = 64
# What a key takes beside its contents, with its lines in the ledger.
KEY_BYTES = 512
# An episode can always be ended, by a step of up to this size.
_LAST_STEP_BYTES = 2048
_LARGE_WRITE = 256 << 10
_MOST_UNREPORTED = MIB
_KEYS_A_REPORT = 200
_TICK_S = 0.5

_owner_of = lru_cache(maxsize=4096)(owner_of)


def is_exempt(size: int, is_last: bool) -> bool:
    """Whether a step of `size` bytes is stored whatever the budgets say."""
    return is_last and size <= _LAST_STEP_BYTES


def check_episode(stored: int, cells: int, limits: ServerLimits) -> None:
    """Raise `ArenaError` unless an episode on a drop of so many `cells` may have `stored` bytes."""
    most = limits.episode_mib * MIB + _BYTES_A_CELL * cells
    if stored > most:
        raise ArenaError(
            f"With this step the episode's log would take over {_in_mib(most)} ({flag_of('episode_mib')}). "
            'Go on with smaller steps, or {"op": "submit"}.'
        )


class StorageBudgets:
    def __init__(self, ledger: Ledger, limits: ServerLimits) -> None:
        self._ledger = ledger
        self._limits = limits
        self._memory: RedisMemory | None = None
        self._total = 0
        # Only the owners that hold much. Any other is taken to hold nothing until the next report.
        self._held: Counter[str] = Counter()
        self._unreported: dict[str, WrittenKey] = {}
        self._added: Counter[str] = Counter()
        self._added_in_all = 0
        self._updating = asyncio.Lock()

    async def reserve(self, name: str, key: str, size: int, added: int, *, is_practice: bool = True) -> None:
        """Count a write that is about to add `added` bytes to an expiring key, and leave it with `size`.

        `name` is the address or the entrant that pays. Raises `ArenaError` if the write may not be made.
        """
        written = WrittenKey(key, _owner_of(name), KEY_BYTES + size)
        if self._is_clearly_allowed(written.owner, added, is_practice):
            self._note(written, added)
            return
        async with self._updating:
            # Another write may have brought the figures up to date while this one waited.
            if not self._is_clearly_allowed(written.owner, added, is_practice):
                await self._update(written.owner)
            refusal = self._refusal(written.owner, added, is_practice)
            if refusal is not None:
                raise refusal
            self._note(written, added)
            if added > _LARGE_WRITE:
                await self._report()

    def note_finished(self, name: str, key: str, size: int) -> None:
        """A practice episode's last step is stored. From now on it may be deleted to make room."""
        self._note(WrittenKey(key, _owner_of(name), KEY_BYTES + size, is_finished=True), 0)

    async def entrant_budget(self, cells: int, added: int) -> int:
        """The bytes that an entrant may hold in a round of so many `cells`, as it is about to add some."""
        if added > _LARGE_WRITE:
            async with self._updating:
                self._memory = await self._ledger.memory()
        most = round(self._limits.entrant_mib * MIB) + _BYTES_A_CELL * cells
        if self._is_fuller_than(_NO_LARGE_LOGS, added):
            return min(most, _LEAST_FOR_AN_ENTRANT)
        return min(most, max(_LEAST_FOR_AN_ENTRANT, self._capped(most, _FOR_ONE_CALLER)))

    async def check_archive(self, size: int) -> None:
        """Raise `ArenaError` unless an entrant's budget has room for two programs of `size` bytes."""
        most = await self.entrant_budget(0, size) / 2
        if size > most:
            raise ArenaError(
                f"The archive is too large: this server takes {_in_mib(most)} (half of "
                f"{flag_of('entrant_mib')}, or less while the store is short of memory)."
            )

    def over_entrant_budget(self, budget: int, added: int, *, is_hosted: bool) -> ArenaError:
        """A hosted run cannot go on with smaller steps, so in a shortage of memory it is made to wait."""
        if is_hosted and self._is_fuller_than(_NO_LARGE_LOGS, added):
            return ArenaError(
                "The store is short of memory, so a run's edits must wait. Raise Redis's `maxmemory`.",
                "UNAVAILABLE",
            )
        return ArenaError(
            f"An entrant's logs may take {_in_mib(budget)} in this round ({flag_of('entrant_mib')}, or less "
            'while the store is short of memory). Go on with smaller steps, or {"op": "submit"}.'
        )

    async def run(self) -> None:
        """Report to the ledger until cancelled. Whatever fails is left for the next tick."""
        while True:
            await asyncio.sleep(_TICK_S)
            try:
                await self.update()
            except ArenaError as error:
                logger.debug("The ledger must wait: %s", error)

    async def update(self) -> None:
        """Report what this worker has written, and hear what the others have."""
        async with self._updating:
            await self._update()

    async def _update(self, *owners: str) -> None:
        self._memory = await self._ledger.memory()
        if owners or self._unreported or self._is_fuller_than(_DELETE_PRACTICE, 0):
            await self._report(*owners)

    async def _report(self, *asked_about: str) -> None:
        waiting, added = list(self._unreported.values()), self._added.copy()
        for start in range(0, max(1, len(waiting)), _KEYS_A_REPORT):
            written = waiting[start : start + _KEYS_A_REPORT]
            owners = list({*asked_about, *(each.owner for each in written)})
            self._total, held = await self._ledger.report(written, owners, self._cleanup(is_first=start == 0))
            self._remember(held)
            for each in written:
                if self._unreported[each.key] is each:
                    del self._unreported[each.key]
        self._added -= added
        self._added_in_all = self._added.total()

    def _remember(self, held: dict[str, int]) -> None:
        for owner, size in held.items():
            if size > self._address_budget / 2:
                self._held[owner] = size
            else:
                del self._held[owner]

    def _note(self, written: WrittenKey, added: int) -> None:
        self._unreported[written.key] = written
        self._added[written.owner] += added
        self._added_in_all += added

    def _cleanup(self, *, is_first: bool) -> Cleanup:
        excess = 0
        if is_first and self._memory is not None:
            excess = max(0, self._memory.used - round(self._memory.most * _DELETE_PRACTICE))
        return Cleanup(
            idle_ms=_IDLE_S * 1000,
            owner_mark=round(self._address_budget * _NEARLY_SPENT),
            total_mark=round(self._practice_budget * _NEARLY_SPENT),
            bytes_to_free=excess,
        )

    def _is_clearly_allowed(self, owner: str, added: int, is_practice: bool) -> bool:
        if added > _LARGE_WRITE or self._added_in_all + added > _MOST_UNREPORTED:
            return False
        return self._refusal(owner, added, is_practice) is None

    def _refusal(self, owner: str, added: int, is_practice: bool) -> ArenaError | None:
        if is_practice and self._is_fuller_than(_NO_PRACTICE, self._added_in_all + added):
            return ArenaError(
                "The store is full, but for what it keeps for tournaments. Try practice again later.",
                "UNAVAILABLE",
            )
        if self._held[owner] + self._added[owner] + added > self._address_budget:
            return ArenaError(
                f"One address may have {_in_mib(self._address_budget)} of practice stored "
                f"({flag_of('address_mib')}). Submit episodes that you are done with, and wait a minute.",
                "RATE_LIMITED",
            )
        if is_practice and self._total + self._added_in_all + added > self._practice_budget:
            return ArenaError(
                f"All practice may have {_in_mib(self._practice_budget)} stored ({flag_of('practice_mib')}). "
                "Try again once some has expired.",
                "CAPACITY_REACHED",
            )
        return None

    @property
    def _address_budget(self) -> int:
        return self._capped(self._limits.address_mib * MIB, _FOR_ONE_CALLER)

    @property
    def _practice_budget(self) -> int:
        return self._capped(self._limits.practice_mib * MIB, _FOR_PRACTICE)

    def _capped(self, size: float, share: float) -> int:
        return round(size if self._memory is None else min(size, self._memory.most * share))

    def _is_fuller_than(self, share: float, added: int) -> bool:
        return self._memory is not None and self._memory.used + added > self._memory.most * share


def _in_mib(size: float) -> str:
    return f"{round(size / MIB, 2):,g} MiB"
