"""`arena tournament`: letting entrants in and keeping them out."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

from typer import Argument, Option, Typer, confirm

from arena.cli.input_files import read, reads_files
from arena.cli.options import Json
from arena.cli.output import print_json, print_table, say
from arena.cli.tournament.client import Host, Id, Yes, hosts, in_utc, print_position
from arena.table.files import ReadOptions
from arena.wire.errors import ArenaError

app = Typer()
Name = Annotated[str, Argument(metavar="NAME", help="The entrant's name.")]
_PANEL = "Entrants"


@app.command(rich_help_panel=_PANEL)
@hosts
def invite(tournament: Id, name: Name, *, host: Host) -> None:
    """Add an entrant, and print its token."""
    print(host.invite(tournament, name))


@app.command(rich_help_panel=_PANEL)
@hosts
@reads_files
def roster(
    tournament: Id,
    file: Annotated[Path, Argument(help="A CSV file or a workbook, with a row for each entrant.")],
    column: Annotated[str | None, Option(help="The column of names, if its header does not say so.")] = None,
    out: Annotated[Path | None, Option(help="Write to this new file, which only you can read.")] = None,
    *,
    host: Host,
    options: ReadOptions,
) -> None:
    """Add all the entrants in a file, or none, and print its rows as CSV with their tokens."""
    from arena.tournament.roster import read_roster, tokens_csv

    grid = read(file, options)
    listed = read_roster(grid, column, headed=options.header_row != 0)
    with _place_for_tokens(out) as place:
        place.write(tokens_csv(grid, host.invite_all(tournament, listed.names, listed.columns)))
    say(f"Invited {len(listed.names)}. The server cannot show their tokens again.")


@app.command(rich_help_panel=_PANEL)
@hosts
def join_code(
    tournament: Id,
    withdraw: Annotated[bool, Option("--withdraw", help="Take no code any more.")] = False,
    *,
    host: Host,
) -> None:
    """Print a new join code. The old one stops working."""
    if withdraw:
        print_position(host.withdraw_join_code(tournament))
        return
    print(host.offer_join_code(tournament))
    if not host.info(tournament).join_code_offered:
        say("Nobody can join by it now: the tournament is full, or has started without `late_joining`.")


@app.command(rich_help_panel=_PANEL)
@hosts
def join(
    tournament: Id, name: Name, code: Annotated[str, Option(help="From the host.")], *, host: Host
) -> None:
    """Enter by a join code, and print the token to play with. Needs no host token."""
    print(host.join(tournament, name, code))


@app.command(rich_help_panel=_PANEL)
@hosts
def replace_token(tournament: Id, name: Name, *, host: Host) -> None:
    """Print a new token for an entrant. The old one stops working at once."""
    print(host.replace_token(tournament, name))


@app.command(rich_help_panel=_PANEL)
@hosts
def entrants(
    tournament: Id,
    idle: Annotated[str | None, Option(help="Stuck after this long without a step. Default: 5m.")] = None,
    as_json: Json = False,
    *,
    host: Host,
) -> None:
    """List the entrants, and who is playing, stuck or absent in the round in play."""
    from arena.cli.tournament.inputs import read_duration

    attendance = host.attendance(tournament, None if idle is None else read_duration(idle))
    if as_json:
        print_json(attendance)
        return
    rows = [
        [each.name, each.activity, str(each.drops_finished), in_utc(each.last_seen) if each.last_seen else ""]
        for each in attendance.entrants
    ]
    print_table("Entrants", ["Entrant", "Is", "Drops finished", "Last step"], rows)


@app.command(rich_help_panel=_PANEL)
@hosts
def rename(
    tournament: Id, name: Name, new_name: Annotated[str, Argument(metavar="NEW")], *, host: Host
) -> None:
    """Change an entrant's name, in all of the tournament's series. Its token and results stay."""
    host.rename(tournament, name, new_name)
    say(f"{name} is called {new_name}.")


@app.command(rich_help_panel=_PANEL)
@hosts
def erase_name(tournament: Id, name: Name, yes: Yes = False, *, host: Host) -> None:
    """Erase an entrant's name and roster row, in all of the series, and print what it is called instead."""
    if not yes:
        confirm("Erase the name? This cannot be undone.", abort=True)
    print(host.erase_name(tournament, name))


@app.command(rich_help_panel=_PANEL)
@hosts
def disqualify(
    tournament: Id,
    name: Name,
    reason: Annotated[str | None, Option(help="Why. Everyone is shown this.")] = None,
    *,
    host: Host,
) -> None:
    """Stop an entrant's play and take it off the board. Its results are kept."""
    print_position(host.disqualify(tournament, name, reason))


@app.command(rich_help_panel=_PANEL)
@hosts
def reinstate(tournament: Id, name: Name, *, host: Host) -> None:
    """Undo a disqualification."""
    print_position(host.reinstate(tournament, name))


@contextmanager
def _place_for_tokens(path: Path | None) -> Iterator[BinaryIO]:
    """Opened before the tokens are made, because they are shown only once."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise ArenaError(f"Cannot make {path}: {error.strerror}. Nobody was invited.") from None
    with os.fdopen(descriptor, "wb") as file:
        try:
            yield file
        except ArenaError:
            path.unlink()
            raise
