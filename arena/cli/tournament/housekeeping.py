"""`arena tournament`: unlisting and deleting."""

from typing import Annotated

from typer import Argument, Option, Typer, confirm

from arena.cli.output import say
from arena.cli.tournament.client import Host, Id, Yes, hosts, print_position

app = Typer()
_PANEL = "Housekeeping"


@app.command(rich_help_panel=_PANEL)
@hosts
def unlist(
    tournament: Id, undo: Annotated[bool, Option("--undo", help="List it again.")] = False, *, host: Host
) -> None:
    """Keep a tournament out of the public list. Whoever has its id still sees it."""
    print_position(host.set_unlisted(tournament, not undo))


@app.command(rich_help_panel=_PANEL)
@hosts
def delete(tournament: Id, yes: Yes = False, *, host: Host) -> None:
    """Erase a tournament that is over or cancelled, for good."""
    if not yes:
        print_position(host.info(tournament))
        confirm("Delete it, with all its episodes and results? This cannot be undone.", abort=True)
    host.delete(tournament)
    say(f"Deleted {tournament}.")


@app.command(rich_help_panel=_PANEL)
@hosts
def delete_series(
    series: Annotated[str, Argument(metavar="SERIES", help="The series' id.")],
    yes: Yes = False,
    *,
    host: Host,
) -> None:
    """Erase a series that has no tournaments left, with its entrants and their tokens."""
    if not yes:
        confirm("Delete the series, with its entrants and their tokens? This cannot be undone.", abort=True)
    host.delete_series(series)
    say(f"Deleted {series}.")
