"""Real workers and a real Redis, with a relay before each, and the means to kill them."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from random import Random
from urllib.parse import unquote, urlsplit

import httpx
import psutil

from arena.store.embedded.process import embedded_redis
from arena.store.redis.client import Connection
from arena.wire.errors import ArenaError
from chaos.relay import Relay, Streams

HOST_TOKEN = "the-host-token-of-a-chaos-run"
_POLL_S = 0.02
_TEXT_FRAME = b"\x81"
_TLS = httpx.create_ssl_context()


class Worker:
    """One `arena serve`. `port` is None until it answers."""

    def __init__(self, log: Path, redis_url: str) -> None:
        self._log = log
        self._redis_url = redis_url
        self.port: int | None = None
        self._keeper = asyncio.create_task(self._keep_running())

    @property
    def pid(self) -> int:
        return self._process.pid

    def kill(self) -> None:
        self.port = None
        self._process.kill()

    def pool_processes(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.pid).children()
        return []

    async def stop(self) -> None:
        self._keeper.cancel()
        with suppress(asyncio.CancelledError):
            await self._keeper

    async def _keep_running(self) -> None:
        while True:
            start = self._launch()
            try:
                while self._process.poll() is None:
                    self.port = self.port or await self._answering_port(start)
                    await asyncio.sleep(_POLL_S)
            finally:
                self.kill()
                self._process.wait()

    def _launch(self) -> int:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
        with self._log.open("ab") as log:
            start = log.tell()
            self._process = subprocess.Popen(
                [sys.executable, "-m", "arena", "serve", "--port", "0", "--redis", self._redis_url],
                env=inherited | {"ARENA_HOST_TOKEN": HOST_TOKEN, "OMP_NUM_THREADS": "1"},
                stdout=log,
                stderr=log,
            )
        return start

    async def _answering_port(self, start: int) -> int | None:
        if found := re.search(rb"http://127\.0\.0\.1:(\d+)(?=\D)", self._log.read_bytes()[start:]):
            with suppress(httpx.TransportError):
                async with httpx.AsyncClient(verify=_TLS, trust_env=False) as http:
                    await http.get(f"{found[0].decode()}/health")
                    return int(found[1])
        return None


class Fleet:
    """Each connection of a player or a spectator goes to a worker chosen at random."""

    def __init__(self, folder: Path, redis_url: str, dice: Random) -> None:
        self.folder = folder
        self.redis = Connection(redis_url)
        self.workers: list[Worker] = []
        # Only writes to this tournament's logs are cut.
        self.tournament = ""
        self._dice = dice
        socket = unquote(urlsplit(redis_url).path)
        self.store = Relay(lambda: asyncio.open_unix_connection(socket), self._appends_to_a_log)
        self.players = Relay(self._any_worker, lambda sent: sent.startswith(_TEXT_FRAME))
        self.spectators = Relay(self._any_worker, lambda _: False)

    async def serving(self, count: int) -> list[Worker]:
        """Wait until at least so many workers answer."""
        while len(ready := [each for each in self.workers if each.port]) < count:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_S)
        return ready

    async def redis_process(self) -> int:
        """Wait until Redis answers."""
        while True:
            with suppress(ArenaError):
                return int((await self.redis.call("INFO", "server"))["process_id"])
            await asyncio.sleep(_POLL_S)

    async def kill_redis(self, process: int, frozen_s: float, *, forget_bytes: int = 0) -> None:
        """Freeze it first, so that requests pile up. It is restarted as any embedded Redis is."""
        os.kill(process, signal.SIGSTOP)
        try:
            await asyncio.sleep(frozen_s)
            if forget_bytes:
                newest = max(self.folder.glob("redis/*/*.incr.aof"), key=lambda each: each.stat().st_mtime)
                os.truncate(newest, max(0, newest.stat().st_size - forget_bytes))
        finally:
            os.kill(process, signal.SIGKILL)

    async def kill_pool_process(self) -> None:
        """Wait until a worker has one, and kill it. One that is at work is chosen before one that is idle."""
        while True:
            with suppress(psutil.NoSuchProcess):
                found = [each for worker in await self.serving(1) for each in worker.pool_processes()]
                alive = [each for each in found if each.status() != psutil.STATUS_ZOMBIE]
                working = [each for each in alive if each.status() == psutil.STATUS_RUNNING]
                if alive:
                    self._dice.choice(working or alive).kill()
                    return
            await asyncio.sleep(_POLL_S)

    def _appends_to_a_log(self, pipeline: bytes) -> bool:
        return b"EVALSHA" in pipeline and f"{{{self.tournament}}}:stored:".encode() in pipeline

    async def _any_worker(self) -> Streams:
        return await asyncio.open_connection("127.0.0.1", self._dice.choice(await self.serving(1)).port)


@asynccontextmanager
async def running(folder: Path, workers: int, seed: int) -> AsyncIterator[Fleet]:
    async with AsyncExitStack() as stack:
        fleet = Fleet(folder, stack.enter_context(embedded_redis(folder, say=lambda _: None)), Random(seed))
        stack.push_async_callback(fleet.redis.close)
        for relay in (fleet.store, fleet.players, fleet.spectators):
            await stack.enter_async_context(relay)
        for number in range(1, workers + 1):
            worker = Worker(folder / f"worker-{number}.log", f"redis://127.0.0.1:{fleet.store.port}")
            stack.push_async_callback(worker.stop)
            fleet.workers.append(worker)
        await fleet.serving(workers)
        yield fleet
