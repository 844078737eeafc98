"""The documents of the playground's route. Nothing here is derived from the truth."""

from typing import Annotated

from msgspec import Meta, Struct

from arena.wire.frames import Label
from arena.wire.observation import Row


class SheetQuery(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    episode_key: Annotated[Label, Meta(description="Of a practice episode")]
    table: Annotated[str | None, Meta(description="Default: the first")] = None
    failing: Annotated[bool | str, Meta(description="Only rows that fail any check, or this one")] = False
    offset: Annotated[int, Meta(ge=0, description="Past the end, it gives the last page")] = 0
    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class Failure(Struct, frozen=True):
    check: str
    columns: Annotated[tuple[str, ...], Meta(description="Empty where the whole row fails")]
    rows: Annotated[list[int], Meta(description="The ids on this page")]


class Sheet(Struct, frozen=True, kw_only=True):
    """A page of a table as it stands, with the cells that fail a check."""

    step_count: int
    table: str
    columns: list[str]
    offset: int
    total: int
    rows: list[Row]
    failures: list[Failure]
