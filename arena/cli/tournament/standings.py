"""`arena tournament`: the standings of a tournament, of its warm-ups and of a series."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from arena.cli.options import Json
from arena.cli.output import print_json, print_standings, print_table
from arena.cli.tournament.client import Host, Id, Out, deliver, hosts, in_utc
from arena.wire.errors import ArenaError
from arena.wire.series import SeriesStandings

app = Typer()
_PANEL = "Results"

TrueBoard = Annotated[bool, Option("--true", help="The host's board, with the rounds that are not revealed.")]
Format = Annotated[
    Literal["json", "csv", "parquet"] | None,
    Option("--format", help="Default: by --out's ending, else a table."),
]


@app.command(rich_help_panel=_PANEL)
@hosts
def standings(
    tournament: Id,
    form: Format = None,
    out: Out = None,
    true: TrueBoard = False,
    amendments: Annotated[int | None, Option(min=0, help="Count only the first so many amendments.")] = None,
    as_json: Json = False,
    *,
    host: Host,
) -> None:
    """Show the standings, or save them as JSON, CSV or Parquet. The host's files add the roster."""
    path = _path_of_file(form, as_json, out)
    if path is None:
        print_standings(host.standings(tournament, true=true, amendments=amendments))
    else:
        deliver(host.fetch(tournament, path, true=true, amendments=amendments), out)


@app.command(rich_help_panel=_PANEL)
@hosts
def series(
    series: Annotated[str, Argument(metavar="SERIES", help="The series' id.")],
    drop_worst: Annotated[
        int | None, Option(min=0, metavar="N", help="Leave out each entrant's N worst. Default: as planned.")
    ] = None,
    form: Format = None,
    out: Out = None,
    as_json: Json = False,
    *,
    host: Host,
) -> None:
    """Add up the tournaments of a series, or save the totals as JSON, CSV or Parquet."""
    path = _path_of_file(form, as_json, out)
    if path is None:
        _print_series(host.series_standings(series, drop_worst))
    else:
        deliver(host.fetch_series(series, path, drop_worst), out)


@app.command(rich_help_panel=_PANEL)
@hosts
def leaderboard(
    tournament: Id,
    round_: Annotated[int | None, Option("--round", min=1, help="Only this warm-up.")] = None,
    as_json: Json = False,
    *,
    host: Host,
) -> None:
    """Show each entrant's best in the warm-ups."""
    board = host.leaderboard(tournament, round_)
    if as_json:
        print_json(board)
        return
    rows = [[str(row.rank), row.name, f"{row.score:.3f}", str(row.attempts)] for row in board.standings]
    print_table("Warm-up leaderboard", ["Rank", "Entrant", "Score", "Attempts"], rows, left=1)


@app.command(rich_help_panel=_PANEL)
def attempts(
    tournament: Id,
    token: Annotated[str, Option(envvar="ARENA_TOKEN", help="The entrant's token.")],
    url: Annotated[str, Option(envvar="ARENA_URL", help="The server.")] = "http://127.0.0.1:8000",
    as_json: Json = False,
) -> None:
    """Show your own attempts in the warm-ups, and what is left. Needs no host token."""
    from arena.client import Host

    with Host(url, token) as server:
        own = server.attempts(tournament)
    if as_json:
        print_json(own)
        return
    rows = [
        [f"{each.round}.{each.drop}", str(each.attempt), in_utc(each.started_at), _score(each.score)]
        for each in own.attempts
    ]
    print_table(f"Attempts of {own.name}", ["Drop", "Attempt", "Begun", "Score"], rows)
    rows = [
        [
            f"{each.round}.{each.drop}",
            _score(each.best),
            "no limit" if each.left is None else str(each.left),
            "" if each.next_at is None else in_utc(each.next_at),
        ]
        for each in own.drops
    ]
    print_table("By drop", ["Drop", "Best", "Attempts left", "Next one due"], rows)


@app.command(rich_help_panel=_PANEL)
@hosts
def head_to_head(tournament: Id, true: TrueBoard = False, as_json: Json = False, *, host: Host) -> None:
    """Set each entrant against each other one."""
    from arena.referee.ranking import ALPHA

    pairs = host.head_to_head(tournament, true=true)
    if as_json:
        print_json(pairs)
        return
    rows = [
        [
            name,
            pairs.names[other],
            f"{pairs.differences[one][other]:+.3f}",
            f"{pairs.wins[one][other]} to {pairs.wins[other][one]}",
            f"{pairs.p_values[one][other]:.3g}",
            "yes" if pairs.p_values[one][other] < ALPHA else "no",
        ]
        for one, name in enumerate(pairs.names)
        for other in range(one + 1, len(pairs.names))
    ]
    title = "Head to head" if pairs.final else "Provisional head to head"
    print_table(title, ["Entrant", "Against", "Lead", "Drops won", "p", "Clear"], rows)


def _path_of_file(form: str | None, as_json: bool, out: Path | None) -> str | None:
    """Where the server has the standings in the format that the flags ask for. None asks for a table."""
    ending = form or ("json" if as_json else out and out.suffix.lower().removeprefix("."))
    if ending is None:
        return None
    if ending not in ("json", "csv", "parquet"):
        raise ArenaError(f"Give {out} the ending .json, .csv or .parquet, or pass --format.")
    if ending == "parquet" and out is None and sys.stdout.isatty():
        raise ArenaError("Parquet is not for a terminal. Pass --out FILE.")
    return "/standings" if ending == "json" else f"/standings.{ending}"


def _print_series(totals: SeriesStandings) -> None:
    rows = []
    for row in totals.standings:
        scores = [
            f"({_score(each)})" if at in row.dropped else _score(each) for at, each in enumerate(row.scores)
        ]
        rows.append([str(row.rank), row.name, _score(row.score), *scores])
    header = ["Rank", "Entrant", "Total", *(each.name for each in totals.tournaments)]
    remark = ", without the results in brackets" if totals.drop_worst else ""
    print_table(f"Series {totals.id}{remark}", header, rows, left=1)


def _score(score: float | None) -> str:
    return "-" if score is None else f"{score:.3f}"
