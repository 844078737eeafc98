"""The documents with which an OpenEnv server describes itself."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from arena.wire.frames import Label

ENVIRONMENT = "clean_arena"


class Health(Struct, frozen=True, omit_defaults=True):
    status: Literal["healthy", "unavailable"]
    message: str | None = None
    warnings: Annotated[tuple[str, ...], Meta(description="For the host, such as that data was lost")] = ()


class Metadata(Struct, frozen=True):
    name: str
    description: str
    version: str


class SchemaSpec(Struct, frozen=True):
    profile: Annotated[Label, Meta(description="Describe this profile and its dialect alone")] | None = None


class Schemas(Struct, frozen=True):
    action: dict[str, Any]
    observation: dict[str, Any]
    state: dict[str, Any]


class Split(Struct, frozen=True):
    name: str
    type: str


class SplitSpec(Struct, frozen=True):
    split: Label


class IndexSpec(SplitSpec, frozen=True):
    index: int


class RangeSpec(SplitSpec, frozen=True):
    """A slice of a split, as in Python."""

    start: int | None = None
    stop: int | None = None


class Listing(Struct, frozen=True):
    """One drop of a split. Its fields are the arguments of the reset that deals it."""

    task: str
    seed: int


class OneListing(Struct, frozen=True):
    task: Listing


class Listings(Struct, frozen=True):
    tasks: list[Listing]
    env_name: str


class ListingCount(Struct, frozen=True):
    num_tasks: int
