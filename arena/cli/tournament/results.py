"""`arena tournament`: the record, and rejudging."""

from typing import Annotated

import msgspec
from typer import Argument, Option, Typer

from arena.cli.options import Json
from arena.cli.output import print_json, print_table, say
from arena.cli.tournament.client import Host, Id, Out, deliver, hosts, in_utc
from arena.wire.cells import Cell
from arena.wire.errors import ArenaError, quoted
from arena.wire.hosting import AmendmentSpec, Rejudged

app = Typer()
_PANEL = "The record"

Round = Annotated[int, Argument(metavar="ROUND", min=1)]
Drop = Annotated[int, Argument(metavar="DROP", min=1)]
Reason = Annotated[str, Option(help="Why. Everyone is shown this.")]
Apply = Annotated[bool, Option("--apply", help="Make the amendment. Without this it is only previewed.")]


@app.command(rich_help_panel=_PANEL)
@hosts
def history(tournament: Id, as_json: Json = False, *, host: Host) -> None:
    """List every move: joins, rounds, pauses, outages, rulings."""
    acts = host.history(tournament)
    if as_json:
        print_json({"history": acts})
        return
    rows = [
        [
            in_utc(act.at),
            act.change.replace("_", " "),
            str(act.round or ""),
            act.name or "",
            "" if act.seconds is None else f"+{act.seconds:.1f} s",
            act.reason or "",
        ]
        for act in acts
    ]
    print_table("History", ["When", "What", "Round", "Entrant", "Deadline", "Reason"], rows, left=1)


@app.command(rich_help_panel=_PANEL)
@hosts
def seeds(tournament: Id, out: Out = None, *, host: Host) -> None:
    """Print the salt and the seeds that the commitment hid, as JSON."""
    deliver(host.fetch(tournament, "/seeds") + b"\n", out)


@app.command(rich_help_panel=_PANEL)
@hosts
def episodes(tournament: Id, out: Out = None, *, host: Host) -> None:
    """Print every episode with its steps and its grade, as JSON Lines."""
    deliver(host.fetch(tournament, "/episodes.jsonl"), out)


@app.command(rich_help_panel=_PANEL)
@hosts
def export(tournament: Id, out: Out = None, *, host: Host) -> None:
    """Print the whole record, which `arena audit` replays."""
    deliver(host.export(tournament), out)


@app.command(rich_help_panel="Rejudging")
@hosts
def void(
    tournament: Id, round_: Round, drop: Drop, reason: Reason, apply: Apply = False, *, host: Host
) -> None:
    """Take a drop out of everyone's score."""
    _rejudge(host, tournament, AmendmentSpec(kind="void_drop", round=round_, drop=drop, reason=reason), apply)


@app.command(rich_help_panel="Rejudging")
@hosts
def correct(
    tournament: Id,
    round_: Round,
    drop: Drop,
    cell: Annotated[list[str], Option(help='A row id, a column and its truth: \'[17, "city", "Leeds"]\'.')],
    reason: Reason,
    table: Annotated[str | None, Option(help="Needed where the drop has several.")] = None,
    apply: Apply = False,
    *,
    host: Host,
) -> None:
    """Correct cells of a drop's truth, and grade its episodes again. --cell may be repeated."""
    cells = tuple(map(_read_cell, cell))
    spec = AmendmentSpec(
        kind="correct_truth", round=round_, drop=drop, reason=reason, table=table, cells=cells
    )
    _rejudge(host, tournament, spec, apply)


def _read_cell(text: str) -> tuple[int, str, Cell]:
    try:
        return msgspec.json.decode(text, type=tuple[int, str, Cell])
    except (msgspec.DecodeError, UnicodeError):
        raise ArenaError(f'--cell is JSON such as \'[17, "city", "Leeds"]\', not {quoted(text)}.') from None


def _rejudge(host: Host, tournament: str, spec: AmendmentSpec, apply: bool) -> None:
    _print_change((host.amend if apply else host.preview)(tournament, spec))
    say("The amendment is made." if apply else "Nothing has changed. Add --apply to make this amendment.")


def _print_change(rejudged: Rejudged) -> None:
    was = {row.name: row for row in rejudged.before.standings}
    rows = [
        [row.name, str(was[row.name].rank), str(row.rank), f"{was[row.name].score:.4f}", f"{row.score:.4f}"]
        for row in rejudged.after.standings
    ]
    header = ["Entrant", "Rank before", "Rank after", "Score before", "Score after"]
    print_table("The host's board" if rejudged.applied else "Preview of the host's board", header, rows)
