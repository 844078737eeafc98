"""How much each caller has used. A caller is an address or, in a tournament, an entrant."""

import asyncio
import os
import time
from collections import Counter
from typing import Literal

from arena.drops.drop import Drop
from arena.server.limits.pacing import EntrantActivity, TimeShare
from arena.server.settings import MIB, ServerLimits, flag_of
from arena.wire.errors import ArenaError

# An address has several quotas, so that its practice cannot use up what joining and watching need, and
# neither can hold up the opening of a socket or a probe of the server's health.
Role = Literal["practice", "entrant", "public", "opening", "probe"]

BURST_S = 10
BYTES_A_REQUEST = 4096
_FEWEST_TO_SWEEP = 1000
# The least that a light step is taken to cost in all, and how many times its pure part's time that is.
_LIGHT_STEP_S, _WHOLE_STEP = 0.0005, 3
_WEIGHT_OF_LATEST = 0.05
# A caller whose jobs filled every core would make the worker and Redis wait for one at each step.
_SPARE_CORES = max(1, (os.cpu_count() or 1) - 1)


class TokenBucket:
    """One request may overdraw it, so that no size of message is refused for ever."""

    __slots__ = ("_left", "_rate", "_updated_at")

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._left = float(rate * BURST_S)
        self._updated_at = time.monotonic()

    def take(self, amount: int) -> bool:
        now = time.monotonic()
        self._left = min(self._left + (now - self._updated_at) * self._rate, self._rate * BURST_S)
        self._updated_at = now
        if self._left < 1:
            return False
        self._left -= amount
        return True

    def overdraw(self, amount: int) -> None:
        self._left -= amount

    @property
    def is_full(self) -> bool:
        return self._left + (time.monotonic() - self._updated_at) * self._rate >= self._rate * BURST_S


class Quota:
    """What one caller is using of one worker."""

    def __init__(self, role: Role, name: str, limits: ServerLimits, activity: EntrantActivity) -> None:
        self.role = role
        self.name = name
        self.heavy_jobs = asyncio.Semaphore(limits.caller_threads)
        self.pool_jobs = asyncio.Semaphore(_SPARE_CORES)
        # Apart, so that one long job does not hold up the light steps of all who share its address.
        self.heavy_time = TimeShare(activity, name)
        self.light_time = TimeShare(activity, name)
        self._activity = activity
        self._step_s = _LIGHT_STEP_S
        self._limits = limits
        self._requests = TokenBucket(limits.request_rate)
        self._new_episodes = TokenBucket(limits.episode_rate)
        self._drops: Counter[Drop] = Counter()
        self._episodes = self._bytes = self._growth = 0

    @property
    def is_idle(self) -> bool:
        is_working = self._episodes or self.heavy_jobs.locked() or self.pool_jobs.locked()
        owes_time = self.heavy_time.owed_s() or self.light_time.owed_s()
        return not (is_working or owes_time) and self._requests.is_full and self._new_episodes.is_full

    @property
    def step_s(self) -> float:
        """How long one of this caller's light steps is taken to hold the event loop."""
        return max(_LIGHT_STEP_S, self._step_s)

    @property
    def has_one_socket(self) -> bool:
        return self._episodes == 1

    def pay(self, size: int) -> None:
        if not self._requests.take(1 + size // BYTES_A_REQUEST):
            raise self._refusal("request_rate", "requests a second", "Slow down, and send it again.")

    def pay_for_reply(self, size: int) -> None:
        """A large reply is counted once it is sent, so it is the next request that is refused."""
        self._requests.overdraw(size // BYTES_A_REQUEST)

    def note_playing(self) -> None:
        if self.role == "entrant":
            self._activity.note_step(self.name)

    def note_light_step(self, seconds: float) -> None:
        """How long the pure part of a step took. Dearer steps, or a slower machine, mean fewer of them."""
        self._step_s += _WEIGHT_OF_LATEST * (_WHOLE_STEP * seconds - self._step_s)

    def begin_episode(self) -> None:
        if not self._new_episodes.take(1):
            raise self._refusal("episode_rate", "new episodes a second", "Slow down, and send it again.")

    def require_room(self) -> None:
        field = "entrant_episodes" if self.role == "entrant" else "episodes"
        if self._episodes >= getattr(self._limits, field):
            raise self._refusal(field, "episodes connected at once", "Close a connection first.")
        if self.role != "entrant" and self._bytes >= self._limits.held_mib * MIB:
            raise self._refusal("held_mib", "MiB of drops connected at once", "Close a connection first.")
        self.require_room_to_grow()

    def require_room_to_grow(self) -> None:
        if self._growth >= self._limits.held_mib * MIB:
            remedy = 'Close a connection, or go on with {"op": "undo"} or {"op": "submit"}.'
            raise self._refusal("held_mib", "MiB of changes in connected episodes", remedy)

    def note_growth(self, size: int) -> None:
        """The changes of a connected episode take `size` bytes more. Each socket has its own copy of them."""
        self._growth += size

    def hold(self, drop: Drop, size: int) -> None:
        """Count a connected episode. Those on one drop share its `size`."""
        self._episodes += 1
        self._drops[drop] += 1
        if self._drops[drop] == 1:
            self._bytes += size

    def release(self, drop: Drop, size: int) -> None:
        self._episodes -= 1
        self._drops[drop] -= 1
        if not self._drops[drop]:
            del self._drops[drop]
            self._bytes -= size

    def _refusal(self, field: str, unit: str, remedy: str) -> ArenaError:
        who = "An entrant" if self.role == "entrant" else "One address"
        most = f"{getattr(self._limits, field):,g} {unit}"
        return ArenaError(f"{who} may have {most} ({flag_of(field)}). {remedy}", "RATE_LIMITED")


class Quotas:
    """Every caller's quota. Idle ones are forgotten, since a new one is the same."""

    def __init__(self, limits: ServerLimits) -> None:
        self._limits = limits
        self._accounts: dict[tuple[Role, str], Quota] = {}
        self._activity = EntrantActivity()
        self._sweep_at = _FEWEST_TO_SWEEP

    def of(self, role: Role, name: str) -> Quota:
        quota = self._accounts.get((role, name))
        if quota is None:
            if len(self._accounts) >= self._sweep_at:
                self._accounts = {key: each for key, each in self._accounts.items() if not each.is_idle}
                self._sweep_at = max(_FEWEST_TO_SWEEP, 2 * len(self._accounts))
            quota = self._accounts[role, name] = Quota(role, name, self._limits, self._activity)
        return quota
