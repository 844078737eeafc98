"""Mending rare spellings toward frequent ones, in columns that show themselves to be misspelt.

Nearness alone proves nothing, as `Marie` is near `Maria`. The column must agree: near misses recur, they
are most of its rare values, and its frequent values are not near one another.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from arena.agents import guesses
from arena.agents.detective.evidence import RECURRING, Field, explained, fields_of
from arena.agents.rules.columns import map_values
from arena.agents.rules.planner import Rehearsal
from arena.table.values.mojibake import repair_encoding
from arena.wire.brief import TableBrief

_RARER = 5
_LETTERS_AN_EDIT = 4
_MOST_CROWDED = 0.2
_LEAST_VARIANTS = 0.02
# A larger vocabulary is an open one, and comparing all its pairs would take minutes.
_MOST_COMPARISONS = 5_000_000
_DIGITS = re.compile(r"\d+")
_SLOT = "\0"


def repair_encodings(rehearsal: Rehearsal, table: TableBrief) -> None:
    for rule in table.columns:
        texts = (value for value, _ in rehearsal.tables[table.name].tally(rule.name) if type(value) is str)
        map_values(rehearsal, table.name, rule.name, [(text, repair_encoding(text)) for text in texts])


def respell(rehearsal: Rehearsal, table: TableBrief) -> None:
    fields = fields_of(rehearsal, table)
    for field in fields:
        if field.rule.allowed is None:
            counts = _counts(field)
            mended = _around_numbers(counts) | _near_misses(counts) | _variants(counts)
            odd = np.isin(field.codes, [field.places[text] for text in mended])
            true = odd & explained(odd, field.known, (other for other in fields if other is not field))
            for code in np.unique(field.codes[true]).tolist():
                del mended[field.texts[code]]
            map_values(rehearsal, table.name, field.name, mended.items())


def _counts(field: Field) -> Counter[str]:
    tally = zip(field.values, field.counts.tolist(), strict=True)
    return Counter({value: rows for value, rows in tally if rows and type(value) is str})


def _variants(counts: Counter[str]) -> dict[str, str]:
    """Rare values that differ from a common one in case and spaces alone."""
    kin: dict[str, list[str]] = defaultdict(list)
    for text, _ in counts.most_common():
        kin[guesses.folded(text)].append(text)
    found = {
        text: usual
        for usual, *rest in kin.values()
        for text in rest
        if counts[text] < min(RECURRING, counts[usual] / 2)
    }
    return found if len(found) >= max(RECURRING, _LEAST_VARIANTS * len(counts)) else {}


def _near_misses(counts: Mapping[str, int]) -> dict[str, str]:
    frequent = [text for text, rows in counts.items() if rows >= RECURRING]
    if not frequent or len(frequent) * len(counts) > _MOST_COMPARISONS:
        return {}
    found: dict[str, str] = {}
    crowded = 0
    vocabulary = {word for text in frequent for word in text.split()}
    for text, rows in counts.items():
        near = _neighbours(text, frequent)
        commoner = [(edits, other) for edits, other in near if counts[other] >= _RARER * rows]
        # New words make a misspelling. Known words in a new order make another value.
        is_new = rows >= RECURRING or not vocabulary.issuperset(text.split())
        if is_new and commoner and (len(commoner) == 1 or commoner[0][0] < commoner[1][0]):
            found[text] = commoner[0][1]
        elif rows >= RECURRING:
            crowded += any(_RARER * counts[other] > rows for _, other in near)
    unexplained = sum(rows < RECURRING and text not in found for text, rows in counts.items())
    is_misspelt = len(found) >= max(RECURRING, unexplained) and crowded <= _MOST_CROWDED * len(frequent)
    return found if is_misspelt else {}


def _neighbours(text: str, others: list[str]) -> list[tuple[float, str]]:
    """The others within a few edits, nearest first. Other digits make another value, however near."""
    most = (len(text) + 1) // _LETTERS_AN_EDIT
    close = process.extract(text, others, scorer=OSA.distance, score_cutoff=most, limit=None)
    digits = _DIGITS.findall(text)
    close = [each for each in close if guesses.is_slip_of(text, each[0])]
    return [(edits, other) for other, edits, _ in close if other != text and _DIGITS.findall(other) == digits]


def _around_numbers(counts: Counter[str]) -> dict[str, str]:
    """Misspelt words around a number that varies, as in `12 pakcets`."""
    frames = {text: _DIGITS.sub(_SLOT, text) for text in counts if _SLOT not in text}
    rows: Counter[str] = Counter()
    for text, frame in frames.items():
        if _SLOT in frame and sum(map(str.isalpha, frame)) >= _LETTERS_AN_EDIT:
            rows[frame] += counts[text]
    # A letter more or less may stand for a digit, so only frames of one length are matched.
    right = {
        frame: usual
        for frame, usual in _near_misses(rows).items()
        if len(frame) == len(usual) and frame.count(_SLOT) == usual.count(_SLOT)
    }
    return {text: _filled(right[frame], text) for text, frame in frames.items() if frame in right}


def _filled(frame: str, text: str) -> str:
    numbers = iter(_DIGITS.findall(text))
    return re.sub(_SLOT, lambda _: next(numbers), frame)
