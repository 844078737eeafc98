"""Installing a program from conda-forge into the user's cache, once. Unix only."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from platformdirs import user_cache_path


class Package(Struct, frozen=True, kw_only=True):
    """`spec` is for conda's solver, `program` is in its `bin`, and `missing` says why it is needed."""

    name: str
    spec: str
    program: str
    missing: str
    is_usable: Callable[[Path], bool]


class InstallFailed(Exception):
    """Its text is the reason, as part of a sentence."""


def cached_program(package: Package, say: Callable[[str], None]) -> Path:
    """Return the package's program, installing it first if need be. Raises `InstallFailed`."""
    cache = user_cache_path("clean-arena").absolute()
    try:
        return _cached_program(package, cache, say)
    except OSError as error:
        raise InstallFailed(f"cannot write to {cache}: {error.strerror}") from error


def _cached_program(package: Package, cache: Path, say: Callable[[str], None]) -> Path:
    prefix = cache / package.name.lower()
    program, complete = prefix / "bin" / package.program, prefix / "complete"

    def is_installed() -> bool:
        return complete.exists() and package.is_usable(program)

    if is_installed():
        return program
    cache.mkdir(parents=True, exist_ok=True)
    with prefix.with_suffix(".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"Waiting for another process to install {package.name}.")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_installed():
            say(f"{package.missing}: installing {package.name} from conda-forge, once, into {prefix}")
            shutil.rmtree(prefix, ignore_errors=True)
            _run_installer(package.spec, prefix, lock.fileno())
            if not package.is_usable(program):
                raise InstallFailed("conda-forge's build does not run on this machine")
            complete.touch()
    return program


def _run_installer(spec: str, prefix: Path, lock: int) -> None:
    """Install in a child, which keeps rattler's threads and event loop out of this process.

    The child shares the lock, so it cannot race a later install even if this process is killed.
    """
    command = [sys.executable, "-P", "-m", __name__, spec, str(prefix)]
    installer = subprocess.run(command, capture_output=True, text=True, errors="replace", pass_fds=[lock])
    if installer.returncode != 0:
        last_words = installer.stderr.strip().splitlines() or [f"exit status {installer.returncode}"]
        raise InstallFailed(last_words[-1])


async def _install(spec: str, prefix: Path) -> None:
    import rattler

    downloads = prefix / "downloads"
    client = rattler.Client(timeout=120)
    records = await rattler.solve(
        ["conda-forge"],
        [spec],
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
        asyncio.run(_install(sys.argv[1], Path(sys.argv[2])))
    except Exception as failure:  # rattler's errors share no base class.
        root_cause = str(failure).rpartition("Caused by:")[2]
        print(" ".join(root_cause.split()) or type(failure).__name__, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # Not sys.exit: rattler's threads can abort an interpreter that is shutting down.
