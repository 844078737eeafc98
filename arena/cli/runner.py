"""`arena runner`: play the programs that entrants have handed in, and keep the tokens for that."""

import os
import socket
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from arena.cli.agent_runs import interrupting_on_signals
from arena.cli.output import say
from arena.cli.tournament.client import Host, hosts, kept_token
from arena.table.files import printable
from arena.wire.errors import ArenaError

app = Typer(name="runner")

Name = Annotated[str, Argument(help="What you call the token, such as the machine that it is for.")]


@app.callback(invoke_without_command=True)
def runner(
    context: Context,
    url: Annotated[str, Option(envvar="ARENA_URL", help="The server.")] = "http://127.0.0.1:8000",
    token: Annotated[
        str | None,
        Option(envvar=["ARENA_RUNNER_TOKEN", "ARENA_HOST_TOKEN"], help="A runner token, or the host token."),
    ] = None,
    python: Annotated[
        Path | None,
        Option(envvar="ARENA_RUNNER_PYTHON", help="The interpreter or environment that programs get."),
    ] = None,
    name: Annotated[
        str | None, Option(help="What the host sees it as. Default: machine and process.")
    ] = None,
) -> None:
    """Take hosted runs from a server and play them in a sandbox, one at a time, until stopped."""
    if context.invoked_subcommand is not None:
        return
    from arena.runner.sandbox import open_sandbox
    from arena.runner.service import Runner, RunnerClient

    token = token or kept_token(url, None)
    if not token:
        raise ArenaError(
            "Set ARENA_RUNNER_TOKEN to a token from `arena runner new-token`, or ARENA_HOST_TOKEN."
        )
    name = name or f"{socket.gethostname()}-{os.getpid()}"
    with interrupting_on_signals(), RunnerClient(url, token) as server:
        sandbox = open_sandbox(python, say)
        limited_by = f"cgroups v{sandbox.cgroup.version}" if sandbox.cgroup else "sampling"
        say(f"Runner {name} is ready, with {sandbox.python.executable} and limits by {limited_by}.")
        Runner(server, sandbox, name, say).serve()


@app.command()
@hosts
def new_token(host: Host, name: Name) -> None:
    """Print a token that can do nothing but run. It ends any earlier one of this name."""
    print(host.new_runner_token(name))


@app.command()
@hosts
def tokens(host: Host) -> None:
    """List the runner tokens by name."""
    for name in host.runner_tokens():
        print(printable(name))


@app.command()
@hosts
def revoke(host: Host, name: Name) -> None:
    """End a runner token. The runs that its runners have are taken over."""
    host.revoke_runner_token(name)
