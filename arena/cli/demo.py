"""`arena demo`: a whole tournament of the built-in agents."""

import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from arena.cli.options import TaskFolders
from arena.cli.output import print_json, print_standings, say
from arena.cli.serve import exit_in_good_order_on_sigterm
from arena.wire.errors import ArenaError

_USUAL_PORT = 8000


def demo(
    as_json: Annotated[bool, Option("--json", help="Print the final standings as JSON, and exit.")] = False,
    tasks: TaskFolders = None,
    task: Annotated[str | None, Option(metavar="ID", help="Play this task in every round.")] = None,
    port: Annotated[
        int | None,
        Option(min=0, max=65535, help=f"{_USUAL_PORT} if it is free, else any.", show_default=False),
    ] = None,
) -> None:
    """Run a whole tournament of the built-in agents, on a server that keeps nothing afterwards."""
    import asyncio

    from arena.cli import demo_tournament
    from arena.server import run, tokens
    from arena.server.settings import Settings
    from arena.store.embedded.process import embedded_redis
    from arena.store.keys import secret_hash

    folders = tuple(tasks or ())
    rounds = demo_tournament.rounds_for(task, folders)
    entrants = demo_tournament.entrants_for(rounds, folders)
    watched = sys.stdout.isatty() and not as_json
    token = tokens.new_token("host")
    exit_in_good_order_on_sigterm()
    with ExitStack() as stack:
        try:
            listener = stack.enter_context(run.listen("127.0.0.1", _USUAL_PORT if port is None else port))
        except ArenaError:
            if port is not None:
                raise
            listener = stack.enter_context(run.listen("127.0.0.1", 0))
        data_dir = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="arena-demo-")))
        redis = stack.enter_context(embedded_redis(data_dir, say=say))
        settings = Settings(redis_url=redis, host_token_hash=secret_hash(token), task_folders=folders)
        stack.enter_context(run.serving(settings, listener))
        url = run.address_of(listener)
        standings = asyncio.run(demo_tournament.hold(url, token, rounds, entrants, watched=watched))
        (print_json if as_json else print_standings)(standings)
        if watched:
            say(f"Still serving at {url}. Press Ctrl-C to stop.")
            with suppress(KeyboardInterrupt):
                threading.Event().wait()
