"""What the file of an expert task says about how its hidden world is observed."""

from typing import Annotated

from msgspec import Meta, Struct

from arena.wire.brief import Name, Series

MAX_EXPERT_ROWS = 100_000
# No family may make more than this share of a drop's cost, and no habit more than that.
MOST_OF_A_FAMILY = 0.3
MOST_OF_A_HABIT = 0.05
# What surplus rows are meant to make of the cost, leaving room for chance.
_SHARE_OF_SURPLUS = 0.26
_MOST_COPIES = 2.1

Share = Annotated[float, Meta(ge=0, le=0.5)]
Count = Annotated[int, Meta(ge=0, le=20)]


class Sources(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The `[sources]` of a task. Which source does what is drawn from the seed."""

    names: Annotated[tuple[Name, ...], Meta(min_length=3)]
    count: Annotated[int, Meta(ge=3, le=20, description="How many of `names` a drop has")] = 6
    copiers: Annotated[Count, Meta(description="How many copy another, errors included")] = 2
    laggards: Annotated[Count, Meta(description="How many report the world as it was months ago")] = 2
    dirt: Annotated[float, Meta(ge=0.02, le=0.35, description="The mean cost of a dealt cell")] = 0.22
    gaps: Annotated[Share, Meta(description="The share of cells that are left empty")] = 0.06
    noise: Annotated[Share, Meta(description="The share of cells with a random slip")] = 0.035
    source_column: Name = "source"
    entered_column: Name = "entered_at"

    def __post_init__(self) -> None:
        if len(set(self.names)) < self.count:
            raise ValueError(f"Expected at least {self.count} different `names`, as `count` says")
        if 2 * self.copiers > self.count or self.laggards > self.count:
            raise ValueError("Expected at most half of `count` as `copiers`, and all of it as `laggards`")

    def copies(self, columns: int) -> float:
        """The rows for each record at which surplus rows stay within their share of the cost."""
        surplus = columns * self.dirt * _SHARE_OF_SURPLUS / (1 - _SHARE_OF_SURPLUS)
        return min(1 + surplus, _MOST_COPIES)


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Something that changes some records while the sources are at work, such as a move."""

    share: Annotated[float, Meta(gt=0, le=1, description="Of the records")]
    before: Annotated[
        dict[Name, Name],
        Meta(
            min_length=1, description="Each column, with a hidden one for its old value; or itself, for any"
        ),
    ]
    per: Annotated[Name, Meta(description="Records that agree in this column change together")] | None = None


class Observing(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The `[tables.observed]` of a table."""

    copies: Annotated[float, Meta(ge=1, le=3, description="Rows for each record")] | None = None
    events: tuple[Event, ...] = ()
    series: Series | None = None
    entered_after: Annotated[Name, Meta(description="A column of dates that entry follows")] | None = None
    entered_within_days: Annotated[int, Meta(ge=1, le=3650)] = 365
