"""From the text that a program left in a column to its cells.

A CSV file has no types, and a library that guesses them respells cells that nobody meant to change. So each
text is read beside the cell that was written there.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

from arena.checks.cells import validity_of, written_value
from arena.checks.equality import normal_form
from arena.table.patterns import mismatch
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell, as_text, is_number

_NUMERIC = {"integer": ColumnRule(name="_", type="integer"), "number": ColumnRule(name="_", type="number")}
_LINE_END = re.compile(r"\r+\n?")
_BOOLEANS = {"true": True, "false": False}
# What pandas reads as a null, unless it is told not to.
_NULL_WORDS = frozenset(
    {"NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "NULL", "null", "None", "NaN", "-NaN", "nan"}
    | {"-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
)
# A float that is read and written again may differ in the last of so many digits.
_FLOAT_DIGITS = 15
_FLOAT_NOISE = 1e-12


def read_column(rule: ColumnRule, old: Sequence[Cell], texts: Sequence[str], compare: str) -> list[Cell]:
    """The cells that `texts` stand for, where `old` are those that were written in the same rows.

    `compare` is the brief's. A text that does not fit its column's type stays text.
    """
    kind = rule.type or _commonest_type(old)
    holds_numbers = kind in _NUMERIC and compare != "text"
    written = list(map(as_text, old))
    texts = _with_null_words_restored(rule, written, texts, compare)
    if not holds_numbers:
        texts = _with_spellings_restored(rule, written, texts)
    cells: list[Cell] = []
    for cell, before, text in zip(old, written, texts, strict=True):
        if _is_same_text(before, text) or (holds_numbers and _is_respelling(before, text)):
            cells.append(_retyped(cell, rule) if compare == "typed" else cell)
        elif compare != "text" or (kind == "integer" and text.endswith(".0")):
            cells.append(_parsed(text, kind))
        else:
            cells.append(text or None)
    return cells


def _is_same_text(before: str, text: str) -> bool:
    """Converting a file's line endings converts those inside its cells too."""
    return text == before or _LINE_END.sub("\n", text) == _LINE_END.sub("\n", before)


def _commonest_type(cells: Sequence[Cell]) -> str:
    """For a column whose type the brief does not give."""
    names = {bool: "boolean", int: "number", float: "number", str: "text"}
    counts = Counter(names[type(cell)] for cell in cells if cell is not None)
    return max(counts, key=counts.__getitem__, default="text")


def _retyped(cell: Cell, rule: ColumnRule) -> Cell:
    """Where types are graded, an unchanged cell takes the brief's: a file cannot show that it lacks it."""
    if rule.type is None or cell in (None, "") or (rule.type == "number" and is_number(cell)):
        return cell
    return _parsed(as_text(cell), rule.type)


def _parsed(text: str, kind: str) -> Cell:
    if kind == "boolean":
        return _BOOLEANS.get(text.lower(), text or None)
    return normal_form(text, _NUMERIC[kind]) if kind in _NUMERIC else text or None


def _with_null_words_restored(
    rule: ColumnRule, written: list[str], texts: Sequence[str], compare: str
) -> Sequence[str]:
    """If every word like `NA` was emptied, bring back those that may be true values by the brief."""
    if any(text for before, text in zip(written, texts, strict=True) if before in _NULL_WORDS):
        return texts
    values = {word for word in _NULL_WORDS.intersection(written) if _may_be_true(word, rule, compare)}
    return [before if before in values else text for before, text in zip(written, texts, strict=True)]


def _may_be_true(word: str, rule: ColumnRule, compare: str) -> bool:
    if rule.allowed is not None:
        return word in rule.allowed
    if rule.pattern is not None:
        return not mismatch(rule.pattern)(word)
    # A required cell is never truly null. In a user's own text, `required` may be only what most rows do.
    return rule.required and compare != "text" and validity_of(rule)(word)


def _with_spellings_restored(rule: ColumnRule, written: list[str], texts: Sequence[str]) -> Sequence[str]:
    """Take back `007` as `7` and `5` as `5.0` where a library did it, unless that mends the cell."""
    if not _was_retyped(written, texts):
        return texts
    is_valid = validity_of(rule)
    restored = []
    for before, text in zip(written, texts, strict=True):
        respelled = text != before and _is_respelling(before, text)
        if respelled and is_valid(written_value(before, rule)) >= is_valid(written_value(text, rule)):
            text = before
        restored.append(text)
    return restored


def _was_retyped(written: list[str], texts: Sequence[str]) -> bool:
    """A library retypes a column only if all of it has one type, and then it spares no cell."""
    values = {before.strip() for before in written} - _NULL_WORDS - {""}
    are_numbers = all(is_number(_parsed(value, "number")) for value in values)
    if not are_numbers and not all(value.lower() in _BOOLEANS for value in values):
        return False
    return all(_is_respelling(text, text) for text in values.intersection(texts))


def _is_respelling(before: str, text: str) -> bool:
    """Whether reading `before` as a number or a boolean, and writing it again, can give `text`."""
    if before.lower() in _BOOLEANS:
        return text == before.capitalize()
    old, new = _parsed(before, "number"), _parsed(text, "number")
    if not is_number(old) or not is_number(new) or text != repr(new):
        return False
    if isinstance(new, int):
        return isinstance(old, int) and old == new
    return math.isclose(old, new, rel_tol=_FLOAT_NOISE if len(text) > _FLOAT_DIGITS else 0)
