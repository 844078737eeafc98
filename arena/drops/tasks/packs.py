"""Packs: files of changes, each a SQL expression for a systematic fault, from which habits are made."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from arena.table.sql import evaluate
from arena.wire.cells import Cell
from arena.wire.errors import ArenaError, one_line, quoted

# Every column is of the kind `any`, and one of `text`, `number` and `date`. A task names its other kinds.
Kind = Literal[
    "any",
    "text",
    "number",
    "date",
    "name",
    "address",
    "category",
    "code",
    "digits",
    "email",
    "phone",
    "time",
    "identifier",
    "count",
    "money",
    "measure",
    "temperature",
    "signal",
]
Kinds = Annotated[tuple[Kind, ...], Meta(min_length=1)]
# Grades name these, so a pack cannot add its own: a private one would give itself away.
Family = Literal[
    "dates",
    "defaults",
    "encoding",
    "formats",
    "instruments",
    "misplaced",
    "rounding",
    "spelling",
    "truncation",
    "units",
    "other",
]
Expression = Annotated[str, Meta(min_length=1, max_length=10_000)]
Options = Annotated[tuple[Cell, ...], Meta(min_length=1)]

# What the dealer works out for each habit, with values to try an expression on.
GIVEN_PARAMETERS: dict[str, Cell] = {"size": 2, "sample": 1, "spread": 1}

_PARAMETER_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class Change(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One entry of a pack. docs/expert-tasks.md says what its expressions may use."""

    description: str = ""
    family: Family = "other"
    fits: Kinds
    sql: Annotated[Expression, Meta(description="The cell's new value")]
    undo: (
        Annotated[Expression, Meta(description="The old value from the new one, where it can be")] | None
    ) = None
    parameters: dict[str, Options] = {}
    other: Annotated[Kinds, Meta(description="What `other`, a second column of the row, may be")] | None = (
        None
    )
    other_sql: Annotated[Expression, Meta(description="The new value of `other`")] | None = None
    sees_gaps: Annotated[bool, Meta(description="It is applied to null cells too")] = False
    weight: Annotated[int, Meta(ge=1, le=100, description="How often it is drawn, beside the others")] = 2


class Pack(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    private: bool = True
    changes: dict[str, Change]


def pack_from(document: dict[str, Any], path: Path) -> Pack:
    """The pack in a TOML document, with its SQL untried. Raises `ArenaError` as `load_pack` does."""
    entries = document.get("changes")
    if not isinstance(entries, dict) or not entries:
        raise ArenaError(f"{path}: changes: Expected at least one entry, each under [changes.NAME].")
    for name, entry in entries.items():
        _convert(entry, Change, f"{path}: changes.{one_line(name)}")
    pack: Pack = _convert(document, Pack, f"{path}: top level")
    return pack


def _convert(document: object, kind: type[Struct], where: str) -> Any:
    try:
        return msgspec.convert(document, kind)
    except msgspec.ValidationError as error:
        reason, _, key = str(error).partition(" - at `$")
        if reason.startswith("Invalid enum value"):
            options = Family if key.startswith(".family") else Kind
            reason += f". Choose from: {', '.join(get_args(options))}"
        raise ArenaError(f"{where}{one_line(key.removesuffix('`'))}: {one_line(reason, 600)}.") from None


def pack_problems(pack: Pack) -> Iterator[tuple[str, str]]:
    """Each mistake in a pack, as the key that it is at and what is wrong there."""
    for name, change in pack.changes.items():
        for key, reason in _change_problems(change):
            yield f"changes.{one_line(name)}.{key}", reason


def _change_problems(change: Change) -> Iterator[tuple[str, str]]:
    if change.other_sql is not None and change.other is None:
        yield "other_sql", "It needs `other`: the kinds of column that the second one may be."
    for name in change.parameters:
        if name in GIVEN_PARAMETERS or not _PARAMETER_NAME.fullmatch(name):
            yield "parameters", f"{quoted(name)} is taken, or is not a plain name."
        if any(isinstance(each, float) and not math.isfinite(each) for each in change.parameters[name]):
            yield "parameters", f"Expected finite numbers for {quoted(name)}."
    columns: dict[str, list[Cell]] = {"value": [None, None], "position": [1, 2], "entered": [None, None]}
    if change.other is not None:
        columns["other"] = [None, None]
    parameters = GIVEN_PARAMETERS | {name: options[0] for name, options in change.parameters.items()}
    for key, expression in (("sql", change.sql), ("undo", change.undo), ("other_sql", change.other_sql)):
        try:
            if expression is not None:
                evaluate(expression, columns, parameters)
        except ArenaError as error:
            yield key, error.message
