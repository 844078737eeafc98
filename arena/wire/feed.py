"""The events of a tournament's feed. Only `live_scores` tells of the truth of an unrevealed round."""

from typing import Annotated

from msgspec import Meta, Struct

from arena.wire.announcements import Announcement
from arena.wire.hosting import Act, Standings, TournamentInfo


class Progress(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How far one entrant has come on one drop; in a warm-up, in its latest attempt."""

    name: str
    round: int
    drop: int
    step_count: int
    max_steps: int
    check_score: float
    done: bool
    attempt: int = 1
    at: Annotated[float | None, Meta(description="In a snapshot: its last step, in Unix seconds")] = None
    score: Annotated[float | None, Meta(description="Once done, in a round with `live_scores`")] = None


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    cursor: Annotated[str, Meta(description="Pass the last one seen as `since` to get the rest")] = ""


class Snapshot(Event, frozen=True, kw_only=True, tag="snapshot"):
    """The whole board. It replaces whatever the reader held."""

    now: Annotated[float, Meta(description="The clock that deadlines go by, in Unix seconds")]
    tournament: TournamentInfo
    standings: Standings
    progress: Annotated[list[Progress], Meta(description="In the round in play")]
    announcements: tuple[Announcement, ...] = ()


class Moved(Event, frozen=True, kw_only=True):
    """Any event but a snapshot or progress. What it carries replaces what the reader held."""

    tournament: Annotated[TournamentInfo, Meta(description="As it is after the move")] | None = None
    standings: Annotated[Standings, Meta(description="As they are after it, if it changed them")] | None = (
        None
    )


class EntrantJoined(Moved, frozen=True, kw_only=True, tag="entrant_joined"):
    """Of entrants who join together, the last has the standings. Past 200 entrants none has: fetch them."""

    name: str


class RoundOpened(Moved, frozen=True, kw_only=True, tag="round_opened"):
    round: int
    deadline: float


class Progressed(Event, frozen=True, kw_only=True, tag="progress"):
    progress: Progress


class RoundSealed(Moved, frozen=True, kw_only=True, tag="round_sealed"):
    round: int


class RoundClosed(Moved, frozen=True, kw_only=True, tag="round_closed"):
    """The round's scores are revealed, unless it is frozen. The last reveal makes `standings` final."""

    round: int
    standings: Standings


class TournamentChanged(Moved, frozen=True, kw_only=True, tag="tournament_changed"):
    """Any other move: a pause, an extension, an outage, a disqualification, a reveal, an amendment..."""

    act: Act
    tournament: TournamentInfo


class Announced(Moved, frozen=True, kw_only=True, tag="announcement"):
    announcement: Announcement


class Updated(Moved, frozen=True, kw_only=True, tag="tournament_updated"):
    """A change that is no part of the history, such as an unlisting or new live standings."""

    tournament: TournamentInfo


FeedEvent = (
    Snapshot
    | EntrantJoined
    | RoundOpened
    | Progressed
    | RoundSealed
    | RoundClosed
    | TournamentChanged
    | Announced
    | Updated
)
