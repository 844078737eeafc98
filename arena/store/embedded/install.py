"""Find a Redis server program, installing one if the machine has none."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from arena.conda_forge import InstallFailed, Package, cached_program
from arena.wire.errors import ArenaError

OLDEST_MAJOR_VERSION = 7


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
    missing = f"No Redis {OLDEST_MAJOR_VERSION} or later on PATH"
    valkey = Package(
        name="Valkey",
        spec="valkey-server >=8,<10",
        program="valkey-server",
        missing=missing,
        is_usable=_is_usable,
    )
    try:
        return cached_program(valkey, say)
    except InstallFailed as reason:
        raise ArenaError(
            f"{missing}, and cannot install Valkey from conda-forge: {reason}. "
            "Install one (`apt install redis-server`, `brew install valkey`) or pass --redis URL.",
            "UNAVAILABLE",
        ) from None


def _is_usable(program: Path) -> bool:
    try:
        banner = subprocess.run([program, "--version"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"v=(\d+)\.", banner)
    return version is not None and int(version[1]) >= OLDEST_MAJOR_VERSION
