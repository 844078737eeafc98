"""What `arena watch` shows: a board for a terminal, and plain lines for anything else."""

import math
from collections.abc import Iterator
from datetime import timedelta

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from arena.cli.watch.state import Spectator
from arena.table.files import printable
from arena.wire import feed
from arena.wire.hosting import Act, Standing

_LINES_AROUND_THE_ROWS = 8
_BAR_WIDTH = 10


def board(spectator: Spectator, height: int) -> Group:
    table = Table(box=box.SIMPLE_HEAD)
    for heading in ("Rank", "Entrant", "Score", "Range", "Checks", "This round"):
        is_words = heading in ("Entrant", "This round")
        widest = 24 if heading == "Entrant" else None
        table.add_column(heading, justify="left" if is_words else "right", no_wrap=True, max_width=widest)
    rows = spectator.rows()
    news = [
        Text(printable(each.text), no_wrap=True, overflow="ellipsis") for each in spectator.announcements[-1:]
    ]
    shown = rows[: max(1, height - _LINES_AROUND_THE_ROWS - len(news))]
    for row in shown:
        table.add_row(*(Text(printable(cell)) for cell in _cells(spectator, row)))
    unseen = len(rows) - len(shown) + len(spectator.newcomers)
    foot = f"{f'And {unseen} more. ' if unseen else ''}Provisional. Press Ctrl-C to stop watching."
    title = Text(printable(spectator.tournament.name), "bold", no_wrap=True, overflow="ellipsis")
    return Group(title, Text(stage(spectator)), *news, table, Text(foot, "dim"))


def lines(spectator: Spectator, event: feed.FeedEvent) -> Iterator[str]:
    """What there is to say of an event, once the spectator has heard it."""
    info = spectator.tournament
    match event:
        case feed.Snapshot():
            yield f"{info.name}: {stage(spectator)}. Entrants: {info.entrants}."
            yield from (f"Announcement: {each.text}" for each in event.announcements)
        case feed.Announced(announcement=announcement):
            yield f"Announcement: {announcement.text}"
        case feed.EntrantJoined(name=name):
            yield f"{name} joined."
        case feed.RoundOpened(round=number):
            yield f"Round {number} of {len(info.rounds)} opened: {info.rounds[number - 1].task}."
        case feed.Progressed(progress=each) if each.done:
            outcome = f"check score {each.check_score:.2f} at step {each.step_count}"
            if each.score is not None:
                outcome = f"score {each.score:.3f}"
            yield f"{each.name} finished drop {each.drop}: {outcome}."
        case feed.RoundClosed(round=number) if info.rounds[number - 1].is_warmup:
            yield f"Round {number}, a warm-up, closed."
        case feed.RoundClosed(round=number, standings=standings):
            scores = ", ".join(f"{row.name} {row.score:.3f}" for row in standings.standings)
            yield f"Round {number} closed. " + (
                f"Scores: {scores}." if info.revealed >= number else "It is frozen."
            )
        case feed.TournamentChanged(act=act):
            yield _told(act)


def stage(spectator: Spectator) -> str:
    info = spectator.tournament
    position = f"Round {info.round} of {len(info.rounds)}"
    match info.phase:
        case "waiting" if info.starts_at is not None:
            return f"Starts in {_clock(info.starts_at - spectator.now)}"
        case "open" if info.overdue:
            return f"{position}, waiting for its last runs"
        case "open":
            return f"{position}, {_clock((info.deadline or 0) - spectator.now)} left"
        case "paused":
            return f"{position}, paused with {_clock(info.remaining_s or 0)} left"
    return {
        "waiting": "Waiting for the start",
        "sealed": f"{position}, being scored",
        "frozen": "Frozen until the host reveals the last scores",
        "over": "Finished",
        "cancelled": "Cancelled",
    }[info.phase]


def _cells(spectator: Spectator, row: Standing) -> list[str]:
    scored = [str(row.rank), f"{row.score:.3f}", "{} to {}".format(*row.rank_range)]
    rank, score, places = scored if row.scores else ["-"] * 3
    return [rank, row.name, score, places, f"{row.check_score:.3f}", _activity(spectator, row.name)]


def _activity(spectator: Spectator, name: str) -> str:
    info = spectator.tournament
    if info.phase not in ("open", "paused", "sealed"):
        return ""
    drops, dealt = spectator.progress.get(name, {}).values(), info.rounds[info.round - 1].drops
    finished = sum(each.done for each in drops)
    bar = ("█" * (_BAR_WIDTH * finished // dealt)).ljust(_BAR_WIDTH, "░")
    step = next((f", step {each.step_count}" for each in drops if not each.done), "")
    return f"{bar} {finished}/{dealt}{step}"


def _told(act: Act) -> str:
    who = "" if act.name is None else f": {act.name}"
    seconds = "" if act.seconds is None else f", {act.seconds:.0f} s added"
    reason = "" if act.reason is None else f" ({act.reason})"
    return f"{act.change.replace('_', ' ').capitalize()}{who}{seconds}{reason}."


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=max(0, math.ceil(seconds))))
