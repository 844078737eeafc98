"""A recipe: the operations that cleaned a table, kept so that they can clean the next one."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.table.files.grid import counted, listed, quoted
from arena.table.files.limits import NO_LIMITS, Limits, read_json_within
from arena.table.operations.target import columns_named
from arena.wire import operations as op
from arena.wire.brief import ColumnRule, Locale
from arena.wire.errors import ArenaError

FORMAT = 1

Step = op.Edit | op.ApplyFormula


class Recipe(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`made_on` is the digest of the table it came from. Operations consult `columns` and `locale`."""

    format: int
    made_on: str
    locale: Locale = Locale()
    columns: tuple[ColumnRule, ...]
    steps: tuple[Step, ...]


class _Versioned(Struct):
    format: int


def read_recipe(path: Path, limits: Limits = NO_LIMITS) -> Recipe:
    try:
        text = read_json_within(path, limits).decode("utf-8-sig")
        if (format := msgspec.json.decode(text, type=_Versioned).format) != FORMAT:
            raise ArenaError(f"{path}: this recipe has format {format}, and this release reads {FORMAT}.")
        return msgspec.json.decode(text, type=Recipe)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ArenaError(f"{path}: not a recipe: {error}.") from None


def recipe_bytes(recipe: Recipe) -> bytes:
    """One column or step a line, so that one is easy to delete, and to see in a diff."""
    fields = [
        b'"%b": %b'
        % (key.encode(), _lines(value) if isinstance(value, tuple) else msgspec.json.encode(value))
        for key, value in msgspec.structs.asdict(recipe).items()
    ]
    return b"{\n%b\n}\n" % b",\n".join(fields)


def is_tied_to_rows(step: Step) -> bool:
    return isinstance(step, op.SetCells | op.DropRows)


def objection(step: Step, missing: Sequence[str], *, same_table: bool) -> str | None:
    """Why a step must not run on a table that lacks the recipe's `missing` columns, if it must not."""
    if is_tied_to_rows(step) and not same_table:
        return "it is tied to rows of the file that the recipe was made on"
    whole_rows = isinstance(step, op.RemoveDuplicates | op.DropMissing) and step.columns is None
    if lacking := [quoted(name) for name in missing if whole_rows or name in columns_named(step)]:
        return f"this file has no column {listed(lacking)}"
    return None


def in_words(step: Step) -> str:
    """As in "set_cells, 3 cells of city"."""
    size = ""
    if isinstance(step, op.SetCells):
        size = f"{counted(len(step.cells), 'cell')} of "
    elif isinstance(step, op.DropRows):
        size = counted(len(step.rows), "row")
    return ", ".join(filter(None, [str(step.__struct_config__.tag), size + listed(columns_named(step))]))


def _lines(items: Sequence[object]) -> bytes:
    return b"[\n%b\n]" % b",\n".join(b"  " + msgspec.json.encode(item) for item in items)
