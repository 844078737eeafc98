"""What is told of a series: tournaments that share their entrants."""

from typing import Annotated

from msgspec import Meta, Struct

from arena.wire.hosting import Phase


class SeriesTournament(Struct, frozen=True, kw_only=True):
    id: Annotated[str | None, Meta(description="Null if it is unlisted, unless the host asks")]
    name: str
    phase: Phase
    counts: Annotated[bool, Meta(description="It has revealed scores, and was not cancelled")]


class SeriesStanding(Struct, frozen=True, kw_only=True):
    rank: int
    name: str
    score: Annotated[float, Meta(description="The sum of `scores` without the `dropped`")]
    scores: Annotated[
        list[float | None],
        Meta(description="For each of `tournaments`: null if it does not count, and 0 if it was missed"),
    ]
    dropped: Annotated[list[int], Meta(description="Places in `scores`, from 0")]


class SeriesStandings(Struct, frozen=True, kw_only=True):
    id: str
    final: Annotated[bool, Meta(description="Every tournament so far is over or cancelled")]
    drop_worst: int
    tournaments: Annotated[list[SeriesTournament], Meta(description="In the order of their creation")]
    standings: Annotated[list[SeriesStanding], Meta(description="Best first")]
