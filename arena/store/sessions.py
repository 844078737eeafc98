"""Names for practice episodes, and shared seeds. Both last as long as an episode does after its last step.

A name is a hash from task to episode key. A shared seed is a list: its terms, then its members.
"""

import msgspec
from msgspec import Struct

from arena.episode.reset import PracticeTerms
from arena.store import keys, scripts
from arena.store.redis.client import Connection
from arena.wire.errors import ArenaError

MOST_MEMBERS = 200

_BIND = scripts.Script("bind_session")
_JOIN = scripts.Script("join_shared")


class Member(Struct, frozen=True):
    agent: str
    episode_key: str


class SessionUse(Struct, frozen=True):
    """The session that a step came through. It is renewed by the write that stores the step.

    With an `episode_key`, the step is stored only if `name` still stands for that episode (on `task`).
    """

    name: str | None
    shared_id: str | None = None
    task: str | None = None
    episode_key: str | None = None

    def redis_keys(self) -> list[str]:
        """The name's comes first."""
        found = []
        if self.name is not None:
            found.append(keys.session(self.name))
        if self.shared_id is not None:
            found.append(keys.shared_seed(self.shared_id))
        return found


class SessionStore:
    def __init__(self, redis: Connection, practice_lifetime_s: float) -> None:
        self._redis = redis
        self._lifetime_ms = round(practice_lifetime_s * 1000)

    async def bind(self, name: str, task: str, episode_key: str) -> None:
        await self._redis.run(_BIND, [keys.session(name)], self._lifetime_ms, task, episode_key)

    async def unbind(self, name: str, task: str) -> None:
        await self._redis.call("HDEL", keys.session(name), "", task)

    async def episode_key(self, name: str, task: str | None = None) -> str | None:
        """Of the name's latest episode, or of its latest on one task."""
        key = await self._redis.call("HGET", keys.session(name), task or "")
        return None if key is None else str(key.decode())

    async def share(self, session_id: str, terms: PracticeTerms) -> None:
        await self._redis.run(
            scripts.CREATE_LIST, [keys.shared_seed(session_id)], self._lifetime_ms, msgspec.json.encode(terms)
        )

    async def shared(self, session_id: str) -> tuple[PracticeTerms, list[Member]]:
        stored = await self._redis.call("LRANGE", keys.shared_seed(session_id), 0, -1)
        if not stored:
            raise _no_shared_session()
        members = [msgspec.json.decode(each, type=Member) for each in stored[1:]]
        return msgspec.json.decode(stored[0], type=PracticeTerms), members

    async def join(self, session_id: str, member: Member) -> None:
        verdict = await self._redis.run(
            _JOIN,
            [keys.shared_seed(session_id)],
            self._lifetime_ms,
            msgspec.json.encode(member),
            MOST_MEMBERS,
        )
        if verdict == b"gone":
            raise _no_shared_session()
        if verdict == b"full":
            raise ArenaError(
                f"A shared session holds {MOST_MEMBERS} episodes, and this one is full. Create another.",
                "CONFLICT",
            )


def _no_shared_session() -> ArenaError:
    return ArenaError(
        "There is no shared session with that id. They expire; POST /session/create makes one.", "NOT_FOUND"
    )
