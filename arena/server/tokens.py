"""Making and checking tokens and join codes. Redis holds only their hashes."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from arena.store.keys import secret_hash
from arena.wire.errors import ArenaError
from arena.wire.records import digest

TOKEN_FILE = "host-token"
_LEGIBLE = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"


def new_token(kind: str) -> str:
    return f"{kind}_{secrets.token_hex(24)}"


def derived_token(kind: str, *secret_parts: str) -> str:
    """A token like `new_token`'s that the same parts give again. It is as hard to guess as they are."""
    return f"{kind}_{digest(secret_parts)[:48]}"


def matches(token: str, expected_hash: str) -> bool:
    return bool(token) and hmac.compare_digest(secret_hash(token), expected_hash)


def new_join_code() -> str:
    """Sixty bits that can be read off a projector."""
    return "-".join("".join(secrets.choice(_LEGIBLE) for _ in range(4)) for _ in range(3))


def join_code_hash(code: str) -> str:
    """Case, spaces and dashes make no difference."""
    return secret_hash("".join(filter(str.isalnum, code.upper())))


def kept_host_token(data_dir: Path) -> str:
    """The token in the data folder, which is made at the first start."""
    path = data_dir / TOKEN_FILE
    try:
        if not path.exists():
            _write_once(path, new_token("host"))
        token = path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError as error:
        raise ArenaError(f"Cannot keep the host token in {path}: {error.strerror}.") from None
    if not token:
        raise ArenaError(f"{path} is empty. Remove it to get a new host token.")
    return token


def _write_once(path: Path, token: str) -> None:
    """Two servers that start together end up with one token, and neither reads half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        print(token, file=draft, flush=True)
        os.fsync(draft.fileno())
        os.link(draft.name, path)
