"""Sending each command to the server that holds its key.

A lone Redis is a cluster that never redirects. redis-py's cluster client is not used, because its pipeline
waits for every primary: one that is down would hold up the tournaments on all the others.
"""

import asyncio
import itertools
import time
from typing import Any
from urllib.parse import urlsplit

from redis.crc import key_slot
from redis.exceptions import (
    AskError,
    ClusterCrossSlotError,
    ClusterDownError,
    MovedError,
    ReadOnlyError,
    ResponseError,
    TryAgainError,
)

from arena.store.redis.batching import Command, Node

# While a slot is moving, a script on several of its keys is refused. This waits for about two seconds.
_ATTEMPTS = 25
_TRY_AGAIN_S = 0.08
_SURVEY_PAUSE_S = 0.5


class Router:
    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)
        self._seed = Node(url)
        self._nodes: dict[tuple[str, int], Node] = {}
        self._owners: dict[int, Node] = {}
        self._survey: asyncio.Task[None] | None = None
        self._next_survey = 0.0
        self._alone = False
        self._refused_mixed_slots = False

    @property
    def allows_any_keys(self) -> bool:
        """A proxy in front of shards passes for a lone Redis, until it refuses keys of different slots."""
        return self._alone and not self._refused_mixed_slots

    @property
    def primaries(self) -> list[Node]:
        return list(dict.fromkeys(self._owners.values())) or [self._seed]

    def key_on_each_primary(self, prefix: str) -> list[str]:
        """For each primary, a key that it would hold: `prefix` and a number."""
        wanted = len(self.primaries)
        found: dict[Node, str] = {}
        numbers = itertools.count()
        while len(found) < wanted:
            key = f"{prefix}{next(numbers)}"
            found.setdefault(self._owner(("GET", key)), key)
        return list(found.values())

    async def send(self, command: Command) -> Any:
        """The reply, or an exception. A command that is redirected was not carried out."""
        if not self._owners:
            self.doubt()
        node = self._owner(command)
        preface: list[Command] = []
        for attempt in range(_ATTEMPTS):
            reply = await node.send(*preface, command)
            if not isinstance(reply, Exception):
                break
            if isinstance(reply, MovedError):
                node, preface = self._node(reply.host, reply.port), []
                self._owners[reply.slot_id], self._alone = node, False
                self.doubt()
            elif isinstance(reply, AskError):
                node, preface = self._node(reply.host, reply.port), [("ASKING",)]
            elif isinstance(reply, TryAgainError):
                await asyncio.sleep(_TRY_AGAIN_S)
                node, preface = self._owner(command), []
            elif isinstance(reply, ReadOnlyError) and attempt == 0:
                continue  # The node has hung up, so the next try is on a new socket.
            else:
                if isinstance(reply, ClusterCrossSlotError):
                    self._refused_mixed_slots = True
                if isinstance(reply, ClusterDownError) or not isinstance(reply, ResponseError):
                    self.doubt()
                break
        return reply

    def doubt(self) -> None:
        """Have the map of a cluster read again, in the background: a primary may have been replaced."""
        if self._alone or (self._survey is not None and not self._survey.done()):
            return
        if time.monotonic() >= self._next_survey:
            self._next_survey = time.monotonic() + _SURVEY_PAUSE_S
            self._survey = asyncio.create_task(self.survey())

    async def survey(self) -> None:
        """Learn who holds each slot from the first server to say. A lone Redis refuses the question."""
        asked = [node.send(("CLUSTER", "SLOTS")) for node in (self._seed, *self._nodes.values())]
        for answer in asyncio.as_completed(asked):
            ranges = await answer
            if isinstance(ranges, ResponseError) and not self._nodes:
                self._alone = True
            elif isinstance(ranges, list) and ranges:
                owners: dict[int, Node] = {}
                for first, last, (host, port, *_), *_ in ranges:
                    owners |= dict.fromkeys(range(first, last + 1), self._node((host or b"").decode(), port))
                self._owners = owners
                return

    async def close(self) -> None:
        if self._survey is not None:
            await self._survey
        await asyncio.gather(*(node.close() for node in (self._seed, *self._nodes.values())))

    def _owner(self, command: Command) -> Node:
        if not self._owners:
            return self._seed
        return self._owners.get(key_slot(_first_key(command)), self._seed)

    def _node(self, host: str, port: int) -> Node:
        """Every server of a cluster is reached with the password and the TLS options of the URL."""
        host = host or self._url.hostname or "localhost"
        if (host, port) not in self._nodes:
            credentials = "".join(self._url.netloc.rpartition("@")[:2])
            netloc = f"{credentials}[{host}]:{port}" if ":" in host else f"{credentials}{host}:{port}"
            scheme = "rediss" if self._url.scheme == "rediss" else "redis"
            self._nodes[host, port] = Node(self._url._replace(scheme=scheme, netloc=netloc, path="").geturl())
        return self._nodes[host, port]


def _first_key(command: Command) -> bytes:
    """A wrong guess, for a command whose key stands elsewhere, costs one redirection."""
    place = 3 if command[0] in ("EVAL", "EVALSHA") else 1
    key = command[place] if place < len(command) else b""
    return key if isinstance(key, bytes) else str(key).encode()
