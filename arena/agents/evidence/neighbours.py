"""Telling misspellings from true values that happen to be near a commoner one.

Nearness alone proves nothing, as `Marie` is near `Maria`. So each near miss is weighed against how often
true values of the same column are that near one another, and against how typos fall in that column.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, Self

import numpy as np
from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from arena.agents import guesses
from arena.agents.evidence.fields import RECURRING
from arena.agents.evidence.proposals import DOUBTFUL

Kind = Literal["insert", "delete", "swap", "replace", "several"]

_RARER = 3
_LETTERS_AN_EDIT = 4
_MOST_EDITS = 8
# Bounds on the work for a column: only the commonest values are targets, and crowding is sampled.
_MOST_COMPARISONS = 5_000_000
_LEAST_TARGETS = 50
_CROWDING_SAMPLE = 1000
_LONGEST = 500
# A near miss that looks less like a true value than this is a plain typo.
_PLAIN_TYPO = 0.2


class Edit(Struct, frozen=True):
    """How `text` differs from `right`. `added` is the first character that a typo brought in, if any."""

    text: str
    right: str
    kind: Kind
    at: int
    added: str

    @classmethod
    def between(cls, text: str, right: str, distance: int) -> Self:
        at = Prefix.similarity(text, right)
        if distance > 1:
            return cls(text, right, "several", at, text[at : at + 1])
        if len(text) > len(right):
            return cls(text, right, "insert", at, text[at])
        if len(text) < len(right):
            return cls(text, right, "delete", at, "")
        if text[at + 1 :] == right[at + 1 :]:
            return cls(text, right, "replace", at, text[at])
        return cls(text, right, "swap", at, "")

    @property
    def is_replacement(self) -> bool:
        return self.kind != "swap" and len(self.text) == len(self.right)

    @property
    def plausibility(self) -> float:
        """From 0 to 1, how much `text` looks like a value of its own: a plural, `12A`, another short code."""
        if self.kind == "several":
            return 1.0
        longer = max(self.text, self.right, key=len)
        before, after = longer[: self.at].rpartition(" ")[2], longer[self.at :].partition(" ")[0]
        if self.added.isupper() and before[-1:].isdigit() and len(after) == 1:
            return 1.0
        is_at_the_end = self.kind in ("insert", "delete") and self.at == len(longer) - 1
        if is_at_the_end or (self.kind == "insert" and not self.added.isalnum()):
            return 0.5
        if self.added.islower() and not any(map(str.islower, self.right)):
            return 0.0
        by_length = min(1.0, 2 / max(1, len(before + after)) ** 2)
        # True names differ by one letter, as `Terry` and `Perry` do, more often than in any other way.
        return max(by_length, 0.3) if self.kind == "replace" else by_length


class NearMiss(Struct, frozen=True):
    """`is_typo` is the chance that a text is one, before asking whether typos recur in its column.

    `share` is the chance that it then stands for `right`, and not for another text as near.
    """

    right: str
    is_typo: float
    share: float


def near_misses(counts: Mapping[str, int], most_edits: int = _MOST_EDITS) -> dict[str, NearMiss]:
    """The rare texts that seem to be typos of commoner ones, given how many times each text occurs."""
    counts = {text: rows for text, rows in counts.items() if len(text) <= _LONGEST}
    candidates = _candidates(counts, most_edits)
    best = {text: edits[0] for text, edits in candidates.items()}
    best = _as_rare_as_typos(best, counts)
    true_texts = [text for text in counts if text not in best]
    unexplained = 0.5 + sum(
        counts[text] < _RARER and not guesses.is_plain_number(text) for text in true_texts
    )
    plausibility = _plausibility(best)
    plain_typos = sum(each < _PLAIN_TYPO for each in plausibility.values())
    by_chance = _expected_by_chance(true_texts, counts, most_edits) if best else {}
    of_kind = Counter(edit.kind for edit in best.values())
    found = {}
    for text, edit in best.items():
        if edit.right in best:
            continue
        rivals = sum(counts[each.right] for each in candidates[text] if each.right not in best)
        is_typo = max(0.0, 1 - by_chance.get(edit.kind, 0) / of_kind[edit.kind])
        is_typo *= 1 - plausibility[text] * unexplained / (unexplained + plain_typos)
        is_typo *= 1 - 0.1 * counts[text] / counts[edit.right]
        if plausibility[text] == 1:
            is_typo = min(is_typo, DOUBTFUL)
        found[text] = NearMiss(edit.right, is_typo, counts[edit.right] / rivals)
    return found


def _plausibility(edits: Mapping[str, Edit]) -> dict[str, float]:
    """One character that stands in for many others, as a bad scan's does, makes no true values."""
    replaced: dict[str, set[str]] = {}
    for edit in edits.values():
        if edit.is_replacement:
            replaced.setdefault(edit.added, set()).add(edit.right[edit.at])
    habits = {added for added, others in replaced.items() if len(others) >= max(RECURRING - 1, len(replaced))}
    return {
        text: 0.0 if edit.is_replacement and edit.added in habits else edit.plausibility
        for text, edit in edits.items()
    }


def _candidates(counts: Mapping[str, int], most_edits: int) -> dict[str, list[Edit]]:
    """For each text, the commoner ones that are fewest edits away, the commonest first."""
    suspects = [text for text in counts if not guesses.is_plain_number(text)]
    targets = [text for text, rows in Counter(counts).most_common() if rows > 1]
    targets = targets[: max(_LEAST_TARGETS, _MOST_COMPARISONS // max(1, len(suspects)))]
    found: dict[str, list[Edit]] = {}
    for edit in _nearest(suspects, targets, most_edits):
        if counts[edit.right] > _RARER * (counts[edit.text] - 1) + 1:
            found.setdefault(edit.text, []).append(edit)
    for text, edits in found.items():
        found[text] = [edit for edit in edits if edit.kind != "several"] or edits
    # New words make a misspelling. Known words in a new order make another value.
    words = {word for text in counts if text not in found for word in text.split()}
    return {text: edits for text, edits in found.items() if " " not in text or set(text.split()) - words}


def _nearest(texts: Sequence[str], targets: Sequence[str], most_edits: int) -> Iterator[Edit]:
    """Each pair that a typo could join. Other digits, case or spacing alone make no typo."""
    if not texts or not targets:
        return
    distances = process.cdist(texts, targets, scorer=OSA.distance, score_cutoff=most_edits, dtype=np.uint8)
    allowed = np.clip([len(target) // _LETTERS_AN_EDIT for target in targets], 1, most_edits)
    for one, other in np.argwhere((distances > 0) & (distances <= allowed)).tolist():
        text, right, distance = texts[one], targets[other], int(distances[one, other])
        if guesses.without_digits(text) == guesses.without_digits(right):
            continue
        if guesses.folded(text) == guesses.folded(right):
            continue
        if distance == 1 or guesses.is_slip_of(text, right):
            yield Edit.between(text, right, distance)


def _as_rare_as_typos(edits: Mapping[str, Edit], counts: Mapping[str, int]) -> dict[str, Edit]:
    """Leave out the texts that occur far more often than the column's other typos would predict."""
    rows_by_habit: Counter[tuple[Kind, str]] = Counter()
    for text, edit in edits.items():
        rows_by_habit[edit.kind, edit.added] += counts[text]
    right_rows = sum(counts[right] for right in {edit.right for edit in edits.values()})
    kept = {}
    for text, edit in edits.items():
        rate = (rows_by_habit[edit.kind, edit.added] - counts[text]) / right_rows
        expected = rate * counts[edit.right] / len(edit.right)
        if counts[text] <= 3 + 5 * expected:
            kept[text] = edit
    return kept


def _expected_by_chance(
    texts: Sequence[str], counts: Mapping[str, int], most_edits: int
) -> dict[Kind, float]:
    """How many near misses of each kind to expect among true texts, from how near they are to each other."""
    sample = texts[:: 1 + len(texts) // _CROWDING_SAMPLE]
    suspects = [text for text in sample if not guesses.is_plain_number(text)]
    near = Counter(edit.kind for edit in _nearest(suspects, sample, most_edits))
    rare = 1 + sum(counts[text] <= _RARER and not guesses.is_plain_number(text) for text in texts)
    targets = sum(counts[text] > 1 for text in texts)
    pairs = max(1, len(suspects) * (len(sample) - 1))
    # The rare texts here are those that chance left with no neighbour: a share of e ** -neighbours.
    return {kind: rare * math.expm1(min(targets * found / pairs, 10)) for kind, found in near.items()}
