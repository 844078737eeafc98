"""Confining one program with bubblewrap, within limits that bind all of its processes.

All that a program can write is a tmpfs of a fixed size. The sandbox stops at a gate before the program
starts, and the runner opens that tmpfs from outside. Its descriptor outlives the sandbox, so the files are
read once no process is left to change them, and nothing stays on a disk if the runner is killed.
"""

import os
import select
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event

import psutil
from msgspec import Struct

from arena.folders.command import FOLDER_VARIABLE, TAIL_BYTES, end_of_output
from arena.runner.cgroups import Cgroup, Usage, own_cgroup
from arena.runner.sampling import Sampler
from arena.runner.system import Python, describe_python, find_bubblewrap
from arena.wire.errors import ArenaError, one_line
from arena.wire.hosted import Failure

MIB = 1 << 20
# As the program sees them.
WORK, PROGRAM, DROP = "/arena", "program", "drop"

_GATE = 'echo ready && read -r _ && exec "$@" </dev/null'
_START_S = 120
_SAMPLE_S = 0.05
# A runner that notices a time limit this late was itself stopped, and cannot tell when the program ended.
_HELD_UP_S = 10
_NOBODY = "65534"
_LIBRARIES = "numpy, pandas, rapidfuzz, scipy"


class Limits(Struct, frozen=True, kw_only=True):
    """`disk_mib` is for each of /arena, /tmp and /dev/shm. Threads count as `processes`."""

    seconds: float
    memory_mib: int
    processes: int = 128
    disk_mib: int = 256
    output_mib: int = 8


class Ending(Struct, frozen=True, kw_only=True):
    """`cause` says more about a `failure`, and `output` is the end of what the program printed."""

    seconds: float
    memory_mib: float
    output: str
    failure: Failure | None = None
    cause: str = ""


class Sandbox(Struct, frozen=True):
    """What every run is confined with. Without a `cgroup`, memory and processes are sampled."""

    bubblewrap: Path
    python: Python
    cgroup: Cgroup | None

    @contextmanager
    def prepare(self, arguments: Sequence[str], limits: Limits) -> Iterator["Confined"]:
        """A sandbox that waits to run `arguments`. Raises `ArenaError` for a failure of our own."""
        try:
            with ExitStack() as stack:
                yield Confined(self, arguments, limits, stack)
        except (OSError, psutil.Error) as error:
            raise ArenaError(f"The sandbox failed: {one_line(error)}.") from error


def open_sandbox(python: Path | None, say: Callable[[str], None]) -> Sandbox:
    """Find what a sandbox needs, and prove that it works. Raises `ArenaError`, saying what to install.

    `python` is the host's own environment. By default it is ours, which must have the promised libraries.
    """
    bubblewrap = find_bubblewrap(say)
    try:
        cgroup = own_cgroup()
    except OSError as error:
        cgroup = None
        say(f"No cgroup can be had ({one_line(error)}), so memory and processes are limited by sampling.")
    sandbox = Sandbox(bubblewrap, describe_python(python or Path(sys.executable)), cgroup)
    check = "pass" if python else f"import {_LIBRARIES}"
    with sandbox.prepare(["python", "-c", check], Limits(seconds=_START_S, memory_mib=1024)) as confined:
        ending = confined.run()
    if ending.failure:
        last_words = ending.output.rpartition("\n")[2] or ending.cause
        raise ArenaError(
            f"`python` does not work in the sandbox: {last_words}. Install {_LIBRARIES} in a virtual "
            "environment, and pass it as --python."
        )
    return sandbox


class Confined:
    """One sandbox. Put files in `program` and `drop`, call `run`, and read what is left."""

    def __init__(self, sandbox: Sandbox, arguments: Sequence[str], limits: Limits, stack: ExitStack) -> None:
        self._limits = limits
        self._tail = b""
        self._printed = 0
        self._peak = 0
        self._init: psutil.Process | None = None
        # Entered first, so that it is removed after its processes have ended.
        cgroup = sandbox.cgroup and stack.enter_context(
            sandbox.cgroup.child(limits.memory_mib * MIB, limits.processes)
        )
        self._process = stack.enter_context(_start(sandbox, arguments, limits))
        stack.callback(self._kill)
        self._wait_for_gate()
        self._init, gate = psutil.Process(self._process.pid).children(recursive=True)
        self._disks = [_open_folder(gate, path, stack) for path in (WORK, "/tmp", "/dev/shm")]
        self._meter = cgroup or Sampler(self._init, self._disks, limits.memory_mib * MIB, limits.processes)
        self._meter.add(self._init.pid)
        self._meter.add(gate.pid)
        gate.rlimit(psutil.RLIMIT_CORE, (0, 0))
        # If the whole machine runs out of memory, the kernel then kills the program before anything else.
        Path(f"/proc/{gate.pid}/oom_score_adj").write_text("1000")
        work = Path(f"/proc/self/fd/{self._disks[0]}")
        self.program, self.drop = work / PROGRAM, work / DROP
        # A script, since a virtual environment is not found through a link from elsewhere.
        (work / "bin" / "python").write_text(
            f'#!/bin/sh\nexec {shlex.quote(sandbox.python.executable)} "$@"\n'
        )
        (work / "bin" / "python").chmod(0o755)

    def run(self, abandoned: Event | None = None) -> Ending:
        """Let the program run to its end or to a limit, and end all that it started.

        Raises `ArenaError` if `abandoned` is set meanwhile, or something outside stops the sandbox.
        """
        assert self._process.stdin is not None
        began = time.monotonic()
        self._process.stdin.write(b"\n")
        while True:
            self._read_output_until(min(time.monotonic() + _SAMPLE_S, began + self._limits.seconds))
            status, seconds = self._process.poll(), time.monotonic() - began
            failed = self._limit_met(seconds, self._meter.usage())
            if failed or status is not None:
                break
            if abandoned is not None and abandoned.is_set():
                raise ArenaError("Its result is no longer wanted.")
        self._kill()
        # The program may have taken our permissions away.
        os.fchmod(self._disks[0], 0o700)
        while self._read_output(0):
            pass
        failure, cause = (
            failed or self._limit_met(seconds, self._meter.usage()) or self._crash() or (None, "")
        )
        return Ending(
            seconds=round(seconds, 3),
            memory_mib=round(self._peak / MIB, 1),
            output=end_of_output(self._tail),
            failure=failure,
            cause=cause,
        )

    def _limit_met(self, seconds: float, usage: Usage) -> tuple[Failure, str] | None:
        limits = self._limits
        self._peak = max(self._peak, usage.peak_bytes)
        if usage.is_out_of_memory:
            return "memory", f"The program used too much memory: the limit is {limits.memory_mib:,} MiB."
        if usage.is_out_of_processes:
            return "processes", f"The program started more than {limits.processes} processes and threads."
        if self._printed > limits.output_mib * MIB:
            return "output", f"The program printed more than {limits.output_mib} MiB."
        if seconds >= limits.seconds + _HELD_UP_S:
            raise ArenaError("This runner was held up past the time limit, so the run cannot be timed.")
        if seconds >= limits.seconds:
            return "time", f"The program timed out: it was stopped after {limits.seconds:g} seconds."
        return None

    def _crash(self) -> tuple[Failure, str] | None:
        status = self._process.returncode
        if status < 0:
            raise ArenaError(f"The sandbox was ended from outside, by signal {-status}.")
        if status == 0:
            return None
        if any(os.fstatvfs(disk).f_bavail == 0 for disk in self._disks):
            return "disk", f"The program filled its disk of {self._limits.disk_mib:,} MiB."
        return "crash", f"The program crashed: it exited with status {status}."

    def _wait_for_gate(self) -> None:
        while not self._tail.endswith(b"ready\n"):
            if not self._read_output(_START_S):
                raise ArenaError(
                    f"bubblewrap cannot make a sandbox here: {one_line(end_of_output(self._tail))}. It needs "
                    "unprivileged user namespaces. Install the system's own (`apt install bubblewrap`), "
                    "and see docs/hosted-runs.md for Ubuntu and for containers."
                )
        self._tail, self._printed = b"", 0

    def _read_output_until(self, moment: float) -> None:
        """Returns sooner if the program has ended."""
        while (left := moment - time.monotonic()) > 0:
            if not self._read_output(left):
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(max(0, moment - time.monotonic()))
                return

    def _read_output(self, timeout: float) -> bool:
        """False if nothing came in time, or nothing more can."""
        assert self._process.stdout is not None
        if not select.select([self._process.stdout], [], [], timeout)[0]:
            return False
        chunk = self._process.stdout.read(65_536)
        self._tail = (self._tail + chunk)[-TAIL_BYTES:]
        self._printed += len(chunk)
        return bool(chunk)

    def _kill(self) -> None:
        """The kernel ends every process in the sandbox before its first one becomes a zombie."""
        with suppress(psutil.NoSuchProcess):
            if self._init is not None:
                self._init.kill()
                while self._init.is_running() and self._init.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.002)
        self._process.kill()
        self._process.wait()


def _start(sandbox: Sandbox, arguments: Sequence[str], limits: Limits) -> subprocess.Popen[bytes]:
    options = [
        *("--unshare-all", "--unshare-user", "--disable-userns", "--new-session", "--die-with-parent"),
        *("--uid", _NOBODY, "--gid", _NOBODY, "--cap-drop", "ALL", "--hostname", "sandbox"),
        *("--proc", "/proc", "--dev", "/dev"),
    ]
    for path in (WORK, "/tmp", "/dev/shm"):
        options += "--size", str(limits.disk_mib * MIB), "--tmpfs", path
    for folder in (PROGRAM, DROP, "bin"):
        options += "--dir", f"{WORK}/{folder}"
    for path in sandbox.python.read_only_paths():
        options += "--ro-bind-try", path, path
    for name, value in _environment(sandbox.python).items():
        options += "--setenv", name, value
    options += "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", f"{WORK}/{PROGRAM}"
    return subprocess.Popen(
        [sandbox.bubblewrap, *options, "--", "/bin/sh", "-c", _GATE, "sandbox", *arguments],
        bufsize=0,
        env={},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def _environment(python: Python) -> dict[str, str]:
    return {
        "PATH": f"{WORK}/bin:{Path(python.executable).parent}:/usr/local/bin:/usr/bin:/bin",
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        FOLDER_VARIABLE: f"{WORK}/{DROP}",
        "PYTHONUNBUFFERED": "1",
        "PYTHONHASHSEED": "0",
        # Otherwise NumPy starts a thread for each core, which on a large machine is past the limit.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


def _open_folder(process: psutil.Process, path: str, stack: ExitStack) -> int:
    descriptor = os.open(f"/proc/{process.pid}/root{path}", os.O_RDONLY | os.O_DIRECTORY)
    stack.callback(os.close, descriptor)
    return descriptor
