"""The documents by which a host looks after entrants."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from arena.wire.hosting import EntrantName

Activity = Annotated[
    Literal["waiting", "absent", "playing", "stuck", "finished", "disqualified"],
    Meta(
        description="In the round in play. `waiting`: there is none yet. `absent`: has begun no drop. "
        "`stuck`: has drops left, and has taken no step for `idle_s`"
    ),
]


class Disqualification(Struct, frozen=True, forbid_unknown_fields=True):
    name: EntrantName
    reason: Annotated[str, Meta(min_length=1, max_length=500, description="Shown to everyone")] | None = None


class Renaming(Struct, frozen=True, forbid_unknown_fields=True):
    name: EntrantName
    new_name: EntrantName


class Renamed(Struct, frozen=True):
    name: Annotated[str, Meta(description="What the entrant is called from now on")]


class EntrantStatus(Struct, frozen=True, kw_only=True):
    name: str
    columns: Annotated[dict[str, str], Meta(description="The roster's other columns")]
    activity: Activity
    drops_begun: int
    drops_finished: int
    last_seen: Annotated[float | None, Meta(description="Its last step in this round, in Unix seconds")]
    reason: Annotated[str | None, Meta(description="Why it is disqualified")]


class Attendance(Struct, frozen=True, kw_only=True):
    round: Annotated[int, Meta(description="The round in play, or the last; 0 before the start")]
    now: float
    entrants: Annotated[list[EntrantStatus], Meta(description="In the order of joining")]
