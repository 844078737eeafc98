"""A real Redis that lives exactly as long as the server that owns it.

Two file locks guard a data folder. The owner holds `owner.lock`, which refuses a second server. Redis
inherits `redis.lock`, so no Redis starts while an earlier one, or a child that it forked, is alive.
The kernel releases both when their holders die: there is never a stale lock to remove.
"""

import fcntl
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from arena.store import disk
from arena.store.embedded.install import find_server, say_on_stderr
from arena.store.embedded.lost_writes import LengthRecord, describe_loss, store_warning
from arena.wire.errors import ArenaError

__all__ = ["embedded_redis", "find_server", "shared_or_embedded_redis"]

POLL_S = 0.01
RESTART_PAUSE_S = 1.0
STOP_PATIENCE_S = 15.0
LONGEST_SOCKET_PATH = 103  # Bytes, on macOS; Linux allows 107.

SETTINGS = {
    "port": "0",
    "unixsocketperm": "600",
    "dir": ".",
    "appendonly": "yes",
    "appendfsync": "always",
    # Valkey's snapshots are unreadable to Redis. Plain commands let either one open the other's folder.
    "aof-use-rdb-preamble": "no",
    "save": "",
    "maxmemory-policy": "noeviction",
}

# Becomes Redis, leaving a watcher on stdin: a pipe that closes when the owner dies, however it dies.
# The watcher then kills the process group, which loses nothing: every answered write is on disk.
TETHER = """
socket=$1; shift
{ (read -r _; rm -f "$socket"; rmdir "${socket%/*}"; kill -s KILL 0) <&3 & } 3<&0
exec "$@"
"""


@contextmanager
def embedded_redis(data_dir: Path, *, say: Callable[[str], None] = say_on_stderr) -> Iterator[str]:
    """Run Redis on `data_dir`, and yield its `unix://` URL once it has loaded its data.

    If Redis dies it is restarted at the same URL, and `say` is told from another thread. It is also
    told if the data has been cut short. Raises `ArenaError` if the folder is in use, cannot be written, or
    holds data that Redis refuses.
    """
    folder = data_dir.absolute() / "redis"
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not _try_lock(stack.enter_context((folder / "owner.lock").open("ab"))):
                raise ArenaError(
                    f"The data folder {data_dir} is in use by another server. "
                    "Stop that one, or pass another --data-dir.",
                    "CONFLICT",
                )
        except OSError as error:
            raise ArenaError(f"Cannot write to the data folder {data_dir}: {error.strerror}.") from error
        server = _Redis(find_server(say), folder, stack.enter_context(_private_socket()), say)
        stack.callback(server.stop)
        leaving = threading.Event()
        server.start(leaving)
        keeper = threading.Thread(target=_keep_alive, args=(server, leaving, say), name="redis", daemon=True)
        keeper.start()
        stack.callback(keeper.join)
        stack.callback(leaving.set)
        yield _url(server.socket)


@contextmanager
def shared_or_embedded_redis(data_dir: Path) -> Iterator[str]:
    """The URL of the Redis of the server that is running on `data_dir`, or else of one started for now."""
    with ExitStack() as stack:
        try:
            url = stack.enter_context(embedded_redis(data_dir))
        except ArenaError as error:
            lock = data_dir / "redis" / "redis.lock"
            if error.code != "CONFLICT" or not lock.exists():
                raise
            url = _url(Path(os.fsdecode(lock.read_bytes())))
        yield url


def _url(socket: Path) -> str:
    return f"unix://{quote(str(socket))}"


class _Redis:
    """One Redis process at a time, always on the same folder and socket."""

    def __init__(self, program: Path, folder: Path, socket: Path, say: Callable[[str], None]) -> None:
        self.program = program
        self.folder = folder
        self.socket = socket
        self.log = folder / "redis.log"
        self.lengths = LengthRecord(folder)
        self._say = say
        self._log_start = 0
        self._is_loaded = False
        self._process: subprocess.Popen[bytes] | None = None

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self, leaving: threading.Event) -> None:
        """Return once Redis answers, however long its data takes to load, or once `leaving` is set."""
        try:
            with _sole_use(self.folder, self.socket) as lock, self.log.open("ab") as log:
                self._log_start = log.tell()
                missing_bytes = self.lengths.missing_bytes()
                self._process = self._launch(lock, log)
            while not _obeys(self.socket, "PING"):
                if leaving.wait(POLL_S):
                    return
                if not self.is_running():
                    raise self._cannot_start(
                        _complaint(self._logged()) or f"exit status {self._process.returncode}"
                    )
            self._report_loss(missing_bytes)
        except (OSError, redis.RedisError) as error:
            raise self._cannot_start(str(error)) from error
        self.lengths.reset()
        self._is_loaded = True

    def ran_out_of_disk(self) -> bool:
        """A large write can fail, and end Redis, with some room left. Redis then has the room to log it."""
        return disk.is_full(self.folder) or "No space left on device" in self._logged()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        try:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_PATIENCE_S)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)  # The watcher, and any child that Redis forked.
            process.communicate()
        if self._is_loaded:
            self._is_loaded = False
            # Twice, for the last writes to count.
            self.lengths.update()
            self.lengths.update()

    def _report_loss(self, missing_bytes: int) -> None:
        warning = describe_loss(missing_bytes, self._logged())
        if warning is not None:
            self._say(f"{warning} It is in {self.folder}")
            with _client(self.socket, STOP_PATIENCE_S) as client:
                store_warning(client, warning)

    def _cannot_start(self, reason: str) -> ArenaError:
        if self.ran_out_of_disk():
            reason = "its disk is full."
        return ArenaError(f"Redis cannot start on {self.folder}: {reason}", "UNAVAILABLE")

    def _logged(self) -> str:
        """What the latest Redis has written to the log."""
        with suppress(OSError), self.log.open("rb") as file:
            file.seek(self._log_start)
            return file.read().decode(errors="replace")
        return ""

    def _launch(self, lock: BinaryIO, log: BinaryIO) -> subprocess.Popen[bytes]:
        for abandoned_rewrite in self.folder.glob("temp-rewriteaof-*.aof"):
            abandoned_rewrite.unlink()
        settings = {**SETTINGS, "unixsocket": str(self.socket)}
        flags = [word for name, value in settings.items() for word in (f"--{name}", value)]
        return subprocess.Popen(
            ["/bin/sh", "-c", TETHER, "redis-tether", self.socket, self.program, *flags],
            cwd=self.folder,
            # Redis refuses to start under a locale that is not installed.
            env={**os.environ, "LC_ALL": "C", "PATH": os.defpath},
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,  # Out of reach of Ctrl-C: the server needs Redis while it drains.
        )


def _keep_alive(server: _Redis, leaving: threading.Event, say: Callable[[str], None]) -> None:
    last_failure = None
    while not leaving.wait(RESTART_PAUSE_S if last_failure else 5 * POLL_S):
        if server.is_running():
            server.lengths.update()
            continue
        server.stop()
        if last_failure is None and server.ran_out_of_disk():
            say(f"Redis stopped because the disk that holds {server.folder} is full. Make room on it.")
            # Until there is room, every write ends Redis again.
            leaving.wait(RESTART_PAUSE_S)
        try:
            server.start(leaving)
        except ArenaError as failure:
            server.stop()
            if failure.message != last_failure:
                say(f"Redis stopped, and is being tried again every second. {failure.message}")
            last_failure = failure.message
        else:
            say(f"Redis stopped and was restarted; its log is {server.log}")
            last_failure = None


@contextmanager
def _private_socket() -> Iterator[Path]:
    """A socket's path is limited to about 100 bytes, so it cannot lie in the data folder."""
    with ExitStack() as stack:
        try:
            room = LONGEST_SOCKET_PATH - len("/arena-12345678/redis.sock")
            parent = tempfile.gettempdir() if len(tempfile.gettempdirb()) <= room else "/tmp"
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="arena-", dir=parent))
        except OSError as error:
            raise ArenaError(f"Cannot make a temporary folder for Redis's socket: {error}") from error
        yield Path(folder, "redis.sock")


@contextmanager
def _sole_use(folder: Path, socket: Path) -> Iterator[BinaryIO]:
    """Take `redis.lock`, which names its holder's socket, shutting down a Redis that outlived its owner."""
    path = folder / "redis.lock"
    with path.open("ab") as lock:
        give_up = time.monotonic() + STOP_PATIENCE_S
        while not _try_lock(lock):
            if time.monotonic() > give_up:
                raise ArenaError(f"An earlier Redis still holds {path} and does not stop.", "CONFLICT")
            _obeys(Path(os.fsdecode(path.read_bytes())), "SHUTDOWN")
            time.sleep(POLL_S)
        lock.truncate(0)
        lock.write(bytes(socket))
        lock.flush()
        socket.parent.mkdir(mode=0o700, exist_ok=True)
        yield lock


def _try_lock(file: BinaryIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _client(socket: Path, timeout_s: float) -> redis.Redis:
    return redis.Redis(unix_socket_path=str(socket), socket_timeout=timeout_s, retry=Retry(NoBackoff(), 0))


def _obeys(socket: Path, command: str) -> bool:
    try:
        with _client(socket, 1) as client:
            client.execute_command(command)
    except redis.RedisError:
        return False
    return True


def _complaint(logged: str) -> str:
    """Redis's reason for exiting, on one line: the warnings that end its log, else the last line."""
    lines = logged.strip().splitlines()
    warnings = [found[1] for line in lines if (found := re.match(r"\d+:\w .*?\d # (.*)", line))]
    # Advice on tuning the kernel and notices of starting are logged as warnings too.
    causes = [
        text for text in warnings if not re.match(r"WARNING|Warning|oO0|Redis version|Conf|Server init", text)
    ]
    return "; ".join(causes[-3:] or lines[-1:])
