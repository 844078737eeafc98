"""What the `arena tournament` commands share: the way to the server, and saying where a tournament stands."""

import functools
import inspect
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from platformdirs import user_data_path
from typer import Argument, Option

from arena.table.files import printable
from arena.wire.errors import ArenaError
from arena.wire.hosting import TournamentInfo

if TYPE_CHECKING:
    from arena.client import Host
else:
    # Typer evaluates annotations, and `--help` must not wait for the client's imports.
    Host = Any

__all__ = ["Host", "Id", "Out", "Yes", "deliver", "hosts", "in_utc", "kept_token", "print_position"]

Id = Annotated[str, Argument(metavar="ID", help="The tournament's id.")]
Out = Annotated[Path | None, Option(help="Write to this file, not to standard output.")]
Yes = Annotated[bool, Option("--yes", help="Do not ask.")]


def _flag(name: str, kind: Any, default: object, text: str) -> inspect.Parameter:
    option = Option(envvar=f"ARENA_{name.upper()}", help=text, rich_help_panel="The server")
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


_FLAGS = [
    _flag("url", str, "http://127.0.0.1:8000", "Where it is."),
    _flag("host_token", str | None, None, "For a server on this machine, by default the data folder's."),
    _flag("data_dir", Path | None, None, "The data folder that was given to `arena serve`."),
]


def hosts(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags that lead to a server, gathered into its parameter `host: Host`."""

    @functools.wraps(command)
    def with_flags(url: str, host_token: str | None, data_dir: Path | None, **arguments: Any) -> None:
        from arena.client import Host

        with Host(url, host_token or kept_token(url, data_dir)) as host:
            try:
                command(host=host, **arguments)
            except ArenaError as error:
                if error.code != "UNAUTHORIZED" or "Authorization" not in error.message:
                    raise
                raise ArenaError(
                    "This needs the server's host token. Set ARENA_HOST_TOKEN, or pass its --data-dir."
                ) from None

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "host"]
    with_flags.__signature__ = inspect.Signature(own + _FLAGS)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {each.name: each.annotation for each in own + _FLAGS}
    return with_flags


def print_position(info: TournamentInfo) -> None:
    round_ = f"Round {info.round} of {len(info.rounds)}"
    position = {
        "waiting": f"Starts at {in_utc(info.starts_at)}" if info.starts_at else "Waits for its start",
        "open": f"{round_} is open until {in_utc(info.deadline or 0)}",
        "paused": f"{round_} is paused with {info.remaining_s or 0:.0f} s left",
        "sealed": f"{round_} is closing",
        "frozen": "Played out, and waits for its reveal",
        "over": "Over",
        "cancelled": "Cancelled",
    }[info.phase]
    if info.overdue:
        position = f"{round_} is past its deadline, and waits for runs (see `arena tournament runs`)"
    barred = f" Disqualified: {', '.join(info.disqualified)}." if info.disqualified else ""
    series = f" Series: {info.series}." if info.series else ""
    unlisted = " Unlisted." if info.unlisted else ""
    print(
        printable(
            f"{info.name} ({info.id}): {position}. Entrants: {info.entrants}.{barred}{series}{unlisted}"
        )
    )


def in_utc(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S} UTC"


def deliver(contents: bytes, out: Path | None) -> None:
    """Write to the file `out`, or else to standard output."""
    if out is None:
        sys.stdout.buffer.write(contents)
        sys.stdout.buffer.flush()
        return
    try:
        out.write_bytes(contents)
    except OSError as error:
        raise ArenaError(f"Cannot write {out}: {error.strerror}.") from None


def kept_token(url: str, data_dir: Path | None) -> str | None:
    """This machine's token goes to another machine only if its folder was named."""
    from arena.client.address import Address

    if data_dir is None and not Address.parse(url).is_loopback:
        return None
    try:
        return ((data_dir or user_data_path("clean-arena")) / "host-token").read_text(errors="replace")
    except OSError:
        return None
