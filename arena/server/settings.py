"""What a worker needs to know."""

from pathlib import Path

from msgspec import Struct

from arena.drops.tasks.catalogue import DEFAULT_TASK
from arena.server.limits import ServerLimits


class Settings(Struct, frozen=True, kw_only=True):
    redis_url: str
    host_token_hash: str
    task_folders: tuple[Path, ...] = ()
    default_task: str = DEFAULT_TASK
    single_user: bool = False
    practice_lifetime_s: float = 24 * 3600
    practice_token_hash: str | None = None
    limits: ServerLimits = ServerLimits()
    # None leaves logging to the program that the worker runs in.
    log_level: str | None = None
