"""What is told of a tournament's warm-ups."""

from typing import Annotated

from msgspec import Meta, Struct


class LeaderboardRow(Struct, frozen=True, kw_only=True):
    rank: int
    name: str
    score: Annotated[float, Meta(description="The mean of its best attempt at each drop; 0 for one untried")]
    attempts: Annotated[int, Meta(description="Begun, at all the drops together")]


class Leaderboard(Struct, frozen=True, kw_only=True):
    standings: Annotated[list[LeaderboardRow], Meta(description="Best first")]
    rounds: Annotated[list[int], Meta(description="The warm-ups that it covers")]


class Attempt(Struct, frozen=True, kw_only=True):
    round: int
    drop: int
    attempt: int
    started_at: Annotated[float, Meta(description="In Unix seconds")]
    score: Annotated[float | None, Meta(description="Null while it is in play")]


class Allowance(Struct, frozen=True, kw_only=True):
    """What an entrant has used and has left at one drop of a warm-up."""

    round: int
    drop: int
    used: int
    left: Annotated[int | None, Meta(description="Of `attempts`; null if there is no such limit")]
    next_at: Annotated[float | None, Meta(description="When `attempts_per_day` allows another, if not now")]
    best: float | None


class OwnAttempts(Struct, frozen=True, kw_only=True):
    name: str
    drops: list[Allowance]
    attempts: Annotated[list[Attempt], Meta(description="The latest 50 at each drop, by round and drop")]
