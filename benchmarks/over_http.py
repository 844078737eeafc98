"""The workload's steps over HTTP, against the same steps on sockets to the same worker."""

import asyncio
import secrets
import time

import msgspec
import uvloop

from benchmarks import servers
from benchmarks.figures import Figure
from benchmarks.servers import Server
from benchmarks.sockets import LOOPBACK, Socket
from benchmarks.throughput import CONNECTIONS, WARM_UP_TURNS
from benchmarks.workload import (
    EDITS,
    STEP_FRAMES,
    SUBMIT,
    TASK,
    InvalidRun,
    fresh_seed,
    require_effect,
    require_observation,
    reset_frame,
)

TURNS = 20


class SocketPlayer:
    async def begin(self, port: int) -> None:
        self._socket = await Socket().open(port)
        require_observation(await self._socket.ask(reset_frame()))

    async def play(self) -> None:
        for step, frame in enumerate(STEP_FRAMES):
            require_effect(step, await self._socket.ask(frame))

    def close(self) -> None:
        self._socket.close()


class HttpPlayer:
    """Names its episode by a `session_id`, keeps its connection open, and sends the usual headers."""

    async def begin(self, port: int) -> None:
        self._port = port
        self._session_id = secrets.token_hex(16)
        self._reader, self._writer = await asyncio.open_connection(LOOPBACK, port)
        await self._post("/reset", task=TASK, profile="native", seed=fresh_seed())

    async def play(self) -> None:
        for step, action in enumerate((*EDITS, SUBMIT)):
            reply = await self._post("/step", action=action)
            require_effect(step, b'{"type":"observation","data":%b}' % reply)

    def close(self) -> None:
        self._writer.close()

    async def _post(self, path: str, **fields: object) -> bytes:
        body = msgspec.json.encode({"session_id": self._session_id, **fields})
        request = (
            f"POST {path} HTTP/1.1\r\nHost: {LOOPBACK}:{self._port}\r\nAccept: */*\r\n"
            "Accept-Encoding: gzip, deflate\r\nConnection: keep-alive\r\nUser-Agent: benchmark\r\n"
            f"Content-Length: {len(body)}\r\nContent-Type: application/json\r\n\r\n"
        )
        self._writer.write(request.encode() + body)
        try:
            head = await self._reader.readuntil(b"\r\n\r\n")
            length = int(head.partition(b"content-length: ")[2].partition(b"\r\n")[0])
            reply = await self._reader.readexactly(length)
        except asyncio.IncompleteReadError:
            raise InvalidRun("The server closed a connection.") from None
        if not head.startswith(b"HTTP/1.1 200"):
            raise InvalidRun(f"POST {path} was refused: {reply[:300]!r}")
        return reply


Player = SocketPlayer | HttpPlayer


def measure(scale: float) -> list[Figure]:
    with servers.arena() as server:
        return uvloop.run(_take_turns(server, max(1, round(TURNS * scale))))


async def _take_turns(server: Server, turns: int) -> list[Figure]:
    ways: dict[str, type[Player]] = {"on a socket": SocketPlayer, "over HTTP": HttpPlayer}
    seconds = dict.fromkeys(ways, 0.0)
    cpu_seconds = dict.fromkeys(ways, 0.0)
    for turn in range(-WARM_UP_TURNS, turns):
        for way, kind in ways.items():
            elapsed, cpu = await _turn(server, [kind() for _ in range(CONNECTIONS)])
            if turn >= 0:
                seconds[way] += elapsed
                cpu_seconds[way] += cpu
    steps = turns * CONNECTIONS * len(STEP_FRAMES)
    figures = []
    for way in ways:
        figures.append(Figure(f"Steps {way}", steps / seconds[way], "/s"))
        figures.append(Figure(f"Server CPU a step {way}", cpu_seconds[way] / steps * 1e6, "µs"))
    ratio = seconds["on a socket"] / seconds["over HTTP"]
    return [*figures, Figure("Steps/s over HTTP against those on a socket", ratio, "×", 0.5, 0.7, more=True)]


async def _turn(server: Server, players: list[Player]) -> tuple[float, float]:
    """The seconds, and the server's CPU seconds, in which each plays one episode. Resets are not timed."""
    await asyncio.gather(*(player.begin(server.port) for player in players))
    began, cpu_before = time.perf_counter(), server.cpu_seconds()
    await asyncio.gather(*(player.play() for player in players))
    spent = time.perf_counter() - began, server.cpu_seconds() - cpu_before
    for player in players:
        player.close()
    return spent
