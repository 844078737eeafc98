"""Checking the attempts in an export: their numbers, their quotas and the leaderboard."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from arena.tournament.attempts import DAY_S, attempt_to_outlast, attempts_left
from arena.tournament.audit.episodes import differences, label
from arena.tournament.export import Head
from arena.tournament.leaderboard import Best, leaderboard, warmups_opened
from arena.tournament.plan import Plan
from arena.tournament.state import State
from arena.wire.export import EpisodeRecord
from arena.wire.hosting import RoundSpec


def check_attempts(plan: Plan, episodes: Sequence[EpisodeRecord]) -> Iterator[str]:
    for attempts in _by_entrant_and_drop(episodes):
        spec, last = plan.round(attempts[0].round), attempts[-1]
        if not spec.is_warmup and len(attempts) > 1:
            yield f"{label(last)}: the entrant has two attempts at a drop that counts."
        elif [each.attempt for each in attempts] != list(range(1, len(attempts) + 1)):
            yield f"{label(last)}: the attempts are not numbered from 1 without a gap."
        elif (attempts_left(spec, len(attempts)) or 0) < 0:
            yield f"{label(last)} is past `attempts`."
        else:
            yield from _check_days(spec, attempts)


def check_leaderboard(
    plan: Plan, state: State, head: Head, episodes: Sequence[EpisodeRecord]
) -> Iterator[str]:
    rounds, bests = warmups_opened(plan, state), []
    for attempts in _by_entrant_and_drop([each for each in episodes if each.round in rounds]):
        first, score = attempts[0], max(each.grade.score for each in attempts)
        bests.append(
            Best(
                entrant=first.entrant, round=first.round, drop=first.drop, attempts=len(attempts), score=score
            )
        )
    found = leaderboard(plan, state, head.entrants, rounds, bests) if rounds else None
    yield from differences(head.leaderboard, found, "leaderboard")


def _check_days(spec: RoundSpec, attempts: Sequence[EpisodeRecord]) -> Iterator[str]:
    for used, attempt in enumerate(attempts):
        earlier = attempt_to_outlast(spec, used)
        if (
            earlier is not None
            and (attempt.started_at or 0) < (attempts[earlier - 1].started_at or 0) + DAY_S
        ):
            yield f"{label(attempt)} is past `attempts_per_day`."


def _by_entrant_and_drop(episodes: Sequence[EpisodeRecord]) -> list[list[EpisodeRecord]]:
    groups: dict[tuple[int, int, int], list[EpisodeRecord]] = defaultdict(list)
    for each in sorted(episodes, key=lambda each: each.attempt):
        groups[each.entrant, each.round, each.drop].append(each)
    return list(groups.values())
