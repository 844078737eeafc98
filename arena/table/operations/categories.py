"""Bringing the spellings of one value together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from unicodedata import normalize

from arena.table.memo import for_short_texts
from arena.table.operations.target import Change, Target
from arena.table.values import text
from arena.wire import operations as op
from arena.wire.cells import Cell

# Between two digits, or at either end, such a mark has a meaning: `1-2`, `A-`.
_SEPARATOR = re.compile(r"(?<=[^\W\d_])[ _-]+(?=[^\W_])|(?<=\d)[ _-]+(?=[^\W\d_])")


def normalize_category(target: Target, operation: op.NormalizeCategory) -> Change:
    rule = target.rule(operation.column)
    listed = {value: value for value in rule.allowed or () if isinstance(value, str)} | (rule.aliases or {})
    meanings = _unambiguous(listed.items())
    tidy = text.CASES[rule.case] if rule.case else str
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for value, count in target.table.tally(operation.column):
        if isinstance(value, str) and not listed:
            spellings[_key(value)][tidy(text.trim(value))] += count
    meanings |= {key: _commonest(votes) for key, votes in spellings.items()}

    def meant(cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        return listed[cell] if cell in listed else meanings.get(_key(cell))

    return target.rewrite(operation.column, meant)


def _commonest(votes: Counter[str]) -> str:
    """Spellings that differ only in how an accent is stored count as one, and the composed one wins."""
    composed: Counter[str] = Counter()
    for spelling, count in votes.items():
        composed[normalize("NFC", spelling)] += count
    return min(votes, key=lambda each: (-composed[normalize("NFC", each)], each not in composed, each))


def _unambiguous(spellings: Iterable[tuple[str, Cell]]) -> dict[str, Cell]:
    meanings: dict[str, set[Cell]] = defaultdict(set)
    for spelling, meaning in spellings:
        meanings[_key(spelling)].add(meaning)
    return {key: found.pop() for key, found in meanings.items() if len(found) == 1}


@for_short_texts
def _key(spelling: str) -> str:
    return _SEPARATOR.sub("", normalize("NFC", normalize("NFD", text.trim(spelling)).casefold()))
