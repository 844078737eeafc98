"""The neighbours. Each goes on until it is cancelled, whatever it is refused. The chaos run has them too."""

import asyncio
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from itertools import cycle
from typing import Any

import httpx
import msgspec
from msgspec import Struct
from websockets.asyncio.client import connect

from arena.client.host import Host
from arena.wire.hosting import RoundSpec
from benchmarks.workload import EDITS, TASK

Reply = dict[str, Any]
Ask = Callable[[bytes], Awaitable[Reply]]

# As a proxy on loopback would name a caller who is not the honest entrant.
_FROM_ELSEWHERE = {"X-Forwarded-For": "127.0.0.2"}
_UNDO = {"op": "undo"}
_LENGTHEN = {"op": "replace_pattern", "column": "transaction_id", "pattern": r"\d", "replacement": "x" * 1000}
_ENDLESS_SQL = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
_FLAGGED_ROWS = 1000
_MANY_CONNECTIONS = 50
_ABOUT_THE_SERVER = (
    "/",
    "/health",
    "/metrics",
    "/openapi.json",
    "/web/operations",
    "/tournaments",
    "/nothing",
)
_ABOUT_A_TOURNAMENT = ("", "/history", "/standings", "/standings.csv", "/leaderboard", "/seeds")
_MOST_STEPS = 10_000


class Stage(Struct, frozen=True):
    """What the neighbours need on a server. `scale` is 1 for the sizes that their docstrings give."""

    scale: float
    tournament: str
    token: str
    crowded_tournament: str = ""


class _Event(Struct, frozen=True):
    """Of a feed. Only an error has `data`."""

    data: Reply = {}


def prepare(host: Host, scale: float, *, with_crowd: bool = True) -> Stage:
    """Create a tournament for the neighbour and, `with_crowd`, a finished one of 3,000 entrants."""
    rounds = [RoundSpec(TASK, 2, 86_400, rows=_FLAGGED_ROWS)]
    own = host.create("Neighbour", rounds, max_steps=_MOST_STEPS).id
    token = host.invite(own, "neighbour")
    host.start(own)
    if not with_crowd:
        return Stage(scale, own, token)
    crowded = host.create("Crowd", [RoundSpec(TASK, 5, 86_400)]).id
    names = [f"entrant-{number}" for number in range(max(2, round(3000 * scale)))]
    for start in range(0, len(names), 1000):
        host.invite_all(crowded, names[start : start + 1000])
    host.start(crowded)
    host.close_round(crowded)
    return Stage(scale, own, token, crowded)


class Neighbour:
    """`answers` counts what it was told: `ok`, `refused` for a step used in vain, or an error's code."""

    def __init__(self, url: str, stage: Stage, answers: Counter[str], pause_s: float = 0) -> None:
        self._url = url
        self._stage = stage
        self._answers = answers
        self._pause_s = pause_s

    async def large_refusals(self) -> None:
        """Eight refused `set_cells` of 15 MB, then resets"""
        await self._large_steps_then_resets("no such column")

    async def large_steps(self) -> None:
        """Eight valid `set_cells` of 15 MB, then resets"""
        await self._large_steps_then_resets("region")

    async def large_frames(self) -> None:
        """Refused `set_cells` of 15 MB without end"""
        action = self._large_step("no such column")
        async with self._socket() as ask:
            await ask(self._entry())
            while True:
                await ask(action)

    async def growing_forks(self) -> None:
        """`replace_pattern` and `undo` in turn, then forks"""
        async with self._socket() as ask:
            key = None
            while key is None:
                key = _key_of(await ask(_frame("reset", {"task": TASK, "rows": self._scaled(280)})))
            for action in [_LENGTHEN, _UNDO] * 8:
                await ask(_frame("step", action))
            while True:
                await ask(_frame("reset", {"fork": key}))

    async def large_practice(self) -> None:
        """Practises on 400,000 rows"""
        async with self._socket() as ask:
            while True:
                await ask(_frame("reset", {"task": TASK, "rows": self._scaled(400_000)}))
                for action in EDITS:
                    await ask(_frame("step", action))

    async def impatient_resets(self) -> None:
        """Resets 400,000 rows with no seed, timing out every second"""
        while True:
            fields = {"task": TASK, "rows": self._scaled(400_000), "request_id": secrets.token_hex(16)}
            reply = None
            while reply is None:
                with suppress(TimeoutError):
                    async with self._socket() as ask, asyncio.timeout(1):
                        reply = await ask(_frame("reset", fields))

    async def head_to_head(self) -> None:
        """Reads head-to-head with 3,000 entrants"""
        await self._read(f"/tournaments/{self._stage.crowded_tournament}/head-to-head")

    async def standings(self) -> None:
        """Reads ever new pages of the standings of 3,000 entrants"""
        await self._read(f"/tournaments/{self._stage.crowded_tournament}/standings?limit=3000{{}}")

    async def many_reads(self) -> None:
        """Reads 13 public routes in turn, on 50 connections"""
        tournament = f"/tournaments/{self._stage.crowded_tournament}"
        paths = [*_ABOUT_THE_SERVER, *(tournament + each for each in _ABOUT_A_TOURNAMENT)]
        await self._read(*paths, connections=self._scaled(_MANY_CONNECTIONS))

    async def many_feeds(self) -> None:
        """Opens the feed of 3,000 entrants again and again, 50 at a time"""

        async def take_snapshots() -> None:
            while True:
                async with self._connect(f"/tournaments/{self._stage.crowded_tournament}/feed") as socket:
                    event = msgspec.json.decode(await socket.recv(), type=_Event)
                self._answers[event.data.get("code", "ok")] += 1
                await asyncio.sleep(self._pause_s)

        await _at_once(self._scaled(_MANY_CONNECTIONS), take_snapshots)

    async def useless_frames(self) -> None:
        """Sends malformed frames and wrong tokens, on 50 sockets"""
        wrong_token = _frame("reset", {"tournament": self._stage.tournament, "token": "wrong"})

        async def send() -> None:
            async with self._socket() as ask:
                for frame in cycle([b"{", wrong_token, _frame("step", _UNDO)]):
                    await ask(frame)

        await _at_once(self._scaled(_MANY_CONNECTIONS), send)

    async def flags(self) -> None:
        """Uses `flag_row` without end"""
        flags = [{"op": "flag_row", "row": row} for row in range(_FLAGGED_ROWS)]
        async with self._socket() as ask:
            await ask(self._entry(drop=2))
            while True:
                for action in flags + [_UNDO] * len(flags):
                    await ask(_frame("step", action))

    async def endless_sql(self) -> None:
        """Sends SQL that runs to its budget, on eight sockets"""
        await self._practise_on_sockets(8, [{"op": "sql", "query": _ENDLESS_SQL}])

    async def flood(self) -> None:
        """Practises at full speed on 200 sockets"""
        await self._practise_on_sockets(self._scaled(200), EDITS)

    async def _large_steps_then_resets(self, column: str) -> None:
        action = self._large_step(column)
        async with self._socket() as ask:
            await ask(self._entry())
            for _ in range(8):
                await ask(action)
            while True:
                await ask(self._entry())

    async def _practise_on_sockets(self, sockets: int, actions: list[dict[str, Any]]) -> None:
        async def practise() -> None:
            async with self._socket() as ask:
                while True:
                    await ask(_frame("reset", {"task": TASK}))
                    for action in actions:
                        await ask(_frame("step", action))

        await _at_once(sockets, practise)

    async def _read(self, *paths: str, connections: int = 1) -> None:
        """A path may have a place for the number of the request."""

        async def read() -> None:
            client = httpx.AsyncClient(headers=_FROM_ELSEWHERE, timeout=None, trust_env=False, verify=False)
            async with client as http:
                for number, path in enumerate(cycle(paths)):
                    async with http.stream("GET", self._url + path.format(number)) as response:
                        async for _ in response.aiter_raw():
                            pass
                    self._answers["ok" if response.is_success else str(response.status_code)] += 1
                    await asyncio.sleep(self._pause_s)

        await _at_once(connections, read)

    def _connect(self, path: str) -> connect:
        address = f"ws{self._url.removeprefix('http')}{path}"
        return connect(
            address, additional_headers=_FROM_ELSEWHERE, max_size=None, proxy=None, close_timeout=1
        )

    @asynccontextmanager
    async def _socket(self) -> AsyncIterator[Ask]:
        async with self._connect("/ws") as socket:

            async def ask(frame: bytes) -> Reply:
                await asyncio.sleep(self._pause_s)
                await socket.send(frame, text=True)
                reply: Reply = msgspec.json.decode(await socket.recv())["data"]
                self._answers[_verdict(reply)] += 1
                return reply

            yield ask

    def _entry(self, drop: int = 1) -> bytes:
        return _frame(
            "reset", {"tournament": self._stage.tournament, "token": self._stage.token, "drop": drop}
        )

    def _large_step(self, column: str) -> bytes:
        cells = [[0, column, "x" * 10_000]] * self._scaled(1500)
        return _frame("step", {"op": "set_cells", "cells": cells})

    def _scaled(self, size: int) -> int:
        return max(1, round(size * self._stage.scale))


Behaviour = Callable[[Neighbour], Coroutine[None, None, None]]
BEHAVIOURS: tuple[Behaviour, ...] = (
    Neighbour.large_refusals,
    Neighbour.large_steps,
    Neighbour.large_frames,
    Neighbour.growing_forks,
    Neighbour.large_practice,
    Neighbour.impatient_resets,
    Neighbour.head_to_head,
    Neighbour.standings,
    Neighbour.many_reads,
    Neighbour.many_feeds,
    Neighbour.useless_frames,
    Neighbour.flags,
    Neighbour.endless_sql,
    Neighbour.flood,
)


def behave_for(behaviour: Behaviour, url: str, stage: Stage, seconds: float) -> Counter[str]:
    """Be one neighbour for a while, and return its answers."""
    answers: Counter[str] = Counter()
    with suppress(TimeoutError):
        asyncio.run(asyncio.wait_for(behaviour(Neighbour(url, stage, answers)), seconds))
    return answers


async def _at_once(copies: int, work: Callable[[], Coroutine[None, None, None]]) -> None:
    async with asyncio.TaskGroup() as tasks:
        for _ in range(copies):
            tasks.create_task(work())


def _frame(kind: str, data: object) -> bytes:
    return msgspec.json.encode({"type": kind, "data": data})


def _key_of(reply: Reply) -> str | None:
    return None if "code" in reply else str(reply["observation"]["episode_key"])


def _verdict(reply: Reply) -> str:
    if "code" in reply:
        return str(reply["code"])
    return "ok" if reply["observation"]["result"]["ok"] else "refused"
