"""Asking for part of a list that grows with the field."""

from typing import Annotated

from msgspec import Meta, Struct


class Page(Struct, frozen=True, kw_only=True):
    offset: Annotated[int, Meta(ge=0, description="Leave out the first so many")] = 0
    limit: Annotated[int, Meta(ge=1, description="At most so many; else all")] | None = None

    @property
    def rows(self) -> slice:
        return slice(self.offset, None if self.limit is None else self.offset + self.limit)
