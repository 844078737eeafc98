"""Standings. They are derived from the results each time, and never patched."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.referee.ranking import ROUNDING, rank
from arena.tournament.plan import EpisodeId, Slot
from arena.wire.hosting import Standing, Standings
from arena.wire.observation import Grade


class EpisodeResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    entrant: int
    round: int
    drop: int
    steps: int
    grade: Grade
    attempt: int = 1

    @property
    def episode(self) -> EpisodeId:
        return EpisodeId(self.round, self.drop, self.entrant, self.attempt)


class Shown(Struct, frozen=True):
    """All that spectators know of an episode before its score is revealed."""

    name: str
    check_score: float
    done: bool


def rank_results(
    names: Sequence[str], drops: Sequence[Slot], results: Iterable[EpisodeResult]
) -> list[Standing]:
    """The standings over some drops. Entrant 1 is `names[0]`, and a drop that was missed scores 0."""
    grades: dict[Slot, dict[int, Grade]] = defaultdict(dict)
    for result in results:
        grades[result.round, result.drop][result.entrant] = result.grade
    by_drop = [grades[slot] for slot in drops]
    played = [[each.get(number) for each in by_drop] for number in range(1, len(names) + 1)]
    scores = [[grade.score if grade else 0.0 for grade in row] for row in played]
    return _ordered(
        Standing(
            rank=placing.rank,
            name=name,
            score=placing.score,
            check_score=sum(grade.check_score for grade in row if grade) / max(1, len(drops)),
            played=sum(grade is not None for grade in row),
            interval=placing.interval,
            rank_range=placing.rank_range,
            scores=its_scores,
        )
        for name, row, its_scores, placing in zip(names, played, scores, rank(scores), strict=True)
    )


def with_unrevealed(standings: Standings, drops: int, shown: Iterable[Shown]) -> Standings:
    """Bring in the check scores and the finished episodes of so many `drops` whose scores are not out."""
    if not drops:
        return standings
    check_scores: dict[str, float] = defaultdict(float)
    finished: Counter[str] = Counter()
    for each in shown:
        check_scores[each.name] += each.check_score
        finished[each.name] += each.done
    counted = standings.check_drops
    rows = (
        replace(
            row,
            check_score=(row.check_score * counted + check_scores[row.name]) / (counted + drops),
            played=row.played + finished[row.name],
        )
        for row in standings.standings
    )
    return replace(standings, standings=_ordered(rows), check_drops=counted + drops)


def ranks_of(scores: Sequence[float]) -> list[int]:
    """For each score, 1 and the number of scores that are higher by more than rounding."""
    ascending = sorted(scores)
    return [1 + len(scores) - bisect_right(ascending, score + ROUNDING) for score in scores]


def _ordered(standings: Iterable[Standing]) -> list[Standing]:
    """The check score orders those who share a rank. It never changes one."""
    return sorted(standings, key=lambda row: (row.rank, -round(row.check_score, 9), row.name))
