"""Where a cleaning may write."""

import os
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

from arena.cleaning.review import is_review
from arena.wire.errors import ArenaError


def require_free(outputs: Mapping[str, Path], inputs: Sequence[Path], *, force: bool) -> None:
    """Refuse to write over an input under any of its names, or without `force` over any file but a review.

    `outputs` are by the flag that chooses each.
    """
    for (flag, path), (other_flag, other) in combinations(outputs.items(), 2):
        if _same_file(path, other):
            raise ArenaError(f"{flag} and {other_flag} are both {path}. Give each its own file.")
    for flag, path in outputs.items():
        for source in inputs:
            if _same_file(path, source):
                raise ArenaError(f"{path} is the input {source}, which is never overwritten. Change {flag}.")
        taken = os.path.lexists(os.path.realpath(path))
        if taken and not path.is_file():
            raise ArenaError(f"{path} is not an ordinary file. Change {flag}.")
        if taken and not force and not is_review(path):
            raise ArenaError(f"{path} exists. Change {flag}, or add --force to replace it.")


def _same_file(one: Path, other: Path) -> bool:
    """By the path that is written to, which need not exist yet; or by the file, for a hard link."""
    one, other = Path(os.path.realpath(one)), Path(os.path.realpath(other))
    try:
        return one == other or one.samefile(other)
    except OSError:
        return False
