"""Putting files on disk so that nobody ever sees half of one."""

import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from arena.wire.errors import ArenaError


def save_files(files: Mapping[Path, bytes]) -> None:
    """Write every file aside, and only then move each into place, in the order given."""
    partials: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            target = Path(os.path.realpath(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            partials[path] = target.with_name(f".{secrets.token_hex(8)}.partial")
            with partials[path].open("xb") as file:
                if target.exists():
                    shutil.copymode(target, partials[path])
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for path, partial in partials.items():
            partial.replace(os.path.realpath(path))
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()
