"""`arena submit`: hand in a program for a tournament's hosted runs, and see what became of it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from arena.cli.agent_runs import interrupting_on_signals
from arena.cli.options import Json
from arena.cli.output import print_json, say, showing_agent_faults
from arena.cli.run_tables import print_runs
from arena.cli.tournament.client import in_utc
from arena.wire.errors import ArenaError
from arena.wire.hosted import OwnProgram
from arena.wire.hosting import RoundSpec, TournamentInfo

if TYPE_CHECKING:
    from arena.client import Agent, StepResult

# What --try plays where the round's own task cannot be practised.
_STAND_IN = "expert_mixed"


def submit(
    folder: Annotated[
        Path | None, Argument(help="The program, with its agent.toml. Without it, show what was handed in.")
    ] = None,
    url: Annotated[str | None, Option(envvar="ARENA_URL", help="The server.")] = None,
    tournament: Annotated[str | None, Option(help="The tournament's id.")] = None,
    token: Annotated[str | None, Option(envvar="ARENA_TOKEN", help="The entrant's token.")] = None,
    try_first: Annotated[
        bool, Option("--try", help="First run it here on a practice drop, under the round's limits.")
    ] = False,
    task: Annotated[
        str | None, Option(help="The task for --try. Default: the round's, if it is public.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Hand in a program that the arena runs for you. With --try and no --tournament, only try it."""
    from arena.client import Host
    from arena.runner.archive import pack

    if try_first and folder is None:
        raise ArenaError("--try needs the program's folder.")
    if task is not None and not try_first:
        raise ArenaError("--task is for --try.")
    archive = None if folder is None else pack(folder)
    if archive and try_first and tournament is None:
        _try(archive, RoundSpec(_STAND_IN), task, url)
        return
    if not (url and tournament and token):
        raise ArenaError("Give --url, --tournament and the entrant's token, as --token or ARENA_TOKEN.")
    with Host(url, token) as server:
        if archive and try_first:
            _try(archive, _next_round(server.info(tournament)), task, url)
        own = server.hand_in(tournament, archive) if archive else server.program(tournament)
    if as_json:
        print_json(own)
    else:
        _print_status(own)


def _next_round(info: TournamentInfo) -> RoundSpec:
    """The first in which a program that is handed in now would play."""
    for number, spec in enumerate(info.rounds, 1):
        if spec.is_hand_in and (number > info.round or (number == info.round and spec.is_warmup)):
            return spec
    raise ArenaError("This tournament has no round with `hand_in` ahead.")


def _try(archive: bytes, spec: RoundSpec, task: str | None, url: str | None) -> None:
    """Ends the command if the program fails."""
    from arena.runner.archive import unpack
    from arena.runner.drops import SandboxedAgent
    from arena.runner.sandbox import Limits, open_sandbox

    limits = Limits(seconds=spec.run_seconds, memory_mib=spec.run_memory_mib)
    agent = SandboxedAgent(open_sandbox(None, say), unpack(archive), limits)
    say(f"Trying it with {limits.seconds:g} seconds and {limits.memory_mib:,} MiB.")
    with showing_agent_faults(), interrupting_on_signals():
        seen = _practise(agent, task or spec.task, spec.rows, url, may_stand_in=task is None).observation
    for line in agent.ending.output.splitlines():
        say(f"    {line}")
    say(
        f"{seen['task']}, seed {seen['seed']}: score {seen['grade']['score']:.3f}, "
        f"{agent.ending.seconds:.1f} s, {agent.ending.memory_mib:.0f} MiB."
    )


def _practise(
    agent: "Agent", task: str, rows: int | None, url: str | None, *, may_stand_in: bool
) -> "StepResult":
    """On the task if it is built in, or else if the server lets anyone practise it."""
    from arena.client import Client
    from arena.drops.tasks.catalogue import Catalogue
    from arena.local import Local

    try:
        Catalogue().get(task)
    except ArenaError:
        if url is None:
            raise
    else:
        return Local().play(agent, task=task, rows=rows)
    with Client(url) as client:
        try:
            client.reset(task=task, rows=rows)
        except ArenaError as refusal:
            if not may_stand_in:
                raise
            say(f"{refusal.message} So it is tried on {_STAND_IN}.")
            return Local().play(agent, task=_STAND_IN)
        return client.play(agent, task=task, rows=rows)


def _print_status(own: OwnProgram) -> None:
    if own.latest is None:
        print("No program has been handed in.")
        return
    print(f"Handed in: {own.latest.hash} ({own.latest.size:,} bytes, {in_utc(own.latest.at)})")
    if own.playing is not None and own.playing != own.latest:
        print(f"The round in play keeps the version that it opened with: {own.playing.hash}")
    if not own.runs:
        print("It waits for the next round with `hand_in` to open.")
    print_runs(own.runs)
    for note in own.notes:
        say(note)
