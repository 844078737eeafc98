"""Find a Redis server program, installing one if the machine has none."""

import asyncio
import fcntl
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from arena.wire.errors import ArenaError

OLDEST_MAJOR_VERSION = 7
PACKAGE = "valkey-server >=8,<10"


def say_on_stderr(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def find_server(say: Callable[[str], None] = say_on_stderr) -> Path:
    """Return `valkey-server` or `redis-server` from PATH, else conda-forge's Valkey from the user's cache.

    A program that is too old or does not run is passed over. Raises `ArenaError` if the install fails.
    """
    for name in ("valkey-server", "redis-server"):
        # Not resolved: Debian's is a link to redis-check-rdb, which acts on the name it is called by.
        if (found := shutil.which(name)) and _is_usable(program := Path(found).absolute()):
            return program
    cache = user_cache_path("clean-arena").absolute()
    try:
        return _cached_server(cache, say)
    except OSError as error:
        raise _not_installed(f"cannot write to {cache}: {error.strerror}") from error


def _is_usable(program: Path) -> bool:
    try:
        banner = subprocess.run([program, "--version"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"v=(\d+)\.", banner)
    return version is not None and int(version[1]) >= OLDEST_MAJOR_VERSION


def _cached_server(cache: Path, say: Callable[[str], None]) -> Path:
    prefix = cache / "valkey"
    program, complete = prefix / "bin" / "valkey-server", prefix / "complete"

    def is_installed() -> bool:
        return complete.exists() and _is_usable(program)

    if is_installed():
        return program
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "valkey.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("Waiting for another process to install Valkey.")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_installed():
            say(f"No Redis 7 or later on PATH: installing Valkey from conda-forge, once, into {prefix}")
            shutil.rmtree(prefix, ignore_errors=True)
            _run_installer(prefix, lock.fileno())
            if not _is_usable(program):
                raise _not_installed("conda-forge's build does not run on this machine")
            complete.touch()
    return program


def _run_installer(prefix: Path, lock: int) -> None:
    """Install in a child, which keeps rattler's threads and event loop out of the server.

    The child shares the lock, so it cannot race a later install even if this process is killed.
    """
    command = [sys.executable, "-P", "-m", __name__, str(prefix)]
    installer = subprocess.run(command, capture_output=True, text=True, errors="replace", pass_fds=[lock])
    if installer.returncode != 0:
        last_words = installer.stderr.strip().splitlines() or [f"exit status {installer.returncode}"]
        raise _not_installed(last_words[-1])


def _not_installed(reason: str) -> ArenaError:
    return ArenaError(
        f"No Redis {OLDEST_MAJOR_VERSION} or later on PATH, and cannot install Valkey from conda-forge: "
        f"{reason}. Install one (`apt install redis-server`, `brew install valkey`) or pass --redis URL.",
        "UNAVAILABLE",
    )


async def _install(prefix: Path) -> None:
    import rattler

    downloads = prefix / "downloads"
    client = rattler.Client(timeout=120)
    records = await rattler.solve(
        ["conda-forge"],
        [PACKAGE],
        gateway=rattler.Gateway(cache_dir=downloads / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=downloads / "packages",
        client=client,
        execute_link_scripts=False,
        show_progress=False,
    )
    shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    try:
        asyncio.run(_install(Path(sys.argv[1])))
    except Exception as failure:  # rattler's errors share no base class.
        root_cause = str(failure).rpartition("Caused by:")[2]
        say_on_stderr(" ".join(root_cause.split()) or type(failure).__name__)
        os._exit(1)
    os._exit(0)  # Not sys.exit: rattler's threads can abort an interpreter that is shutting down.
