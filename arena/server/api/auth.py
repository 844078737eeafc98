"""Who is the host, and what others may see."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from starlette.requests import HTTPConnection

from arena.server.services import services
from arena.store.keys import secret_hash
from arena.tournament.plan import Plan
from arena.wire.errors import ArenaError

TOKEN_FILE = "host-token"
_LEGIBLE = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"


def new_token(kind: str) -> str:
    return f"{kind}_{secrets.token_hex(24)}"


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


def is_host(connection: HTTPConnection) -> bool:
    return services(connection).limiter.is_host()


def require_host(connection: HTTPConnection) -> None:
    if not is_host(connection):
        raise ArenaError(
            "This is for the host: send `Authorization: Bearer` with the host token.", "UNAUTHORIZED"
        )


async def require_published(connection: HTTPConnection, plan: Plan) -> None:
    """Guard seeds, truths and actions: the host's once play has ended, and anyone's once published."""
    state = (await services(connection).tournaments.look(plan.id)).state
    if state.is_published(plan) or (state.has_ended and is_host(connection)):
        return
    if state.phase == "cancelled":
        raise ArenaError("This tournament was cancelled, so its record is the host's alone.", "CONFLICT")
    if state.phase != "over":
        raise ArenaError("This is published once the tournament is over and its scores are out.", "CONFLICT")
    require_host(connection)


def _write_once(path: Path, token: str) -> None:
    """Two servers that start together end up with one token, and neither reads half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        print(token, file=draft, flush=True)
        os.fsync(draft.fileno())
        os.link(draft.name, path)
