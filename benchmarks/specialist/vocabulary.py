"""The values that each column can truly hold, and how likely each is, as expert_people.toml has it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from itertools import product

import numpy as np
from msgspec import Struct

from arena.drops.tasks.loader import BUILT_IN, read_toml
from arena.table.values.dates import is_iso_date
from arena.wire.cells import Cell
from benchmarks.specialist.arrays import Floats, normalised

# The first two places of every vocabulary: null, and any value that is not listed.
NULL, UNLISTED = 0, 1


def word_lists(name: str) -> dict[str, list[str]]:
    return read_toml(BUILT_IN / "vocabularies" / f"{name}.toml")


DOMAINS = word_lists("people")["mail_domains"]
EMAIL = re.compile(rf"([a-z]+)(?:\.([a-z]+)|([1-9]\d))?@({'|'.join(map(re.escape, DOMAINS))})")
HEIGHTS = Counter(map(sum, product(range(10), repeat=3)))
SHORTEST = {"F": 151, "M": 164}


class Prior(Struct, frozen=True):
    """`chance` gives the probability of a text before any row is read, and `typical` is its usual size.

    A column whose values recur has a `novelty`: the weight of `chance`, in records, beside the counts seen.
    """

    chance: Callable[[str], float]
    typical: float
    null: float = 0
    novelty: float = 0
    all_values: Iterable[Cell] = ()


def _skeleton(word: str) -> str:
    """What a coined word shares with all its neighbours: its consonants, with none doubled."""
    return re.sub(r"(.)\1+", r"\1", re.sub("[aeiouy]", "", word))


@cache
def _coined(syllables: str) -> tuple[set[str], set[str]]:
    words = set(map("".join, product(*word_lists("syllables")[syllables])))
    return words, set(map(_skeleton, words))


def _word(syllables: str, endings: str | None = None) -> Callable[[str], float]:
    """The chance of a coined word, which one of the list `endings` may have to follow."""
    last_words = word_lists("syllables")[endings] if endings else [""]

    def chance(text: str) -> float:
        words, skeletons = _coined(syllables)
        word, _, ending = text.partition(" ")
        if ending not in last_words or text != text.strip() or _skeleton(word) not in skeletons:
            return 0
        return (0.6 if word in words else 0.015) / len(words) / len(last_words)

    return chance


def _matching(pattern: str | re.Pattern[str], chance: float) -> Callable[[str], float]:
    return lambda text: chance if re.fullmatch(pattern, text) else 0


def _birth(text: str) -> float:
    return 4e-5 if is_iso_date(text) and "1938" < text < "2018" else 0


def _height(text: str) -> float:
    return sum(HEIGHTS[int(text) - least] for least in SHORTEST.values()) / 2000


PRIORS = {
    "given_name": Prior(_word("given"), 1e-5, novelty=25),
    "family_name": Prior(_word("family"), 1e-5, novelty=60),
    "sex": Prior(lambda _: 0.5, 1e-2, all_values="FM"),
    "born": Prior(_birth, 4e-5),
    "house_number": Prior(lambda _: 1 / 60, 1e-2, all_values=range(1, 61)),
    "street": Prior(_word("place", "street_kinds"), 1e-5, novelty=30),
    "postcode": Prior(_matching(r"\d{3}(11|18|25|32)", 2.5e-4), 2.5e-4, novelty=3),
    "town": Prior(_word("place"), 1e-5, novelty=0.3),
    "phone": Prior(_matching(r"\+99[123][1-9]\d{6}", 3e-8), 3e-8, null=0.4),
    "email": Prior(_matching(EMAIL, 1e-6), 1e-6, null=0.4),
    "employer": Prior(_word("brand", "company_kinds"), 1e-5, null=0.25, novelty=3),
    "height_cm": Prior(_height, 1e-2, all_values=range(151, 192)),
    "rent": Prior(lambda _: 1 / 305, 3e-3, all_values=[float(rent) for rent in range(380, 1901, 5)]),
}


class Vocabulary:
    """The candidates for a column's true values. It grows as spoilt cells are worked out."""

    def __init__(self, prior: Prior) -> None:
        self.prior = prior
        self.values: list[Cell] = [None, None]
        self.places: dict[Cell, int] = {None: NULL}
        self._chances = [prior.null, 0.0]
        for value in prior.all_values:
            self._add(value)

    def extend(self, cells: Iterable[Cell]) -> None:
        """Add those of the cells that could be true."""
        if not self.prior.all_values:
            for cell in cells:
                if cell not in self.places:
                    self._add(cell)

    def _add(self, value: Cell) -> None:
        chance = self.prior.chance(str(value))
        if chance:
            self.places[value] = len(self.values)
            self.values.append(value)
            self._chances.append(chance)

    def chances(self) -> Floats:
        chances = np.array(self._chances, np.float32)
        chances[UNLISTED] = 1 - chances.sum()
        return np.maximum(chances, 1e-9)

    def popularity(self, likelihoods: Floats) -> Floats:
        """For each record, the prior of each value, given what the other records seem to hold."""
        chances = self.chances()
        if not self.prior.novelty:
            return np.broadcast_to(chances, likelihoods.shape)
        priors = np.sqrt(chances)
        for _ in range(3):
            beliefs = normalised(likelihoods * priors)
            priors = normalised(np.maximum(beliefs.sum(axis=0) - beliefs, 0) + self.prior.novelty * chances)
        return priors
