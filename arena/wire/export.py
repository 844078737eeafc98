"""A tournament's published record."""

from typing import Annotated

from msgspec import Meta, Struct

from arena.wire.hosted import RunRecord
from arena.wire.hosting import RoundSpec
from arena.wire.observation import Grade
from arena.wire.records import Entry


class EpisodeRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One line of `episodes.jsonl`, and one of an export's `episodes`."""

    entrant: Annotated[int, Meta(description="From 1, in the order of joining")]
    name: str
    round: int
    drop: int
    counts: Annotated[bool, Meta(description="False in a warm-up, on a void drop, or if disqualified")]
    grade: Annotated[Grade, Meta(description="After every amendment")]
    first_grade: Annotated[Grade | None, Meta(description="As first recorded, if it was graded again")]
    steps: list[Entry]
    attempt: Annotated[int, Meta(description="Above 1 only in a warm-up")] = 1
    started_at: Annotated[float | None, Meta(description="Its first reset, in Unix seconds")] = None
    run: Annotated[RunRecord | None, Meta(description="In a round with `hand_in`")] = None


class DropSeed(Struct, frozen=True, kw_only=True):
    round: int
    drop: int
    task: str
    seed: str
    fingerprint: str
    digest: Annotated[str, Meta(description="Of the whole drop with its truth, as the export holds it")]


class Seeds(Struct, frozen=True, kw_only=True):
    """What the commitment hid. It is the digest of `{"salt", "rounds", "drops": [each drop's digest]}`."""

    commitment: str
    salt: str
    rounds: tuple[RoundSpec, ...]
    drops: list[DropSeed]
