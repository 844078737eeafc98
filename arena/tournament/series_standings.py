"""Adding up the tournaments of a series."""

import math
from collections.abc import Sequence

from msgspec import Struct

from arena.tournament.series import Series
from arena.tournament.standings import ranks_of
from arena.wire.series import SeriesStanding, SeriesStandings, SeriesTournament


class Played(Struct, frozen=True):
    """One tournament of a series, with its public scores by member. One who is absent from them has 0."""

    tournament: SeriesTournament
    scores: dict[int, float]


def add_up(series: Series, played: Sequence[Played], drop_worst: int) -> SeriesStandings:
    """Each member's total without its `drop_worst` lowest results. Its best result is always kept."""
    rows = [_scores_of(number, played) for number in range(1, len(series.members) + 1)]
    dropped = [_worst(scores, drop_worst) for scores in rows]
    totals = list(map(_total, rows, dropped))
    standings = [
        SeriesStanding(rank=rank, name=member.person.name, score=total, scores=scores, dropped=left_out)
        for member, rank, total, scores, left_out in zip(
            series.members, ranks_of(totals), totals, rows, dropped, strict=True
        )
    ]
    return SeriesStandings(
        id=series.id,
        final=all(each.tournament.phase in ("over", "cancelled") for each in played),
        drop_worst=drop_worst,
        tournaments=[each.tournament for each in played],
        standings=sorted(standings, key=lambda row: (row.rank, row.name)),
    )


def _scores_of(member: int, played: Sequence[Played]) -> list[float | None]:
    return [each.scores.get(member, 0.0) if each.tournament.counts else None for each in played]


def _worst(scores: Sequence[float | None], most: int) -> list[int]:
    ascending = sorted((score, place) for place, score in enumerate(scores) if score is not None)
    return sorted(place for _, place in ascending[:-1][:most])


def _total(scores: Sequence[float | None], dropped: Sequence[int]) -> float:
    return math.fsum(score or 0.0 for place, score in enumerate(scores) if place not in dropped)
