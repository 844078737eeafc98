"""Entrants' names: which are allowed, which are the same, and what stands in for one."""

import secrets
import unicodedata
from collections.abc import Iterable

from arena.wire.errors import ArenaError, quoted
from arena.wire.records import digest


def require_name(name: str) -> str:
    if not name_key(name) or any(unicodedata.category(char) in ("Cc", "Zl", "Zp") for char in name):
        raise ArenaError(
            f"A name needs a visible character, and no control characters or line breaks: {quoted(name)}."
        )
    return name


def require_distinct(names: Iterable[str]) -> None:
    """Raises `ArenaError` for a name that is not allowed, or that is in the list twice."""
    seen: set[str] = set()
    for name in names:
        key = name_key(require_name(name))
        if key in seen:
            raise ArenaError(
                f"{quoted(name)} is in the list twice, in this spelling or a like one.", "CONFLICT"
            )
        seen.add(key)


def name_key(name: str) -> str:
    """Names that a spectator could not tell apart have the same key."""
    visible = "".join(
        char for char in unicodedata.normalize("NFKC", name) if unicodedata.category(char) != "Cf"
    )
    return " ".join(visible.casefold().split())


def name_hash(salt: str, name: str) -> str:
    """What an export's checksum covers in place of the name. Without the salt it gives nothing away."""
    return digest({"salt": salt, "name": name})


def new_salt() -> str:
    return secrets.token_hex(16)


def anonymous_name() -> str:
    """What an entrant is called once its name is erased."""
    return f"Anonymous {secrets.token_hex(4)}"
