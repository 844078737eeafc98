"""Rules for a column whose truth nobody knows: what nearly all of its values do.

Agents act on these rules, so each errs toward silence: a rare value is wrong only if something shows it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from msgspec.structs import replace
from rapidfuzz.distance import OSA

from arena.drops.importing.rules_from_truth import (
    CASES,
    TYPES,
    are_categories,
    breakers,
    pattern_of,
    shape_of,
    texts_in,
)
from arena.drops.tasks.spec import Sheet
from arena.table.files.grid import counted, quoted
from arena.table.values.mojibake import repair_encoding
from arena.table.values.text import trim
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell

_MAJORITY = 0.8
_NEARLY_ALL = 0.95
_RARER = 5
_LETTERS_A_SLIP = 5
_MOST_SPELLINGS = 300
_BARE_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")


def majority_rule(name: str, cells: Sequence[Cell]) -> ColumnRule:
    counts = texts_in(cells)
    rule = ColumnRule(name=name, required=counts.total() >= _NEARLY_ALL * len(cells) > 0)
    if not counts:
        return rule
    if kind := next((fields for fields in TYPES if _is_of_type(fields, counts)), None):
        return replace(rule, **kind)
    rule = replace(rule, trimmed=_share({"trimmed": True}, counts) >= _MAJORITY)
    if len(counts) <= _MOST_SPELLINGS and are_categories(usual := _usual_spellings(counts), set(counts)):
        return replace(rule, allowed=tuple(sorted(usual)))
    return replace(rule, case=_case(counts), pattern=_pattern(counts))


def signs_of_dirt(sheet: Sheet) -> Iterator[str]:
    """What suggests that a table is not clean, in words."""
    for name, cells in sheet.by_column().items():
        counts = texts_in(cells)
        odd = breakers(replace(majority_rule(name, cells), required=False), counts)
        odd += [text for text in counts if text not in odd and repair_encoding(text) != text]
        if odd:
            rows = counted(sum(counts[text] for text in odd), "cell")
            yield f"{name} has {rows} unlike the rest, such as {quoted(odd[0])}"
    if repeats := len(sheet.rows) - len(set(map(tuple, sheet.rows))):
        yield f"it has {counted(repeats, 'repeated row')}"


def _share(fields: dict[str, Any], counts: Counter[str]) -> float:
    broken = breakers(ColumnRule(name="column", **fields), counts)
    return 1 - sum(counts[text] for text in broken) / counts.total()


def _is_of_type(fields: dict[str, Any], counts: Counter[str]) -> bool:
    """`007` and `12.50` are written as they are meant, so their column gets no type to respell them."""
    broken = breakers(ColumnRule(name="column", **fields), counts)
    if fields.get("type") in ("integer", "number") and breakers(
        ColumnRule(name="column", **fields), filter(_BARE_NUMBER.fullmatch, map(trim, broken))
    ):
        return False
    return _share(fields, counts) >= _MAJORITY


def _usual_spellings(counts: Counter[str]) -> Counter[str]:
    return Counter(
        {
            text: rows
            for text, rows in counts.items()
            if not any(_is_variant(text, rows, other, counts[other]) for other in counts)
        }
    )


def _is_variant(text: str, rows: int, usual: str, usual_rows: int) -> bool:
    """The commoner value written in another way; or a far commoner one, but for a slip within a word."""
    one, other = _folded(text), _folded(usual)
    if one == other:
        return rows < usual_rows
    if rows * _RARER > usual_rows or OSA.distance(one, other) > 1:
        return False
    words = set(one.split()) ^ set(other.split())
    return all(len(word) >= _LETTERS_A_SLIP and word.isalpha() for word in words)


@lru_cache(_MOST_SPELLINGS)
def _folded(text: str) -> str:
    return normalize("NFKC", trim(repair_encoding(text))).casefold().removesuffix(".")


def _case(counts: Counter[str]) -> Any:
    worded = Counter({text: rows for text, rows in counts.items() if text.lower() != text.upper()})
    return next((each["case"] for each in CASES if worded and _share(each, worded) >= _NEARLY_ALL), None)


def _pattern(counts: Counter[str]) -> str | None:
    """The one shape of nearly every value, if it is that of a code: one with digits."""
    shapes: Counter[str] = Counter()
    for text, rows in counts.items():
        shapes[shape_of(text)] += rows
    usual, rows = shapes.most_common(1)[0]
    if "[0-9]" not in usual or rows < _NEARLY_ALL * counts.total():
        return None
    return pattern_of(Counter({text: n for text, n in counts.items() if shape_of(text) == usual}))
