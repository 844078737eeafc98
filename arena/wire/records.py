"""What is stored and exported. A later release must open all of it, so fields are only ever added."""

import hashlib
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from arena.wire.brief import Brief
from arena.wire.cells import Cell
from arena.wire.effects import Effect
from arena.wire.observation import Action, ChecksOnly, Result

FORMAT = 1


class ColumnRecord(Struct, frozen=True):
    name: str
    dirty: list[Cell]
    truth: list[Cell]


class FaultRecord(Struct, frozen=True):
    family: str
    column: Annotated[str | None, Meta(description="Null where the fault is that the rows should be gone")]
    rows: list[int]


class TableRecord(Struct, frozen=True, omit_defaults=True):
    name: str
    columns: list[ColumnRecord]
    origin: Annotated[list[int], Meta(description="For each row, the real row that it shows, or -1")]
    faults: list[FaultRecord]
    unrecoverable: Annotated[
        dict[str, list[int]] | None,
        Meta(description="In an expert task: by column, the real rows whose value left no evidence"),
    ] = None


class DropRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    task: str
    version: int
    seed: Annotated[str, Meta(description="32 hex digits")]
    fingerprint: str
    max_steps: int
    brief: Brief
    tables: list[TableRecord]
    checks_only: ChecksOnly = False
    records: Annotated[
        tuple[str, ...], Meta(description="In a tournament: a digest of each row taken from a fixed table")
    ] = ()


class Flag(Struct, frozen=True):
    """A row that an agent has marked as invalid."""

    table: str
    row_id: int
    reason: str


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One step in an episode's log."""

    action: Action
    action_digest: Annotated[
        str | None, Meta(description="Of a large action that was refused. `action` is then only its start")
    ] = None
    effects: tuple[Effect, ...] = ()
    undo: Annotated[bool, Meta(description="The step took back the last one with effects or a flag")] = False
    flag: Flag | None = None
    select: Annotated[str | None, Meta(description="The table that the step selected")] = None
    cell_edits: Annotated[int, Meta(description="What it used of a cap on single-cell edits")] = 0
    edits: Annotated[int, Meta(description="What it used of `max_edits`")] = 0
    result: Annotated[Result, Meta(description="Without what was read, which the tables give again")]
    reward: float
    reward_parts: Annotated[dict[str, float] | None, Meta(description="Where the profile names them")] = None
    done: bool = False
    at: Annotated[float | None, Meta(description="In a tournament: when it was stored, in Unix seconds")] = (
        None
    )


def canonical(document: object) -> bytes:
    """JSON with sorted keys and no spaces: one spelling for one document."""
    return msgspec.json.encode(document, order="sorted")


def digest(document: object) -> str:
    return hashlib.sha256(canonical(document)).hexdigest()
