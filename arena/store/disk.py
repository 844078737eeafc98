"""Whether the disk under the embedded Redis is full. Redis cannot say so itself: its log is on that disk."""

import os
from pathlib import Path

FULL = "The store's disk is full."
_LEAST_FREE_BYTES = 1 << 20


def is_full(folder: Path) -> bool:
    """Whether this user has under 1 MiB left on the disk that holds `folder`. False if that is unknown."""
    try:
        disk = os.statvfs(folder)
    except OSError:
        return False
    free_blocks = disk.f_bfree if os.geteuid() == 0 else disk.f_bavail
    # Some network file systems give no figures at all.
    return disk.f_blocks > 0 and free_blocks * disk.f_frsize < _LEAST_FREE_BYTES
