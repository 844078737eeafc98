"""The servers under test: each is one process on loopback, with a temporary folder of its own."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import httpx
from msgspec import Struct

from benchmarks.sockets import LOOPBACK
from benchmarks.workload import InvalidRun

HOST_TOKEN = os.urandom(16).hex()
_ROOT = Path(__file__).parent.parent


class Server(Struct, frozen=True):
    """The figures are those of the worker alone, without its Redis."""

    port: int
    pid: int

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def resident_bytes(self) -> int:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def arena(*flags: str) -> AbstractContextManager[Server]:
    """`arena serve`, with every default but for `flags`."""
    return _running("arena", "serve", "--port", "{port}", "--data-dir", "{folder}", *flags)


def stock(step: str) -> AbstractContextManager[Server]:
    return _running("benchmarks.baselines.stock", step, "{port}")


def echo() -> AbstractContextManager[Server]:
    return _running("benchmarks.baselines.echo", "{folder}", "{port}")


@contextmanager
def _running(module: str, *arguments: str) -> Iterator[Server]:
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    with tempfile.TemporaryDirectory(prefix="arena-bench-") as folder:
        process = subprocess.Popen(
            [sys.executable, "-m", module, *(each.format(port=port, folder=folder) for each in arguments)],
            cwd=_ROOT,
            env=inherited | {"ARENA_HOST_TOKEN": HOST_TOKEN},
            stdout=subprocess.DEVNULL,
        )
        try:
            server = Server(port, process.pid)
            while not _is_up(server):
                if process.poll() is not None:
                    raise InvalidRun(f"{module} exited with status {process.returncode}.")
                time.sleep(0.1)
            yield server
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.kill()
            process.wait()


def _is_up(server: Server) -> bool:
    try:
        return httpx.get(f"{server.url}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False
