"""The review: one HTML page that needs no other file, and that saves its reader's decisions as a recipe."""

import base64
import hashlib
import html
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from string import Template

import msgspec
from msgspec import Struct

from arena.cleaning.changes import Change
from arena.cleaning.recipes import Decision, Step, Verdict, columns_of, header_bytes
from arena.cleaning.results import Cleaned

_MARK = b'<meta name="generator" content="arena clean">'
# A group lists this many of its changes. The others follow the verdict on the group.
_MOST_LISTED = 10_000


class _Item(Struct, array_like=True):
    """A change. `cells` are its edits or, if it drops the row, the row's cells. `row` counts from 1."""

    row: int
    drops_row: bool
    cells: list[tuple[str, str | None, str | None]]
    evidence: str
    confidence: float | None
    verdict: Verdict | None
    inherited: Verdict | None


class _Group(Struct):
    """What one step is sure of, or what it suggests. `kind` names the step's field that has `verdict`."""

    step: int
    kind: str
    reason: str
    columns: list[str]
    verdict: Verdict | None
    count: int
    items: list[_Item]


class _Step(Struct):
    """`json` is the step without its verdicts. The page never parses it, so no number loses a digit."""

    json: str
    changes: Verdict
    suggestions: Verdict | None
    decisions: list[Decision]


class _Review(Struct):
    file: str
    recipe_name: str
    header: str
    notes: list[str]
    steps: list[_Step]
    groups: list[_Group]


def review_bytes(cleaned: Cleaned, name: str, recipe_name: str) -> bytes:
    """The page for a cleaning of the file called `name`. It offers its recipe as `recipe_name`."""
    review = _Review(
        file=cleaned.file,
        recipe_name=recipe_name,
        header=header_bytes(cleaned.recipe).decode(),
        notes=cleaned.notes,
        steps=[_step(step) for step in cleaned.recipe.steps],
        groups=list(_groups(cleaned)),
    )
    page, script, style = (
        files(__package__).joinpath(f"review.{suffix}").read_text("utf-8") for suffix in ("html", "js", "css")
    )
    return (
        Template(page)
        .substitute(
            name=html.escape(name),
            recipe_name=html.escape(recipe_name),
            data=msgspec.json.encode(review).decode().replace("<", r"\u003c"),
            script=script,
            script_hash=_hash(script),
            style=style,
            style_hash=_hash(style),
        )
        .encode()
    )


def is_review(path: Path) -> bool:
    """Whether a file is a page that `review_bytes` made. It holds nobody's work, so it may be replaced."""
    try:
        with path.open("rb") as file:
            return _MARK in file.read(200)
    except OSError:
        return False


def _step(step: Step) -> _Step:
    bare = msgspec.structs.replace(step, changes="accept", suggestions=None, decisions=())
    return _Step(msgspec.json.encode(bare).decode(), step.changes, step.suggestions, list(step.decisions))


def _groups(cleaned: Cleaned) -> Iterator[_Group]:
    for number, step in enumerate(cleaned.recipe.steps):
        kinds: tuple[tuple[str, bool, Verdict | None], ...] = (
            ("suggestions", False, step.suggestions),
            ("changes", True, step.changes),
        )
        for kind, is_safe, verdict in kinds:
            changes = [change for change in cleaned.by_step[number] if change.is_safe == is_safe]
            if changes:
                edited = dict.fromkeys(edit.column for change in changes for edit in change.edits)
                items = [_item(cleaned, number, change) for change in changes[:_MOST_LISTED]]
                columns = list(edited) or columns_of(step)
                yield _Group(number, kind, changes[0].reason, columns, verdict, len(changes), items)


def _item(cleaned: Cleaned, step: int, change: Change) -> _Item:
    cells = [(edit.column, edit.before, edit.after) for edit in change.edits]
    if change.drops_row:
        row = zip(cleaned.columns, cleaned.grid.rows[change.row], strict=True)
        cells = [(column, cell, None) for column, cell in row]
    verdicts = cleaned.verdicts[step]
    return _Item(
        row=change.row + 1,
        drops_row=change.drops_row,
        cells=cells,
        evidence=change.evidence,
        confidence=change.confidence,
        verdict=verdicts.of(change),
        inherited=verdicts.inherited(change),
    )


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
