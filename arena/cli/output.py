"""Printing for people and for programs."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from typer import Exit

from arena.table.files import printable
from arena.wire.errors import ArenaError
from arena.wire.hosting import Standings

_PACKAGE = Path(__file__).parent.parent


def say(line: str) -> None:
    """Progress and notices go to standard error, which leaves standard output to the result."""
    print(printable(line), file=sys.stderr, flush=True)


def print_json(document: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.encode(document) + b"\n")
    sys.stdout.buffer.flush()


def print_table(title: str, header: list[str], rows: list[list[str]], *, left: int = 0) -> None:
    """A table whose cells are always shown as the text they are. Column `left` is left-aligned."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(title=Text(printable(title), "bold"), title_justify="left", box=box.SIMPLE_HEAD)
    for index, name in enumerate(header):
        table.add_column(Text(printable(name)), justify="left" if index == left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(table)


def print_standings(standings: Standings, remark: str = "") -> None:
    rows = [
        [
            str(row.rank),
            row.name,
            f"{row.score:.3f}",
            "{:.2f} to {:.2f}".format(*row.interval),
            "{} to {}".format(*row.rank_range),
            f"{row.check_score:.3f}",
            str(row.played),
        ]
        for row in standings.standings
    ]
    header = ["Rank", "Entrant", "Score", "95% interval", "Rank range", "Checks", "Played"]
    print_table(f"{'Final' if standings.final else 'Provisional'} standings{remark}", header, rows, left=1)


@contextmanager
def showing_agent_faults() -> Iterator[None]:
    """Print an agent's exception from the agent's own frame on, as Python would: with no locals.

    Of a program that fails, print the cause and the end of its output.
    """
    from arena.folders.contents import ProgramFailed

    try:
        yield
    except ProgramFailed as failure:
        for line in f"arena: {failure.message}".splitlines():
            say(line)
        raise Exit(1) from None
    except (ArenaError, BrokenPipeError):
        raise
    except Exception as error:
        frame = error.__traceback__
        while frame is not None and _is_ours(frame.tb_frame.f_code.co_filename):
            frame = frame.tb_next
        say("The agent failed.")
        traceback.print_exception(type(error), error, frame or error.__traceback__)
        raise Exit(1) from None


def _is_ours(filename: str) -> bool:
    return Path(filename).is_relative_to(_PACKAGE)
