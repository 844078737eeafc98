"""A seat under a worker's limits. Every front end gets its seats this way, so none can leave a check out."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

import msgspec
from msgspec import Struct

from arena.episode.actions import MAX_DEPTH
from arena.episode.state import Episode
from arena.server.limits.limiter import Limiter
from arena.server.limits.memory import Footprint, footprint_of, longest_cell
from arena.server.limits.quotas import visit
from arena.server.limits.threads import HEAVY, LIGHT_CELLS, run_cpu_bound
from arena.server.play.live_episode import Answer, Seat
from arena.server.runtime import metrics
from arena.server.settings import MIB, ServerLimits, flag_of
from arena.store.logs import Verdict
from arena.wire.cells import MAX_CELL_LENGTH
from arena.wire.errors import ArenaError
from arena.wire.frames import State
from arena.wire.observation import Action
from arena.wire.records import Entry

_BYTES_A_CELL = 150
_LIGHT_ACTION_BYTES = 20_000
_PLAIN_PATTERN_BYTES = 200
_SHORT_CELL = 200
_STEPS = {role: metrics.STEPS.labels(role) for role in ("practice", "entrant")}


class _Meter(Struct, frozen=True):
    """Stands in for the ledger of `inner`, so that a seat that has caught up is metered still."""

    limiter: Limiter
    inner: Seat

    async def append(self, episode: Episode, entry: Entry) -> Verdict:
        return await self.inner.ledger.append(episode, entry)

    async def refresh(self, seat: Seat) -> "MeteredSeat":
        self.limiter.charge_player(seat.identity)
        return await metered(await self.inner.ledger.refresh(self.inner), self.limiter)


class MeteredSeat(Seat, frozen=True):
    ledger: _Meter
    footprint: Footprint

    async def opening(self) -> Answer:
        async with self._turn():
            # A turn that waited for nothing would end before the next in line asked, and hold back no one.
            await asyncio.sleep(0)
            return await self.ledger.inner.opening()

    async def state(self) -> State:
        self.ledger.limiter.charge_player(self.identity)
        async with self._turn():
            return await self.ledger.inner.state()

    async def play(self, action: Action) -> tuple["MeteredSeat", Answer]:
        began, limiter, asking = time.perf_counter(), self.ledger.limiter, visit()
        role = limiter.charge_player(self.identity).role
        asking.cost = _work_of(action, asking.size, self.footprint)
        if limiter.limits.nesting < MAX_DEPTH or limiter.limits.cell_length < MAX_CELL_LENGTH:
            await run_cpu_bound(0, partial(_require_modest, action, limiter.limits))
        self._require_room(limiter.limits, action)
        async with self._turn():
            inner, answer = await self.ledger.inner.play(action)
        footprint = await run_cpu_bound(0, partial(self.footprint.moved_to, inner.episode.position))
        _STEPS[role].observe(time.perf_counter() - began)
        return MeteredSeat(_Meter(limiter, inner), inner.identity, inner.episode, footprint), answer

    def _turn(self) -> AbstractAsyncContextManager[None]:
        """Heavy work waits for its caller's threads instead, and must not hold up light work meanwhile."""
        queues = self.identity.place is None and max(visit().cost, _cost(self.footprint)) <= LIGHT_CELLS
        return self.ledger.limiter.steps if queues else nullcontext()

    def _require_room(self, limits: ServerLimits, action: Action) -> None:
        """Like `_require_modest`, this refusal uses no step, so an audit need not know the limits."""
        if self.footprint.history <= limits.growth_mib * MIB or action.get("op") in ("undo", "submit"):
            return
        if action.get("step") != self.episode.step_count:
            raise ArenaError(
                f"This episode's changes take over {limits.growth_mib:,g} MiB ({flag_of('growth_mib')}). "
                'Go on with {"op": "undo"} or {"op": "submit"}.'
            )


async def metered(seat: Seat, limiter: Limiter) -> MeteredSeat:
    limiter.charge_player(seat.identity)
    episode = seat.episode
    work = episode.drop.size * episode.step_count // 10
    footprint = await run_cpu_bound(work, partial(footprint_of, episode.position))
    visit().cost = _cost(footprint)
    return MeteredSeat(_Meter(limiter, seat), seat.identity, episode, footprint)


def _cost(footprint: Footprint) -> int:
    """A table of long cells is as much work as a larger one of short cells."""
    return max(footprint.position.drop.size, footprint.total // _BYTES_A_CELL)


def _work_of(action: Action, size: int, footprint: Footprint) -> int:
    """In cells. A large action is always heavy, as is a pattern that is elaborate or meets long text."""
    cost = _cost(footprint)
    if size > _LIGHT_ACTION_BYTES or cost > LIGHT_CELLS:
        return HEAVY
    try:
        text = msgspec.json.encode(action).lower()
    except (RecursionError, UnicodeError):
        return cost
    # Each dialect that has patterns calls them so.
    if b"pattern" not in text:
        return cost
    is_elaborate = len(text) > _PLAIN_PATTERN_BYTES or text.count(b"{") > 1 or b"\\p" in text
    return HEAVY if is_elaborate or longest_cell(footprint.position) > _SHORT_CELL else cost


def _require_modest(action: Action, limits: ServerLimits) -> None:
    level: list[object] = [action]
    for _ in range(limits.nesting):
        level = [child for parent in level for child in _children(parent)]
        longest = max((len(each) for each in level if isinstance(each, str)), default=0)
        if longest > limits.cell_length:
            raise ArenaError(
                f"A text in an action may have {limits.cell_length:,} characters ({flag_of('cell_length')}), "
                f"not {longest:,}."
            )
    if any(isinstance(each, dict | list) for each in level):
        raise ArenaError(f"An action may be nested {limits.nesting} levels deep ({flag_of('nesting')}).")


def _children(parent: object) -> Iterable[object]:
    if isinstance(parent, dict):
        return parent.values()
    return parent if isinstance(parent, list) else ()
