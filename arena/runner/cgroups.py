"""Limits on memory and processes that the kernel holds a whole tree of processes to.

Each run gets a child of the runner's own cgroup, under either version of the interface.
"""

import os
import re
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from msgspec import Struct

from arena.wire.errors import ArenaError

_MOUNT = Path("/sys/fs/cgroup")
_RUNNER = "arena-runner"
_RUN = re.compile(r"arena-run-([0-9]+)-[0-9a-f]+")


class Usage(Struct, frozen=True):
    """What a run has used so far, and which limits it has met."""

    peak_bytes: int
    is_out_of_memory: bool
    is_out_of_processes: bool


class Cgroup(Struct, frozen=True):
    """Its folder under each controller. In version 2 they are one folder."""

    memory: Path
    pids: Path

    @property
    def version(self) -> int:
        return 2 if (self.memory / "cgroup.controllers").exists() else 1

    @property
    def folders(self) -> set[Path]:
        return {self.memory, self.pids}

    @contextmanager
    def child(self, memory_bytes: int, processes: int) -> Iterator["Cgroup"]:
        """A new group with these limits. Its processes must have ended when the block does."""
        self._remove_abandoned()
        name = f"arena-run-{os.getpid()}-{secrets.token_hex(4)}"
        child = Cgroup(self.memory / name, self.pids / name)
        try:
            for folder in child.folders:
                folder.mkdir()
            child._limit(memory_bytes, processes)
            yield child
        finally:
            for folder in child.folders:
                with suppress(OSError):
                    folder.rmdir()

    def add(self, pid: int) -> None:
        for folder in self.folders:
            (folder / "cgroup.procs").write_text(str(pid))

    def usage(self) -> Usage:
        """Raises `ArenaError` if a process was killed because the machine, not the run, was out of memory."""
        if self.version == 2:
            events = _counts(self.memory / "memory.events")
            # `memory.peak` came with Linux 5.19.
            peak = _first_number(self.memory / "memory.peak", self.memory / "memory.current")
            # Not `max`, which also counts each time that the page cache made room.
            has_met_limit = events["oom"] > 0
        else:
            events = _counts(self.memory / "memory.oom_control")
            peak = _first_number(self.memory / "memory.max_usage_in_bytes")
            has_met_limit = peak >= 0.9 * _first_number(self.memory / "memory.limit_in_bytes")
        if events["oom_kill"] and not has_met_limit:
            raise ArenaError("This machine ran out of memory before the program reached its limit.")
        return Usage(peak, events["oom_kill"] > 0, _counts(self.pids / "pids.events")["max"] > 0)

    def _limit(self, memory_bytes: int, processes: int) -> None:
        (self.pids / "pids.max").write_text(str(processes))
        if self.version == 2:
            memory, swap, swap_limit = "memory.max", "memory.swap.max", 0
        else:
            memory, swap, swap_limit = "memory.limit_in_bytes", "memory.memsw.limit_in_bytes", memory_bytes
        (self.memory / memory).write_text(str(memory_bytes))
        if (self.memory / swap).exists():
            (self.memory / swap).write_text(str(swap_limit))

    def _remove_abandoned(self) -> None:
        """The groups of runners that were killed. The kernel refuses to remove one that is in use."""
        for folder in self.folders:
            for path in folder.iterdir():
                name = _RUN.fullmatch(path.name)
                if name and not psutil.pid_exists(int(name[1])):
                    with suppress(OSError):
                        path.rmdir()


def own_cgroup() -> Cgroup:
    """This process's group, ready to have children. Raises `OSError` if it cannot have any."""
    paths = {}
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        paths[controllers] = path.lstrip("/")
    if "memory" in paths and "pids" in paths:
        own = Cgroup(_MOUNT / "memory" / paths["memory"], _MOUNT / "pids" / paths["pids"])
    else:
        folder = _MOUNT / paths.get("", "")
        own = Cgroup(folder, folder)
        _pass_on_controllers(folder)
    _try_out(own)
    return own


def _try_out(group: Cgroup) -> None:
    """Do all that a run will. The right to make a group is not the right to move a process into it."""
    with (
        group.child(1 << 30, 1) as trial,
        subprocess.Popen(["/bin/sh", "-c", "read -r _"], stdin=subprocess.PIPE) as waiting,
    ):
        trial.add(waiting.pid)
        try:
            trial.usage()
        except KeyError as missing:
            raise OSError(f"this kernel does not count {missing}") from None


def _pass_on_controllers(folder: Path) -> None:
    """In version 2 a group that has processes cannot, so this process first moves into a child."""
    control = folder / "cgroup.subtree_control"
    if {"memory", "pids"} <= set(control.read_text().split()):
        return
    if (folder / "cgroup.procs").read_text().split() != [str(os.getpid())]:
        raise OSError(f"{folder} is shared with other processes")
    (folder / _RUNNER).mkdir(exist_ok=True)
    (folder / _RUNNER / "cgroup.procs").write_text(str(os.getpid()))
    control.write_text("+memory +pids")


def _counts(file: Path) -> dict[str, int]:
    return {name: int(count) for name, count in map(str.split, file.read_text().splitlines())}


def _first_number(*files: Path) -> int:
    return int(next((each for each in files if each.exists()), files[0]).read_text())
