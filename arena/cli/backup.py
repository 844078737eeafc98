"""`arena backup` and `arena restore`."""

from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from platformdirs import user_data_path
from typer import Argument, Option, Typer

from arena.cli.input_files import reads_records
from arena.cli.output import say
from arena.table.files.limits import Limits, check_gzipped_json_lines
from arena.wire.errors import ArenaError

if TYPE_CHECKING:
    from arena.store.redis.client import Connection

app = Typer()

RedisUrl = Annotated[
    str | None,
    Option("--redis", envvar="ARENA_REDIS", metavar="URL", help="This Redis, not an embedded one."),
]
DataDir = Annotated[
    Path | None, Option(envvar="ARENA_DATA_DIR", metavar="FOLDER", help="The embedded Redis's folder.")
]


@app.command()
def backup(
    file: Annotated[Path, Argument(help="A new file. It will hold every seed and truth: keep it private.")],
    redis: RedisUrl = None,
    data_dir: DataDir = None,
) -> None:
    """Copy every tournament, episode and uploaded task to a file. The server may be running."""
    from arena.store.backup import back_up

    data_dir = data_dir or user_data_path("clean-arena")
    if not redis and not (data_dir / "redis").is_dir():
        raise ArenaError(f"No server has kept data in {data_dir}. Pass its --data-dir, or --redis URL.")
    say(f"Wrote {file}. {_transfer(back_up, file, redis, data_dir)}")


@app.command()
@reads_records
def restore(
    file: Annotated[Path, Argument(help="From `arena backup`.")],
    redis: RedisUrl = None,
    data_dir: DataDir = None,
    *,
    limits: Limits,
) -> None:
    """Put a backup into a Redis that holds none of it. Nothing is ever overwritten."""
    from arena.store import backup, backup_file

    # A file that is refused starts no Redis and leaves no folder.
    check_gzipped_json_lines(file, limits)
    for _ in backup_file.read(file):
        pass
    data_dir = data_dir or user_data_path("clean-arena")
    say(f"Restored {file}. {_transfer(backup.restore, file, redis, data_dir)}")


def _transfer(
    work: Callable[["Connection", Path], Awaitable[Counter[str]]], file: Path, url: str | None, data_dir: Path
) -> str:
    import asyncio
    from contextlib import nullcontext

    from arena.store.embedded.process import shared_or_embedded_redis
    from arena.store.redis.client import opened

    async def through(url: str) -> Counter[str]:
        async with opened(url) as redis:
            return await work(redis, file)

    with nullcontext(url) if url else shared_or_embedded_redis(data_dir) as address:
        counts = asyncio.run(through(address))
    return f"Tournaments: {counts['tournaments']}. Episodes: {counts['episodes']}."
