"""What a host tells everyone in a tournament."""

from typing import Annotated

from msgspec import Meta, Struct

from arena.wire.errors import ArenaError, Code


class AnnouncementSpec(Struct, frozen=True, forbid_unknown_fields=True):
    text: Annotated[str, Meta(min_length=1, max_length=2000, description="Plain text")]


class Announcement(Struct, frozen=True):
    number: Annotated[int, Meta(description="From 1")]
    text: str
    at: Annotated[float, Meta(description="In Unix seconds")]


class Announcements(Struct, frozen=True):
    announcements: list[Announcement]


class NothingToPlay(ArenaError):
    """The refusal of a tournament's reset, with the announcements that the entrant has not yet heard."""

    def __init__(self, message: str, code: Code, announcements: tuple[Announcement, ...] = ()) -> None:
        super().__init__(message, code)
        self.announcements = announcements
