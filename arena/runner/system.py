"""What a sandbox is made from: bubblewrap, and the read-only folders of the system and of a Python."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.wire.errors import ArenaError, one_line

_SYSTEM = ("/", "/usr", "/usr/local")
# Of a prefix only these are shown. The rest may be a project, or a home folder with tokens in it.
_OF_A_PREFIX = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "pyvenv.cfg")
_OTHERS = ("/usr/include", "/usr/share", "/etc/alternatives", "/etc/ld.so.cache")
_DESCRIBE = """
import json, os, sys
programs = sys.executable, os.path.realpath(sys.executable), getattr(sys, "_base_executable", sys.executable)
print(json.dumps({
    "executable": sys.executable,
    "prefixes": [sys.prefix, sys.base_prefix, *(os.path.dirname(os.path.dirname(each)) for each in programs)],
    "packages": [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))],
}))
"""


class Python(Struct, frozen=True):
    """An interpreter, as it describes itself."""

    executable: str
    prefixes: list[str]
    packages: list[str]

    def read_only_paths(self) -> list[str]:
        """All that a sandbox with this Python shows of the machine. Some may not exist."""
        prefixes = [*_SYSTEM, *self.prefixes]
        paths = {Path(prefix, name) for prefix in prefixes for name in _OF_A_PREFIX}
        paths.update(map(Path, (*_OTHERS, *self.packages)))
        return sorted(str(path) for path in paths if paths.isdisjoint(path.parents))


def describe_python(python: Path) -> Python:
    """`python` is an interpreter, or an environment that has `bin/python`. Raises `ArenaError` otherwise."""
    program = (python / "bin" / "python" if python.is_dir() else python).absolute()
    try:
        described = subprocess.run([program, "-I", "-c", _DESCRIBE], capture_output=True, timeout=120)
        return msgspec.json.decode(described.stdout, type=Python)
    except (OSError, subprocess.TimeoutExpired, msgspec.DecodeError) as error:
        raise ArenaError(f"{program} does not run as a Python interpreter: {one_line(error)}.") from None


def find_bubblewrap(say: Callable[[str], None]) -> Path:
    """Return `bwrap` from PATH, else conda-forge's from the user's cache. Raises `ArenaError` without one."""
    if sys.platform != "linux":
        raise ArenaError(
            "The sandbox needs Linux, with bubblewrap. Use a Linux machine or WSL 2, or run a program of "
            "your own unconfined with `arena play --agent 'cmd:...'`."
        )
    from arena.conda_forge import InstallFailed, Package, cached_program

    found = shutil.which("bwrap")
    if found and _is_usable(Path(found)):
        return Path(found).absolute()
    missing = "No bubblewrap 0.8 or later on PATH"
    package = Package(
        name="bubblewrap", spec="bubblewrap >=0.8", program="bwrap", missing=missing, is_usable=_is_usable
    )
    try:
        return cached_program(package, say)
    except InstallFailed as reason:
        raise ArenaError(
            f"{missing}, and cannot install it from conda-forge: {reason}. "
            "Install it with `apt install bubblewrap` or `dnf install bubblewrap`."
        ) from None


def _is_usable(program: Path) -> bool:
    """Whether it has the newest option that the sandbox uses."""
    try:
        usage = subprocess.run([program, "--help"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    return b"--disable-userns" in usage
