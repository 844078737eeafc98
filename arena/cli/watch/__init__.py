"""`arena watch`: follow a tournament in a terminal."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from arena.cli.output import print_standings
from arena.table.files import printable
from arena.wire.errors import ArenaError
from arena.wire.feed import FeedEvent, Snapshot, TournamentChanged

if TYPE_CHECKING:
    from arena.cli.watch.state import Spectator

app = Typer()

_FRAME_S = 0.25


@app.command()
def watch(
    tournament: Annotated[str, Argument(help="The tournament's id.")],
    url: Annotated[str, Option(envvar="ARENA_URL", help="The server.")] = "http://127.0.0.1:8000",
) -> None:
    """Follow a tournament to its final standings: a live board in a terminal, else plain lines."""
    import asyncio

    spectator = asyncio.run(_follow(url, tournament))
    if not spectator.standings.final:
        raise ArenaError("This tournament was cancelled, so it has no final standings.")
    print_standings(spectator.standings)


async def _follow(url: str, tournament: str) -> "Spectator":
    from rich.console import Console

    from arena.cli.watch.state import Spectator

    async with aclosing(_events(url, tournament)) as events:
        snapshot = await anext(events)
        assert isinstance(snapshot, Snapshot)
        spectator = Spectator(snapshot)
        if Console().is_interactive:
            await _show_board(spectator, events)
        else:
            await _print_lines(spectator, snapshot, events)
    return spectator


async def _events(url: str, tournament: str) -> AsyncGenerator[FeedEvent, None]:
    """The feed, with a fresh snapshot after a reinstatement: the first left out that entrant's progress."""
    from arena.client import follow

    while True:
        async with aclosing(follow(url, tournament)) as events:
            async for event in events:
                yield event
                if isinstance(event, TournamentChanged) and event.act.change == "reinstated":
                    break


async def _print_lines(spectator: "Spectator", event: FeedEvent, events: AsyncIterator[FeedEvent]) -> None:
    from arena.cli.watch.render import lines

    while True:
        for line in lines(spectator, event):
            print(printable(line), flush=True)
        if spectator.has_ended:
            return
        event = await anext(events)
        spectator.hear(event)


async def _show_board(spectator: "Spectator", events: AsyncIterator[FeedEvent]) -> None:
    import asyncio

    from rich.live import Live

    from arena.cli.watch.render import board

    async def paint() -> None:
        while True:
            live.update(board(spectator, live.console.height), refresh=True)
            await asyncio.sleep(_FRAME_S)

    with Live(auto_refresh=False, transient=True) as live:
        painting = asyncio.create_task(paint())
        try:
            while not spectator.has_ended:
                spectator.hear(await anext(events))
        finally:
            painting.cancel()
