"""Rules for a real column, inferred from its truth.

The rules go into the brief, so they must not hand out answers: they describe a column's form, and name a
value only if it is one of a few categories that the dirty table shows as well.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from arena.checks.cells import cell_rules
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell, as_text

_MOST_CATEGORIES = 30
_LEAST_ROWS_A_CATEGORY = 10
_MOST_SHAPES = 3
_LEAST_ROWS_A_SHAPE = 10
# Longer text is prose: neither a category nor a code.
_LONGEST_LABEL = 100
_LONGEST_PATTERN = 200

TYPES = ({"type": "integer"}, {"type": "number"}, {"type": "date"}, {"type": "boolean"}, {"format": "email"})
CASES = ({"case": "lowercase"}, {"case": "uppercase"}, {"case": "name"}, {"case": "title_case"})
# Of each group, the first that the whole truth keeps is taken.
_CANDIDATES: tuple[tuple[dict[str, Any], ...], ...] = (
    ({"required": True},),
    TYPES,
    ({"trimmed": True},),
    CASES,
)
_RUNS = re.compile(r"([0-9]+)|([a-z]+)|([A-Z]+)|([^\W\d_a-zA-Z]+)|(.)", re.DOTALL)


def infer_rule(name: str, truth: Sequence[Cell], dirty: Sequence[Cell]) -> ColumnRule:
    counts = texts_in(truth)
    if not counts:
        return ColumnRule(name=name)
    values = set(map(as_text, truth))
    found: dict[str, Any] = {}
    for group in _CANDIDATES:
        found |= next((fields for fields in group if _holds(ColumnRule(name=name, **fields), values)), {})
    if "type" in found or not any(value.lower() != value.upper() for value in counts):
        found.pop("case", None)
    if "type" in found:
        found.pop("trimmed", None)
    elif are_categories(counts, set(map(as_text, dirty))):
        found["allowed"] = tuple(sorted(counts))
    elif "format" not in found:
        found["pattern"] = pattern_of(counts)
    return ColumnRule(name=name, **found)


def texts_in(cells: Iterable[Cell]) -> Counter[str]:
    return Counter(filter(None, map(as_text, cells)))


def breakers(rule: ColumnRule, values: Iterable[str]) -> list[str]:
    return list(_breakers(rule, values))


def _breakers(rule: ColumnRule, values: Iterable[str]) -> Iterator[str]:
    tests = [breaks for _, _, breaks in cell_rules(rule, as_written=True)]
    return (value for value in values if any(breaks(value) for breaks in tests))


def _holds(rule: ColumnRule, values: set[str]) -> bool:
    return next(_breakers(rule, values), None) is None


def are_categories(counts: Counter[str], shown: set[str]) -> bool:
    few = len(counts) <= min(_MOST_CATEGORIES, counts.total() // _LEAST_ROWS_A_CATEGORY)
    return few and shown.issuperset(counts) and max(map(len, counts)) <= _LONGEST_LABEL


def pattern_of(counts: Counter[str]) -> str | None:
    """A pattern for a column of codes, whose values come in very few shapes."""
    shapes = sorted(set(map(shape_of, counts)))
    if len(shapes) > min(_MOST_SHAPES, counts.total() // _LEAST_ROWS_A_SHAPE):
        return None
    pattern = "|".join(shapes)
    fits = len(pattern) <= _LONGEST_PATTERN and _holds(ColumnRule(name="code", pattern=pattern), set(counts))
    return pattern if fits else None


def shape_of(value: str) -> str:
    classes = {1: "[0-9]+", 2: "[a-z]+", 3: "[A-Z]+", 4: r"\pL+"}
    return "".join(classes.get(run.lastindex or 0) or _literal(run[0]) for run in _RUNS.finditer(value))


def _literal(char: str) -> str:
    return re.escape(char) if char.isascii() and char.isprintable() and char != " " else char
