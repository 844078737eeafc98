"""Play without a connection: from what a caller says of itself to its seat."""

import asyncio
import re
import secrets
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from arena.server.limits.quotas import visit
from arena.server.play.episodes import MeteredSeat
from arena.server.play.live_episode import Answer, Seat
from arena.server.runtime.cache import Cache
from arena.store.sessions import SessionStore
from arena.wire.errors import ArenaError
from arena.wire.http import Caller
from arena.wire.observation import Action
from arena.wire.records import canonical

_SHARED_ID = re.compile(r"shared-[0-9a-f]{24}")


class SessionRef(Caller, frozen=True, kw_only=True):
    """A caller, with what its request's path and headers add. `task` asks for its latest episode on that."""

    cookie: str | None = None
    task: str | None = None

    @property
    def shared_id(self) -> str | None:
        return self.session_id if _SHARED_ID.fullmatch(self.session_id or "") else None

    @property
    def is_named(self) -> bool:
        """The id of a shared session is everyone's, so it is no name by itself."""
        return self.agent is not None or (self.session_id is not None and self.shared_id is None)


def new_shared_id() -> str:
    return f"shared-{secrets.token_hex(12)}"


class Sessions:
    def __init__(
        self,
        store: SessionStore,
        resume: Callable[[str], Awaitable[Seat]],
        cache_bytes: float,
        *,
        single_user: bool,
    ) -> None:
        self._store = store
        self._resume = resume
        self._single_user = single_user
        self._seats: Cache[Seat] = Cache(cache_bytes, _weight, "episodes")

    async def adopt(self, ref: SessionRef, seat: Seat) -> None:
        """Make a seat the one that this ref means. A tournament's goes by its key alone."""
        self._seats.put(seat.identity.key, seat)
        if (name := self._name(ref)) is None:
            return
        if seat.identity.place is None:
            await self._store.bind(name, seat.episode.drop.task, seat.identity.key)
        else:
            # Or steps meant for the tournament, but sent without its key, would go to earlier practice.
            await self._store.unbind(name, seat.episode.drop.task)

    async def play(self, ref: SessionRef, action: Action) -> tuple[Seat, Answer]:
        seat = await self._find(ref)
        # Together, so that the renewals share the step's write to disk.
        (seat, answer), _ = await asyncio.gather(seat.play(action), self._renew(ref))
        self._seats.put(seat.identity.key, seat)
        return seat, answer

    async def current(self, ref: SessionRef) -> Seat:
        """The ref's seat with every step that was taken in it, on any worker or socket."""
        seat = await self._find(ref)
        seat = await seat.ledger.refresh(seat)
        self._seats.put(seat.identity.key, seat)
        return seat

    async def key_of(self, ref: SessionRef) -> str:
        if ref.episode_key is not None:
            return ref.episode_key
        name = self._name(ref)
        if name is None:
            names = "`agent` as in your reset" if ref.shared_id else "the `session_id` of your reset"
            raise ArenaError(
                f"Say which episode you mean: send the `episode_key` from its observation, {names}, "
                "or the cookie that the reset set.",
                "NO_EPISODE",
            )
        key = await self._store.episode_key(name, ref.task)
        if key is None:
            raise ArenaError(
                f"This session has no episode{f' on {ref.task}' if ref.task else ''}. POST /reset "
                "begins one; an episode begun elsewhere, or in a tournament, needs its `episode_key`.",
                "NO_EPISODE",
            )
        return key

    async def _find(self, ref: SessionRef) -> Seat:
        key = await self.key_of(ref)
        seat = await self._seats.get(key, lambda: self._resume(key))
        if ref.task not in (None, seat.episode.drop.task):
            raise ArenaError(f"That episode is on {seat.episode.drop.task}, not {ref.task}.", "CONFLICT")
        return seat

    async def _renew(self, ref: SessionRef) -> None:
        renewals = [self._store.renew_shared(ref.shared_id)] if ref.shared_id else []
        if (name := self._name(ref)) is not None:
            renewals.append(self._store.renew(name))
        await asyncio.gather(*renewals)

    @property
    def _has_default(self) -> bool:
        return self._single_user and not visit().is_rebound

    def _name(self, ref: SessionRef) -> str | None:
        if ref.is_named:
            ref = replace(ref, cookie=None)
        elif ref.cookie is None and (ref.episode_key or ref.shared_id or not self._has_default):
            return None
        return canonical([ref.session_id, ref.agent, ref.cookie]).decode()


def _weight(seat: Seat) -> int:
    """With all of its drop, which it keeps alive even if it shares it."""
    assert isinstance(seat, MeteredSeat)
    return seat.footprint.total
