"""The events of a tournament's feed. Nothing here is derived from the truth of an open round."""

from typing import Annotated

from msgspec import Meta, Struct

from arena.wire.hosting import Standings, TournamentInfo


class Progress(Struct, frozen=True, kw_only=True):
    """How far one entrant has come on one drop."""

    name: str
    round: int
    drop: int
    step_count: int
    max_steps: int
    check_score: float
    done: bool


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    cursor: Annotated[str, Meta(description="Pass the last one seen as `since` to get the rest")] = ""


class Snapshot(Event, frozen=True, kw_only=True, tag="snapshot"):
    """The whole board. It replaces whatever the reader held."""

    now: Annotated[float, Meta(description="The clock that deadlines go by, in Unix seconds")]
    tournament: TournamentInfo
    standings: Standings
    progress: Annotated[list[Progress], Meta(description="In the round in play")]


class EntrantJoined(Event, frozen=True, kw_only=True, tag="entrant_joined"):
    name: str


class RoundOpened(Event, frozen=True, kw_only=True, tag="round_opened"):
    round: int
    deadline: float


class Progressed(Event, frozen=True, kw_only=True, tag="progress"):
    progress: Progress


class RoundSealed(Event, frozen=True, kw_only=True, tag="round_sealed"):
    round: int


class RoundClosed(Event, frozen=True, kw_only=True, tag="round_closed"):
    """The round's scores are revealed. After the last round, `standings.final` is true."""

    round: int
    standings: Standings


FeedEvent = Snapshot | EntrantJoined | RoundOpened | Progressed | RoundSealed | RoundClosed
