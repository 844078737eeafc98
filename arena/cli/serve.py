"""`arena serve`."""

import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from typer import Option

from arena.cli.options import TaskFolders
from arena.cli.output import say
from arena.wire.errors import ArenaError


def serve(
    host: Annotated[str, Option(envvar="ARENA_HOST", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, Option(envvar=["ARENA_PORT", "PORT"], min=0, max=65535, help="0 takes a free one.")
    ] = 8000,
    redis: Annotated[
        str | None, Option(envvar="ARENA_REDIS", metavar="URL", help="Use this Redis, not an embedded one.")
    ] = None,
    data_dir: Annotated[
        Path | None,
        Option(envvar="ARENA_DATA_DIR", metavar="FOLDER", help="For the embedded Redis and the host token."),
    ] = None,
    tasks: TaskFolders = None,
    workers: Annotated[int, Option(envvar="ARENA_WORKERS", min=1, help="How many processes serve.")] = 1,
    default_task: Annotated[
        str | None, Option(envvar="ARENA_DEFAULT_TASK", metavar="ID", help="What a bare reset deals.")
    ] = None,
    single_user: Annotated[
        bool | None,
        Option(
            "--single-user/--no-single-user",
            envvar="ARENA_SINGLE_USER",
            help="Let HTTP callers who give no name share one session. By default, on loopback only.",
        ),
    ] = None,
) -> None:
    """Run the server."""
    from arena.drops.catalogue import DEFAULT_TASK, Catalogue
    from arena.server import access, running, starting

    folders = tuple(tasks or ())
    default = Catalogue(folders).get(default_task or DEFAULT_TASK)
    if default.private:
        raise ArenaError(f"Task {default.id} is private, so it cannot be what a bare reset deals.")
    data_dir = data_dir or user_data_path("clean-arena")
    exit_in_good_order_on_sigterm()
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        listener = stack.enter_context(running.listen(host, port))
        preparing = starting.prepared(
            redis,
            data_dir,
            say,
            task_folders=folders,
            default_task=default.key,
            single_user=running.is_loopback(listener) if single_user is None else single_user,
        )
        settings = stack.enter_context(preparing)
        given = starting.given_host_token()
        say(f"Clean Arena is serving at {running.address_of(listener)}")
        say(f"The host token is in {'ARENA_HOST_TOKEN' if given else data_dir / access.TOKEN_FILE}")
        running.serve(settings, listener, workers)


def exit_in_good_order_on_sigterm() -> None:
    """Leave through every `finally`, so that the embedded Redis is stopped too."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
