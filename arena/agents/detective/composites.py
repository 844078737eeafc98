"""Columns that are put together from others, as a full name or an address is from its parts."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import OSA

from arena.agents import guesses
from arena.agents.detective.evidence import (
    ENOUGH_ROWS,
    RECURRING,
    Field,
    count,
    explained,
    fields_of,
    set_cells,
)
from arena.agents.rules.planner import Rehearsal
from arena.wire.brief import TableBrief

Spelling = Callable[[str], str]
# Fixed text, and between it the place of a column with the way that its value is written.
Template = tuple[str | tuple[int, Spelling], ...]

_SAMPLE = 200
_SHORTEST_PART = 2
# A value that more rows than a row and its duplicate hold is no slip.
_MOST_ALIKE = 2


@lru_cache(maxsize=10_000)
def _slug(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.lower())
    return "".join(each for each in letters if each not in " '’" and not unicodedata.combining(each))


def recompose(rehearsal: Rehearsal, table: TableBrief) -> None:
    fields = fields_of(rehearsal, table)
    for field in fields:
        template = _usual_template(field, fields)
        if template is None:
            continue
        parts = [fields[piece[0]] for piece in template if not isinstance(piece, str)]
        whole = np.all([part.known for part in parts], axis=0)
        texts = {row: _filled(template, fields, row) for row in np.flatnonzero(whole).tolist()}
        held = [field.texts[place] for place in field.held.tolist()]
        # The slip may as well be in a part, unless other rows have that part too.
        attested = np.all([part.counts[part.held] > 1 for part in parts], axis=0)
        slips = np.zeros_like(whole)
        slips[[row for row, text in texts.items() if _is_one_slip(held[row], text)]] = True
        slips &= field.known & attested & (field.counts[field.held] <= _MOST_ALIKE)
        slips &= ~explained(slips, whole, (each for each in fields if each is not field))
        rows = np.flatnonzero((whole & field.is_lost) | (slips & (count(slips) >= RECURRING))).tolist()
        set_cells(rehearsal, table.name, [(row, field.name, texts[row]) for row in rows])


def _is_one_slip(text: str, right: str) -> bool:
    """Another digit is another value, and a letter such as ø has several spellings in plain letters."""
    is_comparable = text.isascii() == right.isascii() and guesses.without_digits(
        text
    ) != guesses.without_digits(right)
    return is_comparable and OSA.distance(text, right, score_cutoff=1) == 1


def _usual_template(field: Field, fields: Sequence[Field]) -> Template | None:
    """The template of two or more parts that half of the rows follow, if they have one."""
    rows = np.flatnonzero(field.known)[:_SAMPLE].tolist()
    if not rows or count(field.counts > 0) < ENOUGH_ROWS:
        return None
    [(template, following)] = Counter(_template(field, fields, row) for row in rows).most_common(1)
    has_parts = sum(not isinstance(piece, str) for piece in template) > 1
    return template if has_parts and 2 * following >= len(rows) else None


def _template(field: Field, fields: Sequence[Field], row: int) -> Template:
    """The row's value with the longest of its other values cut out first."""
    text = field.texts[field.held[row]]
    parts = [
        (written, (at, spell))
        for at, other in enumerate(fields)
        for spell in (str, _slug)
        if other.known[row]
        and _SHORTEST_PART <= len(written := spell(other.texts[other.held[row]])) < len(text)
        and written in text
    ]
    pieces: list[str | tuple[int, Spelling]] = [text]
    for written, (at, spell) in sorted(parts, key=lambda part: -len(part[0])):
        for place, piece in enumerate(pieces):
            if isinstance(piece, str) and written in piece:
                before, _, after = piece.partition(written)
                pieces[place : place + 1] = before, (at, spell), after
                break
    return tuple(pieces)


def _filled(template: Template, fields: Sequence[Field], row: int) -> str:
    return "".join(
        piece if isinstance(piece, str) else piece[1](fields[piece[0]].texts[fields[piece[0]].held[row]])
        for piece in template
    )
