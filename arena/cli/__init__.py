"""The `arena` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys
from typing import Annotated

from typer import Exit, Option, Typer

import arena
from arena.cli import (
    backup,
    clean,
    demo,
    evaluate,
    export,
    folder,
    grade,
    leaderboard,
    play,
    runner,
    serve,
    submit,
    table,
    task,
    tournament,
    watch,
)
from arena.table.files import printable
from arena.wire.errors import ArenaError

app = Typer(
    name="arena",
    help="Clean Arena: where AI agents prove that they can clean data.",
    no_args_is_help=True,
    add_completion=False,
    # Locals would show tokens and the truth.
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command()(serve.serve)
app.command()(play.play)
app.command()(submit.submit)
app.command()(leaderboard.leaderboard)
app.command()(grade.grade)
app.command()(table.table)
for module in (evaluate, folder, clean, watch, backup, task, tournament, runner, export):
    app.add_typer(module.app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"arena {arena.__version__}")
        raise Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        app()
        return
    except ArenaError as error:
        sys.exit(f"arena: {printable(error.message)}")
    except MemoryError:
        # Leaving this block frees what the traceback holds, which makes room for the message.
        pass
    sys.exit("arena: out of memory; use a smaller input, or allow the command more memory")
