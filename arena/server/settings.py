"""A worker's settings and limits. `arena --help` imports this, so it imports nothing heavy."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, get_args, get_type_hints

from msgspec import Meta, Struct

from arena.store.clock import Clock
from arena.wire.cells import MAX_CELL_LENGTH
from arena.wire.frames import LARGEST_MESSAGE

MIB = 1 << 20


def _count(description: str, most: int | None = None) -> Meta:
    return Meta(ge=1, le=most, description=description)


def _amount(description: str, most: float = 1e9) -> Meta:
    return Meta(ge=0.001, le=most, description=description)


class ServerLimits(Struct, frozen=True, kw_only=True):
    """Each field is a flag of `arena serve`, a variable and a row of docs/limits.md."""

    message_mib: Annotated[float, _amount("A frame, or the body of a request", 256)] = LARGEST_MESSAGE // MIB
    upload_mib: Annotated[float, _amount("An uploaded task, with its data", 500)] = 256
    nesting: Annotated[int, _count("Levels of objects and lists in an action", 32)] = 32
    cell_length: Annotated[int, _count("Characters of a text in an action", MAX_CELL_LENGTH)] = (
        MAX_CELL_LENGTH
    )
    practice_rows: Annotated[int, _count("The rows of a practice drop", 1_000_000)] = 1_000_000
    growth_mib: Annotated[float, _amount("What an episode's changes add to its drop in memory")] = 2048
    episode_mib: Annotated[float, _amount("An episode's log in Redis, and 64 bytes a cell of its drop")] = 32
    entrant_mib: Annotated[float, _amount("An entrant's logs of one round, and 64 bytes a cell")] = 128
    address_mib: Annotated[float, _amount("One address's practice in Redis")] = 256
    practice_mib: Annotated[float, _amount("All practice in Redis")] = 2048
    request_rate: Annotated[int, _count("Requests and frames a second, for each caller")] = 20_000
    episode_rate: Annotated[int, _count("New practice episodes a second, for each address")] = 2_000
    episodes: Annotated[int, _count("Practice episodes connected at once, for each address")] = 15_000
    entrant_episodes: Annotated[int, _count("Episodes connected at once, for each entrant")] = 1_000
    held_mib: Annotated[float, _amount("An address's connected drops, and any caller's changes to them")] = (
        8192
    )
    connections: Annotated[int, _count("Sockets and feeds, without those of entrants")] = 30_000
    idle_seconds: Annotated[float, _amount("Silence on `/ws` before the socket is closed")] = 3600
    practice_at_once: Annotated[int, _count("Practice steps in progress; others wait their turn")] = 128
    caller_threads: Annotated[int, _count("Heavy jobs in progress for each caller", 3)] = 2
    processes: Annotated[int, _count("Processes for deals, SQL, standings and imports", 256)] = 4
    cache_mib: Annotated[float, _amount("Each of three caches: drops, HTTP episodes, replays")] = 512


class Limit(Struct, frozen=True):
    """One field of `ServerLimits`, as a host meets it."""

    field: str
    kind: type
    meta: Meta
    default: float

    @property
    def flag(self) -> str:
        return flag_of(self.field)

    @property
    def variable(self) -> str:
        return f"ARENA_MAX_{self.field.upper()}"


def flag_of(field: str) -> str:
    return f"--max-{field.replace('_', '-')}"


def each_limit() -> Iterator[Limit]:
    defaults = ServerLimits()
    for field, hint in get_type_hints(ServerLimits, include_extras=True).items():
        kind, meta = get_args(hint)
        yield Limit(field, kind, meta, getattr(defaults, field))


def limits_table() -> str:
    """In Markdown, for docs/limits.md."""
    rows = [f"| `{each.flag}` | {each.default:,} | {each.meta.description} |" for each in each_limit()]
    return "\n".join(["| Flag | Default | Limits |", "|---|---|---|", *rows])


class Settings(Struct, frozen=True, kw_only=True):
    redis_url: str
    # Where the embedded Redis keeps its data. None with any other Redis.
    data_dir: Path | None = None
    host_token_hash: str
    task_folders: tuple[Path, ...] = ()
    # None is the catalogue's default.
    default_task: str | None = None
    single_user: bool = False
    practice_lifetime_s: float = 24 * 3600
    practice_token_hash: str | None = None
    limits: ServerLimits = ServerLimits()
    # None leaves logging to the program that the worker runs in.
    log_level: str | None = None
    # Only `arena serve` sets this. It lets the worker tune the interpreter and its garbage collector.
    owns_process: bool = False
    clock: Clock = Clock()
