"""Limits on memory and processes where no cgroup can be had: the whole tree is measured again and again."""

import os
from contextlib import suppress

import psutil

from arena.runner.cgroups import Usage

# About what the kernel spends on each file of a tmpfs.
_INODE_BYTES = 1024


class Sampler:
    """`init` is the sandbox's first process, which adopts every orphan. `disks` are descriptors of tmpfs."""

    def __init__(self, init: psutil.Process, disks: list[int], memory_bytes: int, processes: int) -> None:
        self._init = init
        self._disks = disks
        self._memory_bytes = memory_bytes
        self._processes = processes

    def add(self, pid: int) -> None:
        """Have the kernel stop a burst of forks between two samples. It exempts root from this."""
        most = 2 * self._processes
        psutil.Process(pid).rlimit(psutil.RLIMIT_NPROC, (most, most))

    def usage(self) -> Usage:
        memory, threads = sum(map(_bytes_on, self._disks)), 1
        with suppress(psutil.NoSuchProcess):
            for process in self._init.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    threads += process.num_threads()
                    memory += _memory_of(process)
        return Usage(memory, memory > self._memory_bytes, threads > self._processes)


def _memory_of(process: psutil.Process) -> int:
    """With each shared page divided among its users, unless the process hides its pages."""
    try:
        return process.memory_full_info().pss
    except psutil.AccessDenied:
        return process.memory_info().rss


def _bytes_on(disk: int) -> int:
    status = os.fstatvfs(disk)
    return (status.f_blocks - status.f_bfree) * status.f_frsize + (
        status.f_files - status.f_ffree
    ) * _INODE_BYTES
