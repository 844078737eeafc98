"""`arena tournament runs`: the host's view of the programs and the queue."""

from typing import Annotated

from typer import Option

from arena.cli.options import Json
from arena.cli.output import print_json, say
from arena.cli.run_tables import print_runs
from arena.cli.tournament.client import Host, Id, hosts
from arena.table.files import printable


@hosts
def runs(
    host: Host,
    tournament: Id,
    round_: Annotated[int | None, Option("--round", min=1, help="Default: the last to open.")] = None,
    entrant: Annotated[str | None, Option(help="Only this one's runs, with their output.")] = None,
    as_json: Json = False,
) -> None:
    """Show who has handed in a program, and how a round's hosted runs stand."""
    queue = host.runs(tournament, round_, entrant)
    if as_json:
        print_json(queue)
        return
    missing = [each.name for each in queue.programs if each.program is None]
    print(f"Programs handed in: {len(queue.programs) - len(missing)} of {len(queue.programs)}.")
    if missing:
        print(printable(f"None from: {', '.join(missing)}."))
    print_runs(queue.runs)
    if queue.round:
        counts = ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in queue.counts.items())
        print(f"Round {queue.round}: {counts}.")
    for warning in queue.warnings:
        say(warning)
