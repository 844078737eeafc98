"""An MCP session: a secret id that names one episode at a time, on any worker."""

import re
import secrets

from starlette.requests import HTTPConnection

from arena.server.play.live_episode import Answer, Seat
from arena.server.play.sessions import SessionRef
from arena.server.services import services
from arena.store.sessions import SessionStore
from arena.wire.errors import ArenaError
from arena.wire.frames import Reset
from arena.wire.observation import Action

# Only an id that cannot be guessed will do, as a session may hold a tournament's episode.
_ID = re.compile(r"mcp-[0-9a-f]{48}")


def new_session_id() -> str:
    return f"mcp-{secrets.token_hex(24)}"


class McpSession:
    """Nothing is stored for it until it has an episode, and it expires as a practice episode does."""

    def __init__(self, connection: HTTPConnection, session_id: object) -> None:
        self.arena = services(connection)
        self._id = session_id
        self._store = SessionStore(self.arena.redis, self.arena.settings.practice_lifetime_s)

    async def open(self, reset: Reset) -> Seat:
        self._name()  # Refuse a bad id before a drop is dealt.
        seat = await self.arena.seat(reset)
        await self.adopt(seat)
        return seat

    async def adopt(self, seat: Seat) -> None:
        await self.arena.sessions.adopt(SessionRef(episode_key=seat.identity.key), seat)
        await self._store.bind(self._name(), seat.episode.drop.task, seat.identity.key)

    async def play(self, action: Action) -> tuple[Seat, Answer]:
        ref = await self._visitor()
        await self._store.renew(self._name())
        return await self.arena.sessions.play(ref, action)

    async def current(self) -> Seat:
        return await self.arena.sessions.current(await self._visitor())

    async def has_episode(self) -> bool:
        return bool(await self._store.episode_key(self._name()))

    async def close(self) -> None:
        if await self.has_episode():
            await self._store.bind(self._name(), "", "")

    async def _visitor(self) -> SessionRef:
        if key := await self._store.episode_key(self._name()):
            return SessionRef(episode_key=key)
        raise ArenaError("This session has no episode.", "NO_EPISODE")

    def _name(self) -> str:
        if not isinstance(self._id, str) or not _ID.fullmatch(self._id):
            raise ArenaError(
                "This call names no session of this server. Send the `Mcp-Session-Id` header that "
                "`initialize` gave, or the `session_id` from `openenv/session/create`.",
                "SESSION_ERROR",
            )
        return self._id
