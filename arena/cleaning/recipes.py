"""A recipe: the steps that cleaned a table, with its owner's decisions, kept to clean the next one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from arena.agents.evidence import Memory
from arena.table.files.grid import counted, listed, quoted
from arena.table.files.limits import NO_LIMITS, Limits, read_json_within
from arena.table.operations.target import columns_named
from arena.wire import operations as op
from arena.wire.brief import ColumnRule, Locale
from arena.wire.errors import ArenaError

FORMAT = 2

Operation = op.Edit | op.ApplyFormula
Verdict = Literal["accept", "reject"]
Confidence = Annotated[float, Meta(ge=0, le=1)]


class _Part(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Rule(_Part, frozen=True, kw_only=True, tag_field="op", tag="rule"):
    """A stage of the detective, on one column or on the whole table. It looks at each table afresh."""

    name: str
    column: str | None = None
    memory: Memory = Memory()


class Decision(_Part, frozen=True, kw_only=True):
    """A verdict on one change: by its `row` in the `file` that was reviewed, and by its values in others."""

    verdict: Verdict
    file: str
    row: int
    column: str | None = None
    before: str | None = None
    after: str | None = None


class Step(_Part, frozen=True, kw_only=True):
    """`changes` and `suggestions` are the verdicts on all that the step is sure of, and on all the rest.

    A rule gives its own reason, evidence and confidence. An operation has those that its agent gave.
    """

    do: Operation | Rule
    reason: str = ""
    evidence: str = ""
    confidence: Confidence | None = None
    changes: Verdict = "accept"
    suggestions: Verdict | None = None
    decisions: tuple[Decision, ...] = ()


class _Header(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int
    made_on: str
    locale: Locale = Locale()
    columns: tuple[ColumnRule, ...]


class Recipe(_Header, frozen=True, kw_only=True):
    """`made_on` is the digest of the table it came from. Steps consult `columns` and `locale`."""

    steps: tuple[Step, ...]


class _FirstRecipe(_Header, frozen=True, kw_only=True):
    """Format 1, whose steps are bare operations that run without asking."""

    steps: tuple[Operation, ...]

    def upgraded(self) -> Recipe:
        steps = tuple(Step(do=operation, suggestions="accept") for operation in self.steps)
        return Recipe(
            format=FORMAT, made_on=self.made_on, locale=self.locale, columns=self.columns, steps=steps
        )


class _Versioned(Struct):
    format: int


def read_recipe(path: Path, limits: Limits = NO_LIMITS) -> Recipe:
    """The recipe in a file of this format or an earlier one. Raises `ArenaError` for any other file."""
    try:
        text = read_json_within(path, limits).decode("utf-8-sig")
        format = msgspec.json.decode(text, type=_Versioned).format
        if format == 1:
            return msgspec.json.decode(text, type=_FirstRecipe).upgraded()
        if format != FORMAT:
            raise ArenaError(
                f"{path}: this recipe has format {format}, and this release reads 1 and {FORMAT}."
            )
        return msgspec.json.decode(text, type=Recipe)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ArenaError(f"{path}: not a recipe: {error}.") from None


def recipe_bytes(recipe: Recipe) -> bytes:
    """One column or step a line, so that one is easy to delete, and to see in a diff."""
    return b'{\n%b,\n"steps": %b\n}\n' % (header_bytes(recipe), _lines(recipe.steps))


def header_bytes(recipe: Recipe) -> bytes:
    """The JSON members that come before `steps`."""
    encode = msgspec.json.encode
    members = (recipe.format, encode(recipe.made_on), encode(recipe.locale), _lines(recipe.columns))
    return b'"format": %d,\n"made_on": %b,\n"locale": %b,\n"columns": %b' % members


def is_tied_to_rows(step: Step) -> bool:
    return isinstance(step.do, op.SetCells | op.DropRows)


def columns_of(step: Step) -> list[str]:
    if not isinstance(step.do, Rule):
        return columns_named(step.do)
    return [] if step.do.column is None else [step.do.column]


def objection(step: Step, missing: Sequence[str], *, same_table: bool) -> str | None:
    """Why a step must not run on a table that lacks the recipe's `missing` columns, if it must not."""
    if is_tied_to_rows(step) and not same_table:
        return "it is tied to rows of the file that the recipe was made on"
    whole_rows = isinstance(step.do, op.RemoveDuplicates | op.DropMissing) and step.do.columns is None
    if lacking := [quoted(name) for name in missing if whole_rows or name in columns_of(step)]:
        return f"this file has no column {listed(lacking)}"
    return None


def in_words(step: Step) -> str:
    """As in "set_cells, 3 cells of city"."""
    do, size = step.do, ""
    if isinstance(do, op.SetCells):
        size = f"{counted(len(do.cells), 'cell')} of "
    elif isinstance(do, op.DropRows):
        size = counted(len(do.rows), "row")
    name = do.name if isinstance(do, Rule) else str(do.__struct_config__.tag)
    return ", ".join(filter(None, [name, size + listed(columns_of(step))]))


def _lines(items: Sequence[object]) -> bytes:
    return b"[\n%b\n]" % b",\n".join(b"  " + msgspec.json.encode(item) for item in items)
