"""A tournament as its feed has told it, for `arena watch`."""

import time

from msgspec.structs import replace

from arena.wire import feed
from arena.wire.hosting import Standing, Standings


class Spectator:
    """`newcomers` have joined since the feed last gave standings."""

    def __init__(self, snapshot: feed.Snapshot) -> None:
        self._start_from(snapshot)

    def hear(self, event: feed.FeedEvent) -> None:
        if isinstance(event, feed.Snapshot):
            self._start_from(event)
        elif isinstance(event, feed.Progressed):
            self._record(event.progress)
        else:
            self._move(event)

    @property
    def now(self) -> float:
        """By the server's clock, which deadlines go by."""
        return time.monotonic() + self._clock_offset

    @property
    def has_ended(self) -> bool:
        return self.standings.final or self.tournament.phase == "cancelled"

    def rows(self) -> list[Standing]:
        """The standings with live check scores, which order those who share a rank."""
        drops = max(1, self.standings.check_drops)
        rows = (
            replace(row, check_score=self._check_totals[row.name] / drops) for row in self.standings.standings
        )
        return sorted(rows, key=lambda row: (row.rank, -round(row.check_score, 9)))

    def _start_from(self, snapshot: feed.Snapshot) -> None:
        self._clock_offset = snapshot.now - time.monotonic()
        self.tournament = snapshot.tournament
        self.announcements = list(snapshot.announcements)
        self.progress: dict[str, dict[int, feed.Progress]] = {}
        for each in snapshot.progress:
            self.progress.setdefault(each.name, {})[each.drop] = each
        self._check_totals: dict[str, float] = {}
        self.standings = snapshot.standings
        self._adopt(snapshot.standings)

    def _move(self, event: feed.Moved) -> None:
        if isinstance(event, feed.EntrantJoined):
            self.newcomers.append(event.name)
        if isinstance(event, feed.Announced):
            self.announcements.append(event.announcement)
        if event.tournament is not None:
            if event.tournament.round != self.tournament.round:
                self.progress = {}
            self.tournament = event.tournament
        if event.standings is not None:
            self._adopt(event.standings)

    def _adopt(self, standings: Standings) -> None:
        """Standings may be a moment older than the last progress, so a total over the same drops is kept."""
        kept = self._check_totals if standings.check_drops == self.standings.check_drops else {}
        self._check_totals = {
            row.name: kept.get(row.name, row.check_score * standings.check_drops)
            for row in standings.standings
        }
        self.standings = standings
        self.newcomers: list[str] = []

    def _record(self, latest: feed.Progress) -> None:
        drops = self.progress.setdefault(latest.name, {})
        earlier = drops[latest.drop].check_score if latest.drop in drops else 0.0
        drops[latest.drop] = latest
        if latest.name in self._check_totals and not self.tournament.rounds[latest.round - 1].is_warmup:
            self._check_totals[latest.name] += latest.check_score - earlier
