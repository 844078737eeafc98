"""Tasks that a host uploaded. One is never replaced or removed."""

from arena.store.redis.client import Connection

KEY = "arena:tasks"


class UploadStore:
    def __init__(self, redis: Connection) -> None:
        self._redis = redis

    async def add(self, key: str, document: bytes) -> bool:
        """Store a task under `id@version`. False if another is there already."""
        await self._redis.call("HSETNX", KEY, key, document)
        return await self.document(key) == document

    async def keys(self) -> list[str]:
        return [key.decode() for key in await self._redis.call("HKEYS", KEY)]

    async def document(self, key: str) -> bytes:
        document: bytes = await self._redis.call("HGET", KEY, key)
        return document
