"""`arena serve`."""

import inspect
import math
import os
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import msgspec
from platformdirs import user_data_path
from typer import Option

from arena.cli.options import TaskFolders
from arena.cli.output import say
from arena.server.settings import Limit, ServerLimits, each_limit
from arena.wire.errors import ArenaError


def _with_limits(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each limit, which it takes as `**limits`."""
    signature = inspect.signature(command)
    *own, _ = signature.parameters.values()
    options = [_parameter(limit) for limit in each_limit()]
    command.__signature__ = signature.replace(parameters=[*own, *options])  # type: ignore[attr-defined]
    command.__annotations__ |= {each.name: each.annotation for each in options}
    return command


def _parameter(limit: Limit) -> inspect.Parameter:
    option = Option(
        limit.flag,
        envvar=limit.variable,
        min=limit.meta.ge,
        max=limit.meta.le,
        help=f"{limit.meta.description}.",
        metavar="N",
        rich_help_panel="Limits, for each worker",
    )
    annotation = Annotated[limit.kind, option]  # type: ignore[name-defined]
    return inspect.Parameter(
        limit.field, inspect.Parameter.KEYWORD_ONLY, default=limit.default, annotation=annotation
    )


@_with_limits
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
    practice_token: Annotated[
        str | None,
        Option(envvar="ARENA_PRACTICE_TOKEN", metavar="TOKEN", help="Let only those who have it practise."),
    ] = None,
    practice_lifetime: Annotated[
        float,
        Option(
            envvar="ARENA_PRACTICE_LIFETIME",
            min=0.1,
            max=1e9,
            metavar="SECONDS",
            help="How long a practice episode is kept after its last step.",
        ),
    ] = 24 * 3600,
    log_level: Annotated[
        Literal["error", "warning", "info"],
        Option(envvar="ARENA_LOG_LEVEL", help="`info` adds a line for each HTTP request."),
    ] = "warning",
    **limits: float,
) -> None:
    """Run the server."""
    from arena.drops.tasks.catalogue import DEFAULT_TASK, Catalogue
    from arena.server import run, tokens
    from arena.store.keys import secret_hash

    if not all(map(math.isfinite, (practice_lifetime, *limits.values()))):
        raise ArenaError("A limit or a lifetime must be a number, not nan.")
    if practice_token is not None and not practice_token.strip():
        raise ArenaError("--practice-token is empty. Leave it out to let anyone practise.")
    folders = tuple(tasks or ())
    default = Catalogue(folders).get(default_task or DEFAULT_TASK)
    if default.private:
        raise ArenaError(f"Task {default.id} is private, so it cannot be what a bare reset deals.")
    data_dir = data_dir or user_data_path("clean-arena")
    exit_in_good_order_on_sigterm()
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        listener = stack.enter_context(run.listen(host, port))
        preparing = run.prepared(
            redis,
            data_dir,
            say,
            task_folders=folders,
            default_task=default.key,
            single_user=run.is_loopback(listener) if single_user is None else single_user,
            practice_lifetime_s=practice_lifetime,
            practice_token_hash=practice_token and secret_hash(practice_token.strip()),
            limits=msgspec.convert(limits, ServerLimits),
            log_level=log_level,
        )
        settings = stack.enter_context(preparing)
        given = run.given_host_token()
        say(f"Clean Arena is serving at {run.address_of(listener)}")
        say(f"The host token is in {'ARENA_HOST_TOKEN' if given else data_dir / tokens.TOKEN_FILE}")
        if workers > 1:
            # The workers are started afresh, and the library reads this as they import it.
            folder = stack.enter_context(TemporaryDirectory(prefix="arena-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        run.serve(settings, listener, workers)


def exit_in_good_order_on_sigterm() -> None:
    """Leave through every `finally`, so that the embedded Redis is stopped too."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
