"""An MCP session: a secret id that names one episode at a time, on any worker."""

import re
import secrets

from arena.episode.reset import parse_reset
from arena.server.limits.caller import RequestContext
from arena.server.play.episodes import Stepped
from arena.server.play.live_episode import LiveEpisode
from arena.server.play.sessions import SessionRef
from arena.server.services import Services
from arena.wire.errors import ArenaError
from arena.wire.frames import Reset
from arena.wire.observation import Action

# Only an id that cannot be guessed will do, as a session may hold a tournament's episode.
_ID = re.compile(r"mcp-[0-9a-f]{48}")


def new_session_id() -> str:
    return f"mcp-{secrets.token_hex(24)}"


class McpSession:
    """What a tool is run with: a caller, and its session in `Sessions`.

    `session_id` is whatever the client sent. It is checked only by the methods, since some tools need none.
    A call that gives an `episode_key` means that episode, whatever its session, and needs no session.
    """

    def __init__(
        self, services: Services, caller: RequestContext, session_id: object, episode_key: str | None = None
    ) -> None:
        self.services = services
        self.caller = caller
        self.id = session_id
        self.episode_key = episode_key

    async def open(self, reset: Reset) -> LiveEpisode:
        ref = None if self.id is None else self._ref()
        self.caller.offer_practice_token(reset.practice_token)
        live = await self.services.episodes.open(self.caller, parse_reset(reset))
        await self.services.sessions.bind(self.caller, ref or SessionRef(episode_key=live.identity.key), live)
        return live

    async def bind(self, live: LiveEpisode) -> None:
        await self.services.sessions.bind(self.caller, self._ref(), live)

    async def step(self, action: Action) -> Stepped:
        return await self.services.sessions.step(self.caller, self._ref(), action)

    async def current(self) -> LiveEpisode:
        return await self.services.sessions.current(self.caller, self._ref())

    async def close(self) -> None:
        await self.services.sessions.unbind(self.caller, self._ref())

    def _ref(self) -> SessionRef:
        if self.episode_key is not None:
            return SessionRef(episode_key=self.episode_key)
        if not isinstance(self.id, str) or not _ID.fullmatch(self.id):
            raise ArenaError(
                "This call names no session of this server. Pass the `episode_key` that begin or enter gave, "
                "or send the `Mcp-Session-Id` header that `initialize` gave, or the `session_id` from "
                "`openenv/session/create`.",
                "SESSION_ERROR",
            )
        return SessionRef(mcp_id=self.id)
