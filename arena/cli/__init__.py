"""The `arena` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys

from typer import Typer

from arena.cli import (
    backup,
    clean,
    demo,
    evaluate,
    export,
    grade,
    play,
    serve,
    table,
    task,
    tournament,
    upload,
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
app.command()(grade.grade)
app.command()(table.table)
task.app.command()(upload.upload)
for module in (evaluate, clean, watch, backup, task, tournament, export):
    app.add_typer(module.app)


def main() -> None:
    try:
        app()
    except ArenaError as error:
        sys.exit(f"arena: {printable(error.message)}")
