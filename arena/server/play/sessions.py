"""Sessions, for HTTP and MCP, which have no socket to remember their episode."""

import re
import secrets

from arena.episode.reset import Resume
from arena.server.limits.caller import RequestContext
from arena.server.limits.storage import KEY_BYTES, StorageBudgets
from arena.server.play.episodes import Episodes, Stepped
from arena.server.play.live_episode import LiveEpisode
from arena.server.runtime.cache import Cache
from arena.store import keys
from arena.store.sessions import SessionStore, SessionUse
from arena.wire.errors import ArenaError
from arena.wire.http import Caller
from arena.wire.observation import Action
from arena.wire.records import canonical

_SHARED_ID = re.compile(r"shared-[0-9a-f]{24}")
_MOST_NAMES_KEPT = 50_000


class SessionRef(Caller, frozen=True, kw_only=True):
    """All that a request says about which episode it means. `task` asks for the latest one on that task.

    `mcp_id` cannot be guessed, so it alone among names may stand for a tournament's episode.
    """

    cookie: str | None = None
    task: str | None = None
    mcp_id: str | None = None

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
    """Finds the episode that a `SessionRef` means, or raises `ArenaError` with `NO_EPISODE`.

    Redis holds which episode each name stands for. This worker remembers that and the episodes too, and the
    write that stores a step checks both, so a step takes one round trip.
    """

    def __init__(
        self,
        store: SessionStore,
        episodes: Episodes,
        budgets: StorageBudgets,
        cache_bytes: float,
        *,
        single_user: bool,
    ) -> None:
        self._store = store
        self._episodes = episodes
        self._budgets = budgets
        self._single_user = single_user
        # An episode weighs as much as all of its drop, which it keeps alive even if it shares it.
        self._live: Cache[LiveEpisode] = Cache(cache_bytes, lambda live: live.footprint.total, "episodes")
        # By the hash of a name and a task, since a name may be long.
        self._last_keys: Cache[str] = Cache(_MOST_NAMES_KEPT)

    def clear_cache(self) -> None:
        self._live.clear()
        self._last_keys.clear()

    async def bind(self, caller: RequestContext, ref: SessionRef, live: LiveEpisode) -> None:
        """Make `ref` mean this episode from now on."""
        name, task = self._name(caller, ref), live.episode.drop.task
        self._live.put(live.identity.key, live)
        if name is None:
            return
        if live.identity.place is not None and ref.mcp_id is None:
            # Or steps meant for the tournament, but sent without its key, would go to earlier practice.
            await self._store.unbind(name, task)
            return
        is_practice = live.identity.place is None
        payer = caller.address if is_practice else live.identity.id
        await self._budgets.reserve(payer, keys.session(name), 0, KEY_BYTES, is_practice=is_practice)
        await self._store.bind(name, task, live.identity.key)
        self._last_keys.put(hash((name, None)), live.identity.key)
        self._last_keys.put(hash((name, task)), live.identity.key)

    async def unbind(self, caller: RequestContext, ref: SessionRef) -> None:
        """Leave `ref` with no latest episode. The episode itself stays."""
        name = self._name(caller, ref)
        if name is not None:
            await self._store.unbind(name, "")

    async def step(self, caller: RequestContext, ref: SessionRef, action: Action) -> Stepped:
        """Take a step in the episode that `ref` means, and renew the session."""
        name = self._name(caller, ref)
        stepped = await self._try_remembered(caller, ref, name, action)
        if stepped is None:
            live = await self.current(caller, ref)
            session = SessionUse(name, ref.shared_id)
            stepped = await self._episodes.step(caller, live, action, session, is_current=True)
        self._live.put(stepped[0].identity.key, stepped[0])
        return stepped

    async def current(self, caller: RequestContext, ref: SessionRef) -> LiveEpisode:
        """Return the episode that `ref` means, with every step that was taken in it."""
        key = await self.episode_key(caller, ref)
        live = self._live.peek(key)
        if live is None:
            live = await self._episodes.open(caller, Resume(key))
        else:
            live = await self._episodes.catch_up(caller, live)
        self._live.put(key, live)
        if ref.task not in (None, live.episode.drop.task):
            raise ArenaError(f"That episode is on {live.episode.drop.task}, not {ref.task}.", "CONFLICT")
        return live

    async def episode_key(self, caller: RequestContext, ref: SessionRef) -> str:
        """Return the key of the episode that `ref` means, as Redis has it."""
        if ref.episode_key is not None:
            return ref.episode_key
        name = self._name(caller, ref)
        if name is None:
            raise _unnamed(ref)
        key = await self._store.episode_key(name, ref.task)
        if not key:
            raise _empty_session(ref)
        self._last_keys.put(hash((name, ref.task)), key)
        return key

    async def _try_remembered(
        self, caller: RequestContext, ref: SessionRef, name: str | None, action: Action
    ) -> Stepped | None:
        """Step with no read first. None if this worker remembers no episode, or remembers it wrongly."""
        key = ref.episode_key
        session = SessionUse(name, ref.shared_id)
        if key is None and name is not None:
            key = self._last_keys.peek(hash((name, ref.task)))
            session = SessionUse(name, ref.shared_id, ref.task, key)
        live = self._live.peek(key)
        if live is None or ref.task not in (None, live.episode.drop.task):
            return None
        return await self._episodes.try_step(caller, live, action, session)

    def _name(self, caller: RequestContext, ref: SessionRef) -> str | None:
        """What the session is called in Redis, or None if the request has none."""
        if ref.mcp_id is not None:
            return ref.mcp_id
        if ref.is_named:
            return canonical([ref.session_id, ref.agent, None]).decode()
        has_default = self._single_user and not caller.is_rebound
        if ref.cookie is None and (ref.episode_key or ref.shared_id or not has_default):
            return None
        return canonical([ref.session_id, ref.agent, ref.cookie]).decode()


def _unnamed(ref: SessionRef) -> ArenaError:
    names = "`agent` as in your reset" if ref.shared_id else "the `session_id` of your reset"
    return ArenaError(
        f"Say which episode you mean: send the `episode_key` from its observation, {names}, "
        "or the cookie that the reset set.",
        "NO_EPISODE",
    )


def _empty_session(ref: SessionRef) -> ArenaError:
    if ref.mcp_id is not None:
        return ArenaError("This session has no episode.", "NO_EPISODE")
    on_task = f" on {ref.task}" if ref.task else ""
    return ArenaError(
        f"This session has no episode{on_task}. POST /reset "
        "begins one; an episode begun elsewhere, or in a tournament, needs its `episode_key`.",
        "NO_EPISODE",
    )
