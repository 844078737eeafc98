"""How likely a value is before any report of it is heard: by its frequency, or else by how it is written."""

import numpy as np

from arena.agents.evidence.fields import Floats
from arena.agents.statistician.arrays import totals
from arena.agents.statistician.values import EMPTY, Values
from arena.table.column import Indexes

# The other table has lost or misread some of its own keys.
_NO_KEY = 0.2
_LONGEST = 32
_SLOTS = 65_521
_BACK_OFF = 4.0
_DIGITS, _LETTERS = 11, 40


class Prior:
    """Learnt from each record's `best` value and the `confidence` in it. No record vouches for itself.

    `keys` are those of the table that the column refers to, if it does.
    """

    def __init__(self, values: Values, best: Indexes, confidence: Floats, keys: Indexes) -> None:
        self._keys = keys
        self._values, self._best, self._confidence = values, best, confidence
        self._counts = totals(best, confidence)
        self._total = float(confidence.sum()) + 1
        held = np.bincount(best)
        # By Good and Turing, the next value is new about as often as the values so far were seen just once.
        self._novelty = (np.count_nonzero(held[1:] == 1) + 0.5) / (held[1:].sum() + 1)
        self._spelling = _Spelling(values.texts_of(np.flatnonzero(held[1:]) + 1))
        self._as_new = np.zeros(0)

    def of(self, records: Indexes, codes: Indexes) -> Floats:
        """The chance that each record's value is the one with that code."""
        share = self.others_with(records, codes) / self._total
        chance = (1 - self._novelty) * share + self._novelty * self.as_new()[codes]
        if len(self._keys):
            chance = np.where(
                np.isin(codes, self._keys), (chance + 1 / len(self._keys)) / 2, _NO_KEY * chance
            )
        return np.where(codes == EMPTY, share + 0.5 / self._total, chance)

    def others_with(self, records: Indexes, codes: Indexes) -> Floats:
        counts = np.zeros(len(self._values.cells))
        counts[: len(self._counts)] = self._counts
        own = np.where(self._best[records] == codes, self._confidence[records], 0)
        others: Floats = np.maximum(counts[codes] - own, 0)
        return others

    def as_new(self) -> Floats:
        """By code, the chance that a value which no other record has would be written so."""
        codes = np.arange(len(self._as_new), len(self._values.cells))
        if len(codes):
            chances = self._spelling.chances(self._values.texts_of(codes))
            self._as_new = np.append(self._as_new, chances)
        return self._as_new


class _Spelling:
    """Predicts each character from those before it or, in numbers and codes, from its place."""

    def __init__(self, texts: list[str]) -> None:
        written = "".join(texts[:200])
        self._by_place = 2 * sum(map(str.isdigit, written)) > len(written)
        _, characters, contexts = self._read(texts)
        self._counts = [
            (
                np.bincount(context, minlength=_SLOTS),
                np.bincount(_slot(context, characters), minlength=_SLOTS),
            )
            for context in contexts
        ]

    def chances(self, texts: list[str]) -> Floats:
        """The chance of each text. One case of everything is left out, as it may be the record's own."""
        owners, characters, contexts = self._read(texts)
        chance = np.full(len(owners), 1 / (_DIGITS if self._by_place else _LETTERS))
        for context, (seen, followed) in zip(contexts, self._counts, strict=True):
            tries = np.maximum(seen[context] - 1, 0)
            cases = (followed[_slot(context, characters)] - 1).clip(0, tries)
            chance = (cases + _BACK_OFF * chance) / (tries + _BACK_OFF)
        chances: Floats = np.exp(totals(owners, np.log(chance), len(texts)).clip(min=-60))
        return chances

    def _read(self, texts: list[str]) -> tuple[Indexes, Indexes, list[Indexes]]:
        """For each character: its text, itself, and its contexts from the widest to the narrowest."""
        if self._by_place:
            texts = [chr(1 + len(text.partition(".")[0][:_LONGEST])) + text for text in texts]
        ended = [text[:_LONGEST] + "\n" for text in texts]
        lengths = np.fromiter(map(len, ended), np.intp)
        characters = np.frombuffer("".join(ended).encode("utf-32-le", "replace"), np.uint32).astype(np.intp)
        owners = np.repeat(np.arange(len(texts)), lengths)
        starts = (np.cumsum(lengths) - lengths)[owners]
        places = np.arange(len(owners)) - starts
        before = [np.where(places >= back, np.roll(characters, back), 0) for back in (1, 2, 3)]
        if self._by_place:
            contexts = [_slot(places, np.where(places > 0, characters[starts], 0))]
            before = before[:2]
        else:
            contexts = [np.zeros_like(places)]
        for earlier in before:
            contexts.append(_slot(contexts[-1], earlier))
        return owners, characters, contexts


def _slot(context: Indexes, character: Indexes) -> Indexes:
    return (context * 7919 + character * 31 + 1) % _SLOTS
