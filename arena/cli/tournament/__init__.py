"""`arena tournament`: creating a tournament and running its clock."""

from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict
from typer import Argument, Typer, confirm

from arena.cli import audit
from arena.cli.options import Json
from arena.cli.output import print_json, say
from arena.cli.tournament import entrants, housekeeping, results, runs, standings
from arena.cli.tournament.client import Host, Id, Yes, hosts, in_utc, print_position
from arena.table.files import printable

group = Typer(help="Host a tournament on a running server.", no_args_is_help=True)
group.add_typer(entrants.app)
group.add_typer(standings.app)
group.add_typer(results.app)
group.add_typer(housekeeping.app)
group.command()(runs.runs)

app = Typer()
app.add_typer(group, name="tournament")
app.command()(audit.audit)

_CLOCK = "The clock"


@group.command()
@hosts
def create(
    file: Annotated[Path, Argument(help="The tournament's TOML file.")], as_json: Json = False, *, host: Host
) -> None:
    """Deal a tournament's drops, commit to them, and print its id."""
    from arena.cli.tournament.inputs import read_tournament

    created = host.create(**asdict(read_tournament(file)))
    for warning in created.warnings:
        say(f"Warning: {warning}")
    if as_json:
        print_json(created)
        return
    print(created.id)
    say(f"Commitment, to publish before play: {created.commitment}")
    if created.join_code:
        say(f"Join code: {created.join_code}")
    say(f"Scoreboard: {host.board_url(created.id)}")


@group.command("list")
@hosts
def list_all(as_json: Json = False, *, host: Host) -> None:
    """List the server's latest 200 tournaments, newest first."""
    tournaments = host.tournaments()
    _say_warnings(host)
    if as_json:
        print_json({"tournaments": tournaments})
        return
    for each in tournaments:
        print_position(each)
    if not tournaments:
        say("This server has no tournaments.")


@group.command()
@hosts
def show(tournament: Id, as_json: Json = False, *, host: Host) -> None:
    """Say where a tournament stands, with its description and announcements."""
    details = host.info(tournament)
    _say_warnings(host)
    if as_json:
        print_json(details)
        return
    print_position(details)
    for line in details.description.splitlines():
        print(printable(line))
    for each in details.announcements:
        print(printable(f"Announced at {in_utc(each.at)}: {each.text}"))


@group.command()
@hosts
def announce(tournament: Id, text: Annotated[str, Argument(help="Plain text.")], *, host: Host) -> None:
    """Tell the scoreboard, the feed and every waiting player something."""
    say(f"Announcement {host.announce(tournament, text).number} is out.")


@group.command(rich_help_panel=_CLOCK)
@hosts
def schedule(
    tournament: Id,
    time: Annotated[str, Argument(help="With its zone, as in 2031-03-01T09:00+01:00, or `none`.")],
    *,
    host: Host,
) -> None:
    """Set, move or remove the scheduled start."""
    from arena.cli.tournament.inputs import read_moment

    print_position(host.schedule(tournament, None if time.lower() == "none" else read_moment(time)))


@group.command(rich_help_panel=_CLOCK)
@hosts
def start(tournament: Id, *, host: Host) -> None:
    """Open round 1 now."""
    print_position(host.start(tournament))


@group.command(rich_help_panel=_CLOCK)
@hosts
def pause(tournament: Id, *, host: Host) -> None:
    """Stop the round's clock and its steps."""
    print_position(host.pause(tournament))


@group.command(rich_help_panel=_CLOCK)
@hosts
def resume(tournament: Id, *, host: Host) -> None:
    """Go on after a pause, with the time that was left."""
    print_position(host.resume(tournament))


@group.command(rich_help_panel=_CLOCK)
@hosts
def extend(
    tournament: Id, by: Annotated[str, Argument(help="Such as 45s, 15m or 1h30m.")], *, host: Host
) -> None:
    """Give the round in play more time."""
    from arena.cli.tournament.inputs import read_duration

    print_position(host.extend(tournament, read_duration(by)))


@group.command(rich_help_panel=_CLOCK)
@hosts
def close_round(
    tournament: Id,
    round_: Annotated[
        int, Argument(metavar="ROUND", min=1, help="So that the next is not closed by mistake.")
    ],
    *,
    host: Host,
) -> None:
    """End the round in play now. Its episodes are graded as they stand."""
    print_position(host.close_round(tournament, round_))


@group.command(rich_help_panel=_CLOCK)
@hosts
def reveal(tournament: Id, *, host: Host) -> None:
    """Show the scores of a frozen finale, which makes the standings final."""
    print_position(host.reveal(tournament))


@group.command(rich_help_panel=_CLOCK)
@hosts
def cancel(tournament: Id, yes: Yes = False, *, host: Host) -> None:
    """End a tournament for good, with no final result."""
    if not yes:
        print_position(host.info(tournament))
        confirm("Cancel it? This cannot be undone.", abort=True)
    print_position(host.cancel(tournament))


def _say_warnings(host: Host) -> None:
    for warning in host.warnings():
        say(printable(f"Warning: {warning}"))
