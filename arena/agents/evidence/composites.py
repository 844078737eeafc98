"""Columns that are put together from others, as a full name or an address is from its parts."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import OSA

from arena.agents import guesses
from arena.agents.evidence.fields import ENOUGH_ROWS, Field, count, explained
from arena.agents.evidence.proposals import Context, Proposal, surest
from arena.table.column import Mask

Spelling = Callable[[str], str]
# Fixed text, and between it a column with the way that its value is written.
Template = tuple[str | tuple[Field, Spelling], ...]

_SAMPLE = 200
_SHORTEST_PART = 2
_LEAST_FOLLOWING = 0.4
# A value that more rows than a row and its duplicate hold is no slip.
_MOST_ALIKE = 2
_COMMONER = 5
_SURE = 0.95


def broken_composites(context: Context) -> list[Proposal]:
    """Cells that are lost but for their parts, and typos that set a value at odds with its parts."""
    proposals: list[Proposal] = []
    for field in context.fields:
        if template := _usual_template(field, context.others(field)):
            proposals += _repairs(field, template, context)
    return surest(proposals)


def _repairs(field: Field, template: Template, context: Context) -> Iterator[Proposal]:
    parts = [piece[0] for piece in template if not isinstance(piece, str)]
    whole: Mask = np.all([part.known for part in parts], axis=0)
    texts = {row: _filled(template, row) for row in np.flatnonzero(whole).tolist()}
    following = sum(field.text_at(row) == text for row, text in texts.items())
    names = " and ".join(part.name for part in parts)
    evidence = f"{field.name} is made of {names} in {following} of {len(texts)} rows"
    for row in np.flatnonzero(whole & field.is_lost).tolist():
        yield Proposal(field.name, (row,), texts[row], evidence, _SURE)
    slips = np.zeros_like(whole)
    slips[[row for row, text in texts.items() if _is_one_slip(field.text_at(row), text)]] = True
    slips &= field.known & (field.counts[field.held] <= _MOST_ALIKE)
    slips &= ~explained(slips, whole, context.others(field))
    confidence = _SURE * context.typo_recurrence(count(slips))
    for row in np.flatnonzero(slips).tolist():
        if blamed := _blamed(field, template, row):
            yield Proposal(blamed[0].name, (row,), blamed[1], evidence, confidence)


def _is_one_slip(text: str, right: str) -> bool:
    """Another digit is another value, and a letter such as ø has several spellings in plain letters."""
    if OSA.distance(text, right, score_cutoff=1) != 1 or text.isascii() != right.isascii():
        return False
    return guesses.without_digits(text) != guesses.without_digits(right)


def _blamed(field: Field, template: Template, row: int) -> tuple[Field, str] | None:
    """The column that has the typo, and its right text: other rows show which spelling of a part is true."""
    text = field.text_at(row)
    for at, piece in enumerate(template):
        before, after = _filled(template[:at], row), _filled(template[at + 1 :], row)
        if isinstance(piece, str) or not (text.startswith(before) and text.endswith(after)):
            continue
        part, spell = piece
        implied = text[len(before) : len(text) - len(after)]
        rows, implied_rows = int(part.counts[part.held[row]]), part.text_counts[implied]
        if spell is str and implied_rows >= _COMMONER * rows:
            return part, implied
        if rows < max(2, _COMMONER * implied_rows):
            return None
    return field, _filled(template, row)


@lru_cache(maxsize=10_000)
def _slug(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.lower())
    return "".join(each for each in letters if each not in " '’" and not unicodedata.combining(each))


def _usual_template(field: Field, others: Sequence[Field]) -> Template | None:
    """The template of two or more parts that most of the rows follow, if they have one."""
    rows = np.flatnonzero(field.known).tolist()
    rows = rows[:: 1 + len(rows) // _SAMPLE]
    if count(field.counts > 0) < ENOUGH_ROWS:
        return None
    templates = Counter(_template(field.text_at(row), others, row) for row in rows)
    for template, following in templates.most_common(2):
        has_parts = sum(not isinstance(piece, str) for piece in template) > 1
        if has_parts and following >= _LEAST_FOLLOWING * len(rows):
            return template
    return None


def _template(text: str, others: Sequence[Field], row: int) -> Template:
    """The text with the longest of the row's other values cut out first."""
    parts: list[tuple[str, Field, Spelling]] = []
    for other in others:
        for spell in (str, _slug):
            written = spell(other.text_at(row))
            if other.known[row] and _SHORTEST_PART <= len(written) < len(text) and written in text:
                parts.append((written, other, spell))
    pieces: list[str | tuple[Field, Spelling]] = [text]
    for written, other, spelling in sorted(parts, key=lambda part: -len(part[0])):
        for place, piece in enumerate(pieces):
            if isinstance(piece, str) and written in piece:
                before, _, after = piece.partition(written)
                pieces[place : place + 1] = before, (other, spelling), after
                break
    return tuple(pieces)


def _filled(template: Template, row: int) -> str:
    return "".join(piece if isinstance(piece, str) else piece[1](piece[0].text_at(row)) for piece in template)
